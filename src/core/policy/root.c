/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The keys at the top of the file and those of a cluster. */
#include "core/policy/bounds.h"
#include "core/policy/fields.h"
#include "core/policy/sections.h"

#include <string.h>
#include <strings.h>

struct root {
    struct policy policy;
    struct cluster defaults; /* the keys that a cluster may override */
};

static const char *const large_words[] = {"redirect", "add_cpus", NULL};
static const char *const above_words[] = {"add_cpus", "cap", "refuse", NULL};
static const char *const spare_words[] = {"keep", "fill", NULL};
static const char *const update_words[] = {"replan", "refuse", "refuse_all", NULL};

#define CHOICE(member) .read = read_enum, .offset = offsetof(struct choices, member)

static const struct field choice_fields[] = {
    {"large_mem_per_cpu", CHOICE(large_mem_per_cpu), .words = large_words},
    {"above_ratio", CHOICE(above_ratio), .words = above_words},
    {"spare_memory", CHOICE(spare_memory), .words = spare_words},
    {"updates", CHOICE(updates), .words = update_words},
    {"notices", CHOICE(notices), .words = notices_words},
    {0},
};

const char *const policy_mode_words[] = {"enforce", "warn", "bill", NULL};
static const char *const record_words[] = {"if_empty", "text", "json", "off", NULL};

#define EXEMPT(member) .read = read_names, .offset = offsetof(struct exemptions, member)

static const struct field exempt_fields[] = {
    {"users", EXEMPT(users), .example = "[root]"},
    {"accounts", EXEMPT(accounts), .example = "[staff]"},
    {"qos", EXEMPT(qos), .example = "[benchmark]"},
    {"reservations", EXEMPT(reservations), .example = "[maintenance]"},
    {0},
};

static bool read_node_types(struct reader *reader, const struct value *value,
                            const struct field *field, void *slot)
{
    struct cluster *cluster = slot;
    struct type_table table = {.entries = value_get(value->parent, "partitions")};
    if (!expect_map(reader, value, field->example) ||
        (table.entries && !expect_map(reader, table.entries, "{batch: {types: [standard]}}")))
        return false;
    if (value->count == 0)
        return reader_fail(reader, value, "there is no node type; add one, such as %s",
                           field->example);
    if (!policy_read_node_types(reader, value, &table) || !policy_link_hosts(reader, &table) ||
        !policy_link_partitions(reader, &table, cluster))
        return false;
    cluster->types = table.types;
    cluster->type_count = value->count;
    cluster->standard = table.standard;
    return true;
}

/* Any name may be the default, so a slip would quietly take every job out of the policy. */
static bool read_default_partition(struct reader *reader, const struct value *value,
                                   const struct field *field, void *slot)
{
    struct cluster *cluster = slot;
    if (!read_name(reader, value, field, &cluster->default_partition))
        return false;
    const char *name = cluster->default_partition;
    if (cluster_find_partition(cluster, name, strlen(name)))
        return true;
    for (size_t i = 0; i < cluster->partition_count; i++) {
        const char *known = cluster->partitions[i].name;
        size_t length = strlen(known);
        if (strncasecmp(name, known, length) == 0 && !name[length + strspn(name + length, "._-")])
            return reader_fail_unknown(reader, value, "partition", name, &known, 1);
    }
    return true;
}

static bool read_ungoverned(struct reader *reader, const struct value *value,
                            const struct field *field, void *slot)
{
    struct cluster *cluster = slot;
    if (!read_names(reader, value, field, &cluster->ungoverned))
        return false;
    for (const struct value *item = list_first(value); item; item = list_next(value, item)) {
        const struct partition *found =
            cluster_find_partition(cluster, item->text, strlen(item->text));
        if (found)
            return reader_fail(reader, item, "line %d governs %s; remove it there or here",
                               found->line, found->name);
    }
    return true;
}

#define CLUSTER(member) .offset = offsetof(struct cluster, member)

static const struct field cluster_fields[] = {
    {"title", read_title, CLUSTER(title), .example = "Main cluster"},
    {"choices", read_section, CLUSTER(choices), .fields = choice_fields},
    {"mode", read_enum, CLUSTER(mode), .words = policy_mode_words},
    {"admin_comment", read_enum, CLUSTER(admin_comment), .words = record_words},
    {"exempt", read_section, CLUSTER(exempt), .fields = exempt_fields},
    {"node_types", read_node_types, .required = true,
     .example = "{standard: {mem_per_cpu: 4G, cpus: 64, nodes: 10, partitions: [batch]}}"},
    {"default_partition", read_default_partition, .example = "batch"},
    {"ungoverned", read_ungoverned, .example = "[debug]"},
    {.key = "partitions"},
    {.key = "defaults"},
    {.key = "limits"},
    {.key = "one_task_per_core"},
    {.key = "free_partitions"},
    {"shares", policy_read_shares, CLUSTER(shares)},
    {0},
};

