/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job laid out on nodes of one type: the figures that the rules work on.
 *
 * CPUs are handed out by the unit, which is the task, or with --cpus-per-gpu the GPU. They are
 * counted as the job's options count them, so threads that the job leaves idle are not among them.
 */
#ifndef RESPLAN_CORE_PLAN_LAYOUT_H
#define RESPLAN_CORE_PLAN_LAYOUT_H

#include "core/plan/shape.h"
#include "core/policy.h"

/* What one node can give the job, within its partition's limits. */
struct node {
    const struct node_type *type;
    const struct partition *partition;
    int64_t core_cpus;
    int64_t cpus;
    int64_t memory_mib;
    int64_t gpus;      /* of the models that the job names */
    bool cpus_limited; /* by MaxCPUsPerNode */
    /* How many such nodes a job must have, and may have. */
    int64_t min_nodes;
    int64_t max_nodes;
};

struct layout {
    const struct shape *shape;
    struct node node;
    /* The job may also land on nodes with other CPUs, cores, memory or GPUs. */
    bool nodes_vary;
    int64_t largest_node_cpus;

    struct spread units;
    bool unit_is_gpu;
    int64_t unit_cpus;
    int64_t unit_gpus;
    int64_t unit_memory_mib; /* 0 where memory does not limit a node's units */
    int64_t least_units;     /* that each node is made to get */
    bool exclusive;

    int64_t nodes;     /* the fewest that hold it, which may be more than it can have */
    int64_t min_nodes; /* that it would get however large they were */
    int64_t max_nodes;
};

/* The job as typed, on the fewest nodes that have its CPUs and GPUs. Borrows the shape. */
struct layout layout_of(const struct shape *shape, const struct node *node);

/* The same with so many CPUs and so much memory for each unit, on as many nodes as that takes. */
struct layout layout_with_units(struct layout layout, int64_t unit_cpus, int64_t unit_memory_mib);

/* What --mem-per-cpu comes to for a unit, or 0. */
int64_t layout_typed_unit_memory(const struct layout *layout);

static inline bool layout_fits(const struct layout *layout)
{
    return layout->nodes <= layout->max_nodes;
}

static inline bool layout_nodes_fixed(const struct layout *layout)
{
    return layout->nodes == layout->max_nodes &&
           (!layout->nodes_vary || layout->nodes == layout->min_nodes);
}

static inline const char *layout_unit_name(const struct layout *layout)
{
    return layout->unit_is_gpu ? "GPU" : "task";
}

/* How many units, or GPUs, one node has room for. */
int64_t layout_room(const struct layout *layout);
int64_t layout_gpu_room(const struct layout *layout);

/* The units on a node: at the least, at the most, and at the most when they are spread evenly. */
int64_t layout_fewest_units(const struct layout *layout);
int64_t layout_most_units(const struct layout *layout);
int64_t layout_even_units(const struct layout *layout);
int64_t layout_most_gpus(const struct layout *layout);

/* Whether --mincpus makes every node take some of the tasks. */
bool layout_takes_floor(const struct layout *layout);

/* Slurm fills whole cores with tasks, so a floor holds only in multiples of so many. */
int64_t layout_floor_step(const struct layout *layout);

/* Whether --ntasks-per-node has places for more tasks than --ntasks starts. Most releases give CPUs
 * for every place, and a few trim them to the tasks. */
bool layout_has_spare_places(const struct layout *layout);
bool layout_trims_places(const struct layout *layout);

/* The CPUs that so many units hold on one node, which are whole cores; and those on all nodes. */
int64_t layout_cpus_for(const struct layout *layout, int64_t units);
int64_t layout_total_cpus(const struct layout *layout);

/* Whether the job is sure to hold every CPU that each of its nodes can give it. */
bool layout_is_whole(const struct layout *layout);

/* CPUs as threads, which is what Slurm allocates and charges. */
int64_t layout_threads(const struct layout *layout, int64_t cpus);

/* A ratio for each thread, as one for each CPU that the job can use. */
int64_t node_ratio(const struct node *node, int64_t thread_mib);

#endif
