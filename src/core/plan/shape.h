/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a request implies about its tasks, GPUs and nodes, on any node type.
 *
 * sbatch works out some of these figures before the plugin sees a job, and which ones depends on
 * the release. A request has the same shape whether they are filled in or not. */
#ifndef RESPLAN_CORE_PLAN_SHAPE_H
#define RESPLAN_CORE_PLAN_SHAPE_H

#include "core/request.h"

/* How tasks or GPUs lie on nodes. With no total, each node has per_node of them. With no per_node,
 * Slurm spreads the total as it likes. With both, a node has at most per_node. */
struct spread {
    int64_t total;
    int64_t per_node;
};

struct shape {
    const struct request *request;
    struct spread tasks;
    struct spread gpus; /* per_node is 0 for a job without */
    int64_t gpus_per_task;
    int64_t gpus_to_hold; /* that every node must have */
    int64_t min_nodes;
    int64_t max_nodes;  /* INT64_MAX where only the cluster limits it */
    bool node_range;    /* the user gave one, and Slurm takes as many as it can */
    bool tasks_implied; /* nothing states a task count, so there is one a node */
};

/* Borrows the request. */
struct shape shape_of(const struct request *request);

static inline bool shape_has_gpus(const struct shape *shape)
{
    return shape->gpus_to_hold > 0;
}

/* Slurm may give a job more nodes than its --gpus, but refuses one that is told to take them. */
static inline bool shape_has_fewer_gpus(const struct shape *shape, int64_t nodes)
{
    return nodes > value_or(shape->gpus.total, INT64_MAX);
}

static inline int64_t spread_total(struct spread spread, int64_t nodes)
{
    return is_set(spread.total) ? spread.total : count_times(spread.per_node, nodes);
}

/* How many nodes it takes if each has room for so many. INT64_MAX if none will do. */
int64_t spread_nodes(struct spread spread, int64_t room);

/* The most and the fewest that one of so many nodes can get, where each has room for `room` and
 * gets at least `least`. */
int64_t spread_most(struct spread spread, int64_t nodes, int64_t room, int64_t least);
int64_t spread_fewest(struct spread spread, int64_t nodes, int64_t room);

#endif
