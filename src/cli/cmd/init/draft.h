/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The node types and partitions of a running cluster, as a policy would state them. docs/policy.md
 * has the rules. */
#ifndef RESPLAN_CLI_CMD_INIT_DRAFT_H
#define RESPLAN_CLI_CMD_INIT_DRAFT_H

#include "cli/slurm/snapshot.h"
#include "cli/util/remark.h"
#include "core/policy.h"

#include <jansson.h>

struct node_set {
    const struct live_node **nodes;
    size_t count;
};

/* Nodes with the same hardware, on which Slurm allows the same memory a CPU. */
struct kind {
    struct node_type type; /* first, so that a member's type leads to its kind */
    struct node_set set;   /* empty where a known type has lost its nodes */
    int64_t least_memory_mib;
    int64_t most_ratio_mib; /* what the site allows a CPU, by MaxMemPerCPU or the known type */
    const struct node_type *known; /* the same type in the policy that exists, or NULL */
};

struct draft {
    const struct snapshot *snapshot;
    const struct cluster *known; /* in the policy that exists, or NULL */
    struct name_list ungoverned; /* by that policy's choice */
    struct kind *kinds;          /* the known types in their order, then the new ones */
    size_t kind_count;
    struct partition *partitions; /* those that can be governed, in Slurm's order */
    size_t partition_count;
};

/* Fills a draft of which the first three members are set. Adds what an admin should know. */
void draft_make(struct draft *draft, struct remarks *remarks);

/* The MaxMemPerCPU in force in one of the draft's partitions, or 0. */
int64_t draft_site_ratio(const struct draft *draft, const struct partition *partition);

/* Its steps: sorts the nodes into kinds, names the new ones, and says which need a feature. */
void draft_sort_nodes(struct draft *draft, struct node_set nodes);
void draft_name_kinds(struct draft *draft);
void draft_advise_features(const struct draft *draft, struct remarks *remarks);

void node_set_add(struct node_set *set, const struct live_node *node);

/* As host lists of about `length` bytes at most. */
struct name_list node_set_names(struct node_set set, size_t length);

/* The same for a message: one list, which may be cut short. */
const char *node_set_phrase(struct node_set set);

/* Whether it is in a partition that a node type names, rather than in one that lists its types. */
bool type_is_hosted(const struct node_type *type);

#endif