static bool read_clusters(struct reader *reader, const struct value *value,
                          const struct field *field, void *slot)
{
    struct root *root = slot;
    if (!expect_map(reader, value, field->example))
        return false;
    if (value->count == 0)
        return reader_fail(reader, value,
                           "there is no cluster; add one, indented, under its ClusterName");
    struct cluster *cluster = reader_alloc(reader, reader->kept, value->count, sizeof(*cluster));
    if (!cluster)
        return false;
    root->policy.clusters = root->policy.default_cluster = cluster;
    for (const struct value *entry = value->first; entry; entry = entry->next, cluster++) {
        const char *name = keep_name(reader, entry, entry->key);
        *cluster = root->defaults;
        cluster->name = cluster->title = name;
        cluster->line = entry->line;
        if (!name || !read_fields(reader, entry, cluster_fields, cluster))
            return false;
        const struct cluster *same = policy_find_cluster(&root->policy, name);
        if (same)
            return reader_fail(
                reader, entry,
                "this is the name of %s (line %d), as case, _ and - are ignored; rename one",
                same->name, same->line);
        root->policy.cluster_count++;
    }
    return true;
}

static bool read_default_cluster(struct reader *reader, const struct value *value,
                                 const struct field *field, void *slot)
{
    struct policy *policy = slot;
    if (!expect_scalar(reader, value, field->example))
        return false;
    policy->default_cluster = policy_find_cluster(policy, value->text);
    if (policy->default_cluster)
        return true;
    const char **names =
        reader_alloc(reader, reader->scratch, policy->cluster_count, sizeof(char *));
    if (!names)
        return false;
    for (size_t i = 0; i < policy->cluster_count; i++)
        names[i] = policy->clusters[i].name;
    return reader_fail_unknown(reader, value, "cluster", value->text, names, policy->cluster_count);
}

static bool read_site_options(struct reader *reader, const struct value *value,
                              const struct field *field, void *slot)
{
    static const char *const words[] = {"flag", "value", "optional_value", NULL};
    static const struct field takes = {.words = words};
    struct policy *policy = slot;
    if (!expect_map(reader, value, field->example))
        return false;
    struct site_option *option = reader_alloc(reader, reader->kept, value->count, sizeof(*option));
    if (!option)
        return false;
    policy->site_options = option;
    policy->site_option_count = value->count;
    for (const struct value *entry = value->first; entry; entry = entry->next, option++) {
        option->name = keep_name(reader, entry, entry->key + strspn(entry->key, "-"));
        if (!option->name || !read_enum(reader, entry, &takes, &option->takes))
            return false;
    }
    return true;
}

#define ROOT(member) .offset = offsetof(struct root, member)

static const struct field root_fields[] = {
    {"version", .required = true, .example = "1"},
    {"choices", read_section, ROOT(defaults.choices), .fields = choice_fields},
    {"mode", read_enum, ROOT(defaults.mode), .words = policy_mode_words},
    {"admin_comment", read_enum, ROOT(defaults.admin_comment), .words = record_words},
    {"exempt", read_section, ROOT(defaults.exempt), .fields = exempt_fields},
    {"clusters", read_clusters, .required = true, .example = "{NAME: {node_types: ...}}"},
    {"default_cluster", read_default_cluster, ROOT(policy), .example = "main"},
    {"sbatch_options", read_site_options, ROOT(policy),
     .example = "{container-image: value, container-writable: flag}"},
    {0},
};

/* Before any other key: a newer format has keys that would be called unknown. */
static bool check_version(struct reader *reader, const struct value *value)
{
    static const struct field field = {.example = "1", .least = INT64_MIN, .most = INT64_MAX};
    int64_t version;
    if (!read_number(reader, value, &field, &version))
        return false;
    if (version > POLICY_VERSION)
        return reader_fail(reader, value,
                           "version %s is newer than this resplan, which reads version %d; "
                           "upgrade resplan",
                           value->text, POLICY_VERSION);
    return version == POLICY_VERSION ||
           reader_fail(reader, value, "there is no version %s; write %d", value->text,
                       POLICY_VERSION);
}

bool policy_read_root(struct reader *reader, const struct value *value, struct policy *policy)
{
    struct root root = {0};
    const struct value *version = value_get(value, "version");
    if ((version && !check_version(reader, version)) ||
        !read_fields(reader, value, root_fields, &root))
        return false;
    *policy = root.policy;
    return true;
}
