/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Partitions that list their types and those that types name load into one model. */
#include "core/policy/bounds.h"
#include "policy_text.h"

#define LEAN TYPE("lean", "mem_per_cpu: 2G, cpus: 8, nodes: 3")
#define RICH TYPE("rich", "mem_per_cpu: 8G, cpus: 16, nodes: 2")
#define PARTITIONS(entries) "    partitions: {" entries "}\n"

static const struct partition *find(const struct policy *policy, const char *name)
{
    const struct partition *found = cluster_find_partition(policy->clusters, name, strlen(name));
    ck_assert_ptr_nonnull(found);
    return found;
}

static struct policy *must_load(const char *path)
{
    struct policy_error error;
    struct policy *policy = policy_load(path, &error);
    ck_assert_msg(policy, "%s", error.message);
    return policy;
}

static const struct {
    const char *text;
    int64_t mib;
} ratios[] = {
    {HEAD LEAN RICH PARTITIONS("p: {types: [rich, lean]}"), 8192},
    {HEAD LEAN RICH PARTITIONS("p: {types: [rich, lean], mem_per_cpu: 3G}"), 3072},
    {HEAD LEAN RICH PARTITIONS("p: {types: {rich: 1, lean: 3}}"), 2048},
    /* One node without a count; the leaner of two halves. */
    {HEAD LEAN TYPE("rich", "mem_per_cpu: 8G, cpus: 16") PARTITIONS("p: {types: [rich, lean]}"),
     2048},
    {HEAD LEAN TYPE("rich", "mem_per_cpu: 8G, cpus: 24") PARTITIONS("p: {types: [rich, lean]}"),
     2048},
    {HEAD LEAN TYPE("rich", "mem_per_cpu: 8G, cpus: 25") PARTITIONS("p: {types: [rich, lean]}"),
     8192},
};

START_TEST(the_ratio_is_that_of_the_median_cpu)
{
    struct policy *policy = must_parse(ratios[_i].text);
    const struct partition *partition = find(policy, "p");
    ck_assert_int_eq(partition->mem_per_cpu_mib, ratios[_i].mib);
    ck_assert_uint_eq(partition->member_count, 2);
    ck_assert_str_eq(partition->members[0].type->name, "lean");
    ck_assert_str_eq(policy->clusters->default_partition, "p");
    policy_destroy(policy);
}
END_TEST

START_TEST(the_example_has_every_key)
{
    struct policy *policy = must_load("etc/examples/partitions.yaml");
    const struct partition *day = find(policy, "day");
    const struct partition *gpu = find(policy, "gpu");
    ck_assert(day->overflow_count == 1 && day->overflows[0].to == find(policy, "bigmem"));
    ck_assert(day->mode == MODE_ENFORCE && gpu->mode == MODE_WARN && gpu->overflow_count == 0);
    ck_assert(day->limits.max_nodes == 8 && gpu->limits.above_cpus_per_gpu == CEILING_REFUSES);
    ck_assert(gpu->defaults.mem_per_cpu_mib == 2048 && gpu->defaults.cpus_per_gpu == 8);
    ck_assert(find(policy, "wide")->whole_nodes && find(policy, "scavenge")->free && !day->free);
    const struct node_type *sliced = gpu->members[1].type;
    ck_assert(sliced->gpus == 8 && sliced->gpu_model_counts[1] == 7);
    ck_assert_str_eq(sliced->gpu_models.names[1], "a100_1g.10gb");
    ck_assert_int_eq(sliced->nodes, POLICY_NODES_MAX);
    ck_assert_str_eq(day->members[1].type->node_names.names[0], "d[01-12]");
    ck_assert_int_eq(day->members[1].nodes, 12);
    ck_assert_uint_eq(day->members[1].type->features.count, 2);
    ck_assert_str_eq(day->members[1].type->features.names[1], "gen2");
    policy_destroy(policy);
}
END_TEST

START_TEST(both_forms_share_a_cluster_and_its_settings)
{
    struct policy *policy = must_parse(
        HEAD LEAN TYPE("main", SHAPE ", partitions: [a, b]")
            TYPE("gpu", SHAPE ", gpus: 2, gpu_models: [x, y+me], features: ['gen:3']") PARTITIONS(
                "p: {types: [lean, main], overflow: a, one_task_per_core: false}, "
                "b: {mode: enforce, defaults: {mem_per_node: 1G}}") "    mode: warn\n    "
                                                                    "one_task_per_core: true\n"
                                                                    "    defaults: {mem_per_cpu: "
                                                                    "3G, mem_per_gpu: 9G}\n");
    const struct partition *a = find(policy, "a");
    const struct partition *b = find(policy, "b");
    ck_assert_str_eq(policy->clusters->standard->name, "main");
    ck_assert_str_eq(policy->clusters->default_partition, "a");
    ck_assert(a->member_count == 2 && a->mem_per_cpu_mib == 4096 &&
              a->usual == policy->clusters->standard);
    ck_assert_int_eq(a->members[1].type->gpu_model_counts[1], 2);
    ck_assert(a->mode == MODE_WARN && b->mode == MODE_ENFORCE);
    ck_assert(b->one_task_per_core && !find(policy, "p")->one_task_per_core);
    ck_assert(a->defaults.mem_per_cpu_mib == 3072 && b->defaults.mem_per_cpu_mib == 0);
    ck_assert(b->defaults.mem_per_node_mib == 1024 && b->defaults.mem_per_gpu_mib == 9216);
    policy_destroy(policy);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, the_ratio_is_that_of_the_median_cpu, ratios);
    tcase_add_test(tests, the_example_has_every_key);
    tcase_add_test(tests, both_forms_share_a_cluster_and_its_settings);
}
