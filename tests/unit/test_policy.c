/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a good policy means. */
#include "policy_text.h"

static const struct partition *find(const struct cluster *cluster, const char *name)
{
    return cluster_find_partition(cluster, name, strlen(name));
}

static const struct {
    const char *name;
    const char *text;
} spellings[] = {
    {"flow style", BASE},
    {"a BOM and CRLF",
     "\xEF\xBB\xBFversion: 1\r\nclusters:\r\n c:\r\n  node_types:\r\n   standard:\r\n"
     "    mem_per_cpu: 4 GB\r\n    cpus: 8\r\n    nodes: 2\r\n    partitions:\r\n    - a\r\n    - "
     "b"},
    {"JSON", "{\"version\":1,\"clusters\":{\"c\":{\"node_types\":{\"standard\":{\"mem_per_cpu\":"
             "\"4096M\",\"cpus\":\"08\",\"nodes\":2,\"partitions\":[\"a\",\"b\"]}}}}}"},
    {"document markers", "%YAML 1.1\n---\n" BASE "...\n---\n"},
    {"sections with nothing in them", BASE "    free_partitions:\nchoices:\n"},
    {"own keys override merged ones",
     HEAD TYPE("standard",
               "cpus: 8, <<: {mem_per_cpu: 4gb, cpus: 1, nodes: 1}, nodes: 2, partitions: [a, b]")},
    {"the earlier source of a merge wins",
     HEAD TYPE("standard", "<<: [{}, {" SHAPE "}, {cpus: 1, partitions: [a, b]}]")},
    {"a merged source keeps its entries for later aliases",
     "version: 1\nclusters:\n  first:\n    node_types:\n" TYPE(
         "x",
         "<<: &shape {" SHAPE
         "}, cpus: 1, partitions: &queues [a, b]") "  c:\n    node_types:\n" TYPE("standard",
                                                                                  "<<: *shape, "
                                                                                  "partitions: "
                                                                                  "*queues")},
};

START_TEST(every_spelling_gives_the_same_policy)
{
    struct policy *policy = must_parse(spellings[_i].text);
    const struct cluster *cluster = policy_find_cluster(policy, "c");
    const struct node_type *type = cluster->standard;
    ck_assert_msg(type->mem_per_cpu_mib == 4096 && type->cpus == 8 && type->nodes == 2 &&
                      type->memory_mib == 32768 && type->threads_per_core == 1 &&
                      cluster->partition_count == 2,
                  "%s", spellings[_i].name);
    ck_assert_str_eq(cluster->title, "c");
    ck_assert_str_eq(cluster->default_partition, "a");
    ck_assert_ptr_eq(policy->default_cluster, &policy->clusters[0]);
    policy_destroy(policy);
}
END_TEST

#define OWN ", partitions: z"

static const struct {
    const char *text;
    enum node_role first;
    enum node_role second;
} roles[] = {
    {BASE TYPE("x", SHAPE ", gpus: 1, memory: 1T"), ROLE_STANDARD, ROLE_GPU},
    {BASE TYPE("x", "mem_per_cpu: 5G, cpus: 1, nodes: 1" OWN), ROLE_STANDARD, ROLE_HIGH_MEMORY},
    {BASE TYPE("x", "mem_per_cpu: 4G, cpus: 9, nodes: 1" OWN), ROLE_STANDARD, ROLE_HIGH_MEMORY},
    {BASE TYPE("x", SHAPE OWN), ROLE_STANDARD, ROLE_BY_REQUEST},
    {BASE TYPE("x", SHAPE ", memory: 1T, role: by_request" OWN), ROLE_STANDARD, ROLE_BY_REQUEST},
    {BASE TYPE("x", SHAPE ", role: standard" OWN), ROLE_BY_REQUEST, ROLE_STANDARD},
    {HEAD TYPE("x", SHAPE OWN) TYPE("standard", SHAPE ", partitions: a"), ROLE_BY_REQUEST,
     ROLE_STANDARD},
    {HEAD TYPE("x", SHAPE OWN) TYPE("y", SHAPE ", partitions: a"), ROLE_STANDARD, ROLE_BY_REQUEST},
    {HEAD TYPE("x", SHAPE ", role: standard" OWN) TYPE("standard", SHAPE ", partitions: a"),
     ROLE_STANDARD, ROLE_BY_REQUEST},
};

START_TEST(roles_are_given_or_inferred)
{
    struct policy *policy = must_parse(roles[_i].text);
    ck_assert_int_eq(policy->clusters->types[0].role, roles[_i].first);
    ck_assert_int_eq(policy->clusters->types[1].role, roles[_i].second);
    ck_assert_int_eq(policy->clusters->standard->role, ROLE_STANDARD);
    policy_destroy(policy);
}
END_TEST

static const char layout[] = BASE TYPE("twins", SHAPE ", partitions: {a: ta, b: tb}")
    TYPE("listed", SHAPE ", partitions: [l2, l1]") TYPE("partial", SHAPE ", partitions: {b: pb}")
        TYPE("joined", SHAPE ", partitions: {b: j, a: j}")
            TYPE("guest", SHAPE ", feature: f, partitions_of: twins")
                TYPE("lodger", SHAPE ", feature: g") "    free_partitions: [b, l1]\n";

