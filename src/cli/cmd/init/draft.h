/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A first policy, worked out from a running cluster. docs/rollout.md has the rules. */
#ifndef RESPLAN_CLI_CMD_INIT_DRAFT_H
#define RESPLAN_CLI_CMD_INIT_DRAFT_H

#include "cli/slurm/snapshot.h"
#include "cli/util/phrase.h"
#include "core/policy.h"

#include <jansson.h>

/* Nodes with the same hardware. */
struct kind {
    const struct live_node *sample;
    struct short_list nodes;
    int64_t least_memory_mib;
    int64_t most_memory_mib;
    int64_t mem_per_cpu_mib;
    int64_t gpus;      /* the most that a node has */
    json_t *models;    /* of its GPUs, as the keys of an object */
    json_t *resources; /* the most that a node has, by name */
    char *feature;     /* that these nodes have and no others, or NULL */

    /* What draft_lay_out() decides. */
    struct kind *host; /* whose partitions hold it; NULL leaves it out of the policy */
    const struct draft_partition *primary; /* of a host: its first partition */
    enum node_role role;
    const char *role_reason; /* why it is ROLE_BY_REQUEST though it is larger, or NULL */
    const char *left_out;    /* why it has no host */
    bool twinned;            /* its partitions are twins of queues */
    const char *name;
};

/* A partition, with how many nodes of each kind it holds. */
struct draft_partition {
    const struct live_partition *live;
    int64_t *counts; /* one a kind */
    int64_t nodes;
    size_t kind_count;
    struct kind *leader;                 /* the standard kind if it is here, else the commonest */
    const struct draft_partition *queue; /* of which it is the twin, or NULL */
    const char *left_out; /* why the policy does not name it; else its leader owns it */
};

struct draft {
    const struct snapshot *snapshot;
    struct kind *kinds; /* by GPUs, then by size */
    size_t kind_count;
    struct draft_partition *partitions; /* as in the snapshot */
    size_t partition_count;
    struct drafted_node *members; /* the nodes, each with its kind */
    size_t member_count;
    struct kind *standard; /* NULL if no partition can be governed */
};

/* Sorts the nodes that are in a partition into kinds, and counts them. Borrows the snapshot. */
void draft_gather(struct draft *draft, const struct snapshot *snapshot);

/* Gives the kinds their roles, names and partitions. */
void draft_lay_out(struct draft *draft);

/* Its last step: a type counts only the nodes that its partitions reach. */
void draft_recount(struct draft *draft);

/* The policy file. Each guess and omission in its comments is also added to `remarks`. The draft
 * has a standard kind. */
char *draft_write(const struct draft *draft, struct remarks *remarks);

#endif
