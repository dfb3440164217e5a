/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns types that name their partitions into the planner's one model. Such a partition is for its
 * own type, at that type's ratio. Every other type that its jobs can reach, through a twin or by a
 * feature, becomes an overflow, with the reasons that the type's role and feature give. */
#include "core/policy/bounds.h"
#include "core/policy/sections.h"

#include <stdlib.h>

/* A job in another type's partition leaves it unasked only for the types that share it. */
static unsigned reasons_for(const struct node_type *type, const struct partition *from)
{
    unsigned reasons = type->feature ? FOR_FEATURE : FOR_NOTHING;
    if (from->owner->role != ROLE_STANDARD && type->host != from->owner)
        return reasons;
    if (type->gpus > 0 || type->resource_count > 0)
        reasons |= FOR_GRES;
    return type->role == ROLE_HIGH_MEMORY ? reasons | FOR_MEMORY : reasons;
}

/* High-memory types go from the smallest, after the others, which keep the file's order. */
static int compare_overflows(const void *left, const void *right)
{
    const struct node_type *a = ((const struct overflow *)left)->type;
    const struct node_type *b = ((const struct overflow *)right)->type;
    int64_t a_mib = a->role == ROLE_HIGH_MEMORY ? a->mem_per_cpu_mib : 0;
    int64_t b_mib = b->role == ROLE_HIGH_MEMORY ? b->mem_per_cpu_mib : 0;
    return a_mib != b_mib ? (a_mib > b_mib) - (a_mib < b_mib) : (a > b) - (a < b);
}

static void fill_overflows(const struct type_table *table, struct partition *partition,
                           struct overflow *overflows)
{
    size_t count = 0;
    const struct node_type *end = table->types + table->map->count;
    for (const struct node_type *type = table->types; type < end; type++) {
        const struct partition *to = node_type_reach(type, partition);
        unsigned reasons = reasons_for(type, partition) & (to ? ~0U : FOR_FEATURE);
        if (type != partition->owner && reasons)
            overflows[count++] = (struct overflow){reasons, to, type};
    }
    qsort(overflows, count, sizeof(*overflows), compare_overflows);
    /* Last, a job that is too large for each type of a partition may take them together. */
    for (const struct node_type *type = table->types; type < end; type++) {
        const struct partition *to = node_type_reach(type, partition);
        unsigned reasons = to == partition ? FOR_GRES | FOR_MEMORY | FOR_SIZE
                                           : reasons_for(type, partition) & FOR_GRES;
        if (type->host == type && type->shares_partitions && to && reasons)
            overflows[count++] = (struct overflow){reasons, to, NULL};
    }
    partition->overflows = overflows;
    partition->overflow_count = count;
}

/* The partition holds its own type, and those that it hosts. */
static void fill_members(const struct type_table *table, struct partition *partition,
                         struct member *members)
{
    partition->members = members;
    for (size_t i = 0; i < table->map->count; i++) {
        const struct node_type *type = &table->types[i];
        if (type->host == partition->owner)
            members[partition->member_count++] = (struct member){type, node_type_count(type)};
    }
}

bool policy_make_overflows(struct reader *reader, const struct type_table *table,
                           struct partition *partitions, size_t count)
{
    size_t pairs = 0;
    for (struct partition *partition = partitions; partition < partitions + count; partition++) {
        if (partition_lists_types(partition))
            continue;
        pairs += table->map->count;
        if (pairs > POLICY_PAIRS_MAX)
            return reader_fail(reader, table->map,
                               "these types and the partitions that they name make over %d pairs; "
                               "list the types under the cluster's 'partitions' instead",
                               POLICY_PAIRS_MAX);
        /* A type that hosts others has two, and then one of those has but one. */
        struct overflow *overflows =
            reader_alloc(reader, reader->kept, table->map->count * 3 / 2, sizeof(*overflows));
        struct member *members =
            reader_alloc(reader, reader->kept, table->map->count, sizeof(*members));
        if (!overflows || !members)
            return false;
        partition->mem_per_cpu_mib = partition->owner->mem_per_cpu_mib;
        partition->caps_memory = partition->exact_nodes = true;
        fill_members(table, partition, members);
        fill_overflows(table, partition, overflows);
    }
    return true;
}