enum {
    STANDARD,
    TWINS,
    LISTED,
    PARTIAL,
    JOINED,
    GUEST,
    LODGER
};

static const struct {
    const char *from;
    size_t type;
    const char *to;
    bool free;
} routes[] = {
    {"a", STANDARD, "a", false}, {"a", TWINS, "ta", false},   {"b", TWINS, "tb", true},
    {"tb", STANDARD, "b", true}, {"tb", PARTIAL, "pb", true}, {"a", PARTIAL, NULL, false},
    {"b", LISTED, "l2", false},  {"l1", LISTED, "l1", true},  {"l1", STANDARD, NULL, false},
    {"b", JOINED, "j", false},   {"b", GUEST, "tb", true},    {"ta", GUEST, "ta", false},
    {"b", LODGER, "b", true},    {"ta", LODGER, "a", false},
};

START_TEST(a_job_reaches_a_type_in_its_own_kind_of_queue)
{
    struct policy *policy = must_parse(layout);
    const struct cluster *cluster = policy->clusters;
    const struct partition *to =
        node_type_reach(&cluster->types[routes[_i].type], find(cluster, routes[_i].from));
    ck_assert_pstr_eq(to ? to->name : NULL, routes[_i].to);
    ck_assert_int_eq(to && to->free, routes[_i].free);
    policy_destroy(policy);
}
END_TEST

START_TEST(hosts_and_guests_know_that_they_share)
{
    struct policy *policy = must_parse(layout);
    const struct node_type *types = policy->clusters->types;
    ck_assert(types[TWINS].shares_partitions && types[GUEST].shares_partitions);
    ck_assert(!types[LISTED].shares_partitions);
    ck_assert_ptr_eq(types[LODGER].host, &types[STANDARD]);
    policy_destroy(policy);
}
END_TEST

START_TEST(a_partition_is_found_by_its_whole_name_alone)
{
    struct policy *policy = must_parse(layout);
    ck_assert_str_eq(cluster_find_partition(policy->clusters, "ta,tb", 2)->name, "ta");
    static const char *const others[] = {"", "t", "tab", "TA", "zz"};
    for (size_t i = 0; i < ARRAY_LENGTH(others); i++)
        ck_assert_ptr_null(find(policy->clusters, others[i]));
    policy_destroy(policy);
}
END_TEST

START_TEST(the_default_partition_need_not_be_governed)
{
    struct policy *policy = must_parse(BASE "    default_partition: a2\n");
    ck_assert_str_eq(policy->clusters->default_partition, "a2");
    policy_destroy(policy);
}
END_TEST

START_TEST(a_cluster_overrides_only_the_choices_that_it_names)
{
    struct policy *policy = must_parse(BASE "    choices: {above_ratio: refuse, updates: replan}\n"
                                            "choices: {above_ratio: cap, spare_memory: keep}\n");
    const struct choices *choices = &policy->clusters->choices;
    ck_assert_int_eq(choices->large_mem_per_cpu, LARGE_REDIRECT);
    ck_assert_int_eq(choices->above_ratio, ABOVE_REFUSE);
    ck_assert_int_eq(choices->spare_memory, SPARE_KEEP);
    ck_assert_int_eq(choices->updates, UPDATES_REPLAN);
    policy_destroy(policy);
}
END_TEST

static const struct {
    const char *path;
    const char *cluster;
    size_t type;
    int64_t ratio_mib;
    int64_t memory_mib;
} shipped[] = {
    {"etc/resplan.yaml", "puma", 0, 5120, 481280},
    {"etc/resplan.yaml", "OCELOTE", 1, 41984, 2015232},
    {"etc/resplan.yaml", "El Gato", 0, 4096, 65536},
    {"etc/resplan.yaml", "el_gato", 0, 4096, 65536},
    {"etc/examples/features.yaml", "puma", 1, 32768, 3080192},
    {"etc/examples/mixed.yaml", "mixed", 0, 3840, 245760},
    {"etc/examples/mixed.yaml", "mixed", 1, 16384, 768000},
};

START_TEST(the_shipped_files_describe_their_nodes)
{
    struct policy_error error;
    struct policy *policy = policy_load(shipped[_i].path, &error);
    ck_assert_msg(policy, "%s", error.message);
    const struct cluster *cluster = policy_find_cluster(policy, shipped[_i].cluster);
    ck_assert_int_eq(cluster->types[shipped[_i].type].mem_per_cpu_mib, shipped[_i].ratio_mib);
    ck_assert_int_eq(cluster->types[shipped[_i].type].memory_mib, shipped[_i].memory_mib);
    ck_assert_ptr_null(policy_find_cluster(policy, "pum"));
    policy_destroy(policy);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, every_spelling_gives_the_same_policy, spellings);
    ADD_TABLE_TEST(tests, roles_are_given_or_inferred, roles);
    ADD_TABLE_TEST(tests, a_job_reaches_a_type_in_its_own_kind_of_queue, routes);
    tcase_add_test(tests, hosts_and_guests_know_that_they_share);
    tcase_add_test(tests, a_partition_is_found_by_its_whole_name_alone);
    tcase_add_test(tests, the_default_partition_need_not_be_governed);
    tcase_add_test(tests, a_cluster_overrides_only_the_choices_that_it_names);
    ADD_TABLE_TEST(tests, the_shipped_files_describe_their_nodes, shipped);
}
