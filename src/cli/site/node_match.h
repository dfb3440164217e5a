/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which of a policy's node types each node of a running cluster is. */
#ifndef RESPLAN_CLI_SITE_NODE_MATCH_H
#define RESPLAN_CLI_SITE_NODE_MATCH_H

#include "cli/slurm/snapshot.h"
#include "core/policy.h"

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

#endif
