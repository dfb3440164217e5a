/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The nodes that past jobs ran on: how large each is, and which governed partitions it is in.
 *
 * scontrol tells both. Without it, and for a node that it no longer shows, they follow from the
 * policy: the node is of the type that names it, or else of the one type that is in every partition
 * whose jobs it ran. Where that leaves several types or none, its size stays unknown.
 *
 * Partitions are numbered as in the cluster. The node of the same number is a stand-in for
 * "somewhere in that partition", which takes the jobs whose nodes are not known. */
#ifndef RESPLAN_CLI_CMD_REPLAY_NODES_H
#define RESPLAN_CLI_CMD_REPLAY_NODES_H

#include "cli/slurm/snapshot.h"
#include "cli/util/name_index.h"
#include "core/plan.h"

struct past_node {
    const char *name;  /* NULL for a stand-in */
    bool shown;        /* by scontrol */
    bool *in;          /* by partition */
    struct share size; /* no CPUs where it is unknown */
    const struct node_type *type;
};

struct past_nodes {
    const struct cluster *cluster;
    bool shown; /* scontrol's nodes are among them */
    struct past_node *items;
    size_t count;
    struct name_index index;
};

/* `snapshot` is NULL without scontrol. */
struct past_nodes past_nodes_create(const struct cluster *cluster, const struct snapshot *snapshot);

/* The number of a node that ran a job of the partition, which may be NULL. */
size_t past_nodes_meet(struct past_nodes *nodes, const char *name,
                       const struct partition *partition);

/* Call after the last job: works out the nodes that scontrol did not show. */
void past_nodes_settle(struct past_nodes *nodes);

/* All that a partition has. Sets *guessed where the policy does not count a type's nodes, so that
 * only those which ran a job are known. */
struct share past_nodes_capacity(const struct past_nodes *nodes, size_t partition, bool *guessed);

#endif
