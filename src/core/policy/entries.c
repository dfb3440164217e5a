/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A cluster's `partitions` key: the types of each partition that lists them, and the settings of
 * any. */
#include "core/policy/bounds.h"
#include "core/policy/sections.h"

#include <inttypes.h>
#include <stdlib.h>

#define DEFAULT(member) .offset = offsetof(struct partition_defaults, member)

static const struct field default_fields[] = {
    {"mem_per_cpu", read_size, DEFAULT(mem_per_cpu_mib), .example = "2G"},
    {"mem_per_node", read_size, DEFAULT(mem_per_node_mib), .example = "8G"},
    {"mem_per_gpu", read_size, DEFAULT(mem_per_gpu_mib), .example = "32G"},
    {"cpus_per_gpu", read_number, DEFAULT(cpus_per_gpu), .example = "8", .least = 1,
     .most = POLICY_CPUS_MAX},
    {0},
};

/* As in Slurm, a partition's default for a CPU or a node replaces the cluster's for either. */
static bool read_defaults(struct reader *reader, const struct value *value,
                          const struct field *field, void *slot)
{
    (void)field;
    struct partition_defaults *defaults = slot;
    const struct value *per_cpu = value_get(value, "mem_per_cpu");
    const struct value *per_node = value_get(value, "mem_per_node");
    if (per_cpu && per_node)
        return reader_fail(reader, per_node,
                           "Slurm takes a default for a CPU or for a node, not both; remove this "
                           "or mem_per_cpu");
    if (per_cpu || per_node)
        defaults->mem_per_cpu_mib = defaults->mem_per_node_mib = 0;
    return read_fields(reader, value, default_fields, defaults);
}

static const char *const ceiling_words[] = {"warn", "refuse", NULL};

#define LIMIT(member) .offset = offsetof(struct partition_limits, member)

static const struct field limit_fields[] = {
    {"cpus_per_node", read_number, LIMIT(cpus_per_node), .example = "48", .least = 1,
     .most = POLICY_CPUS_MAX},
    {"mem_per_node", read_size, LIMIT(mem_per_node_mib), .example = "200G"},
    {"min_nodes", read_number, LIMIT(min_nodes), .example = "2", .least = 1,
     .most = POLICY_NODES_MAX},
    {"max_nodes", read_number, LIMIT(max_nodes), .example = "16", .least = 1,
     .most = POLICY_NODES_MAX},
    {"cpus_per_gpu", read_number, LIMIT(cpus_per_gpu), .example = "16", .least = 1,
     .most = POLICY_CPUS_MAX},
    {"above_cpus_per_gpu", read_enum, LIMIT(above_cpus_per_gpu), .words = ceiling_words},
    {0},
};

static bool read_limits(struct reader *reader, const struct value *value, const struct field *field,
                        void *slot)
{
    (void)field;
    const struct partition_limits *limits = slot;
    if (!read_fields(reader, value, limit_fields, slot))
        return false;
    return limits->max_nodes == 0 || limits->min_nodes <= limits->max_nodes ||
           reader_fail(reader, value,
                       "min_nodes, %" PRId64 ", is above max_nodes, %" PRId64 "; correct one",
                       limits->min_nodes, limits->max_nodes);
}

#define PARTITION(member) .offset = offsetof(struct partition, member)

static const struct field entry_fields[] = {
    {"types", .example = "[standard, big]"},
    {"mem_per_cpu", read_size, PARTITION(mem_per_cpu_mib), .example = "4G"},
    {.key = "overflow"},
    {"mode", read_enum, PARTITION(mode), .words = policy_mode_words},
    {"whole_nodes", read_flag, PARTITION(whole_nodes), .example = "true"},
    /* A cluster may give the rest for all its partitions. */
    {"defaults", read_defaults, PARTITION(defaults)},
    {"limits", read_limits, PARTITION(limits)},
    {"one_task_per_core", read_flag, PARTITION(one_task_per_core), .example = "true"},
    {0},
};

