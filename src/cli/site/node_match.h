/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which of a policy's node types each node of a running cluster is, and what stands idle on a node
 * because jobs have taken its memory. */
#ifndef RESPLAN_CLI_SITE_NODE_MATCH_H
#define RESPLAN_CLI_SITE_NODE_MATCH_H

#include "cli/slurm/snapshot.h"
#include "core/plan.h"

struct node_match {
    /* The likeliest type of those in the node's partitions. NULL if none of them is governed. */
    const struct node_type *nearest;
    /* The same, but NULL also for a node that the type does not name and is unlike, while
     * other nodes are like it. Where none is, it is the policy that has the type's size wrong. */
    const struct node_type *type;
};

/* One element a node. */
struct node_match *nodes_match_types(const struct cluster *cluster,
                                     const struct snapshot *snapshot);

/* Whether the type's node_names hold the node. */
bool node_is_named(const struct live_node *node, const struct node_type *type);

/* Whether two nodes' memory is near enough for them to be of one kind. */
bool memory_is_alike(int64_t a_mib, int64_t b_mib);

/* The memory that goes with a CPU of a node: its type's ratio, if it has that much. The type may be
 * NULL. */
static inline int64_t node_ratio_mib(int64_t cpus, int64_t memory_mib, const struct node_type *type)
{
    return within(divide_down(memory_mib, cpus), type ? type->mem_per_cpu_mib : 0);
}

/* The idle CPUs that the free memory cannot serve at the ratio. */
static inline int64_t stranded_cpus(int64_t idle_cpus, int64_t free_mib, int64_t ratio_mib)
{
    return count_max(idle_cpus - divide_down(free_mib, ratio_mib), 0);
}

#endif