#define FIRST_INHERITED_FIELD 5

bool policy_read_inherited(struct reader *reader, const struct value *cluster,
                           struct partition *partition)
{
    for (const struct field *field = &entry_fields[FIRST_INHERITED_FIELD]; field->key; field++) {
        const struct value *value = value_get(cluster, field->key);
        if (value && !field->read(reader, value, field, (char *)partition + field->offset))
            return false;
    }
    return true;
}

static int compare_addresses(const void *left, const void *right)
{
    const struct node_type *a = ((const struct member *)left)->type;
    const struct node_type *b = ((const struct member *)right)->type;
    return (a > b) - (a < b);
}

/* A list, of which the partition has all the nodes, or a map to how many it has. */
static bool read_types(struct reader *reader, const struct value *given,
                       const struct type_table *table, struct partition *partition)
{
    static const struct field count = {.example = "12", .least = 1, .most = POLICY_NODES_MAX};
    bool counted = given->kind == VALUE_MAP;
    struct name_list names;
    if (!counted && !read_names(reader, given, entry_fields, &names))
        return false;
    if (!list_first(given))
        return reader_fail(reader, given, "no node type is named; write a list, such as [%s]",
                           table->types->name);
    struct member *members = reader_alloc(reader, reader->kept, given->count + 1, sizeof(*members));
    if (!members)
        return false;
    for (const struct value *item = list_first(given); item; item = list_next(given, item)) {
        const struct mention *type = index_require(
            reader, &table->names, counted ? item->key : item->text, item, "node type");
        if (!type)
            return false;
        struct member *member = &members[partition->member_count++];
        *member = (struct member){type->item, node_type_count(type->item)};
        if (counted && !read_number(reader, item, &count, &member->nodes))
            return false;
    }
    partition->owner = members_median(members, partition->member_count);
    qsort(members, partition->member_count, sizeof(*members), compare_addresses);
    partition->members = members;
    if (partition->mem_per_cpu_mib == 0)
        partition->mem_per_cpu_mib = partition->owner->mem_per_cpu_mib;
    return true;
}

static bool read_overflow(struct reader *reader, const struct value *list, const struct index *all,
                          struct partition *partition)
{
    static const struct field field = {.example = "[bigmem]"};
    struct name_list names;
    if (!read_names(reader, list, &field, &names))
        return false;
    struct overflow *overflows =
        reader_alloc(reader, reader->kept, names.count, sizeof(*overflows));
    if (!overflows)
        return false;
    partition->overflows = overflows;
    for (const struct value *item = list_first(list); item; item = list_next(list, item)) {
        const struct mention *to = index_require(reader, all, item->text, item, "partition");
        if (!to)
            return false;
        if (to->item == partition)
            return reader_fail(reader, item, "%s cannot overflow into itself; name another",
                               partition->name);
        overflows[partition->overflow_count++] =
            (struct overflow){FOR_GRES | FOR_MEMORY | FOR_SIZE, to->item, NULL};
    }
    return true;
}

bool policy_read_entry(struct reader *reader, const struct value *entry,
                       const struct type_table *table, const struct index *all,
                       struct partition *partition)
{
    if (!read_fields(reader, entry, entry_fields, partition))
        return false;
    const struct value *types = value_get(entry, "types");
    const struct value *overflow = value_get(entry, "overflow");
    const struct node_type *claimant = partition->owner;
    if (claimant) {
        const struct value *extra = types      ? types
                                    : overflow ? overflow
                                               : value_get(entry, "mem_per_cpu");
        return !extra ||
               reader_fail(reader, extra,
                           "the node type %s names this partition on line %d, which settles its "
                           "types, ratio and overflow; remove that name or this key",
                           claimant->name, partition->line);
    }
    if (!types)
        return reader_fail(reader, entry,
                           "the partition has no node types; add them, as in 'types: [%s]', or "
                           "check its name",
                           table->types->name);
    return read_types(reader, types, table, partition) &&
           (!overflow || read_overflow(reader, overflow, all, partition));
}
