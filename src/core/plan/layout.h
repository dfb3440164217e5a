/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job laid out on nodes of one type: the figures that the sizing rules work on. */
#ifndef RESPLAN_CORE_PLAN_LAYOUT_H
#define RESPLAN_CORE_PLAN_LAYOUT_H

#include "core/plan.h"
#include "core/plan/offer.h"
#include "core/plan/shape.h"

/* CPUs are handed out by the unit: the task, or with --cpus-per-gpu the GPU. They are counted as
 * the job's options count them, so threads that --threads-per-core leaves idle are not among them.
 */
struct layout {
    const struct shape *shape;
    struct offer offer;
    const struct node_type *type; /* the offer's */
    int64_t core_cpus;            /* CPUs in a core */
    int64_t node_cpus;
    int64_t ratio_mib;

    struct spread units;
    bool unit_is_gpu;
    int64_t unit_cpus;
    int64_t unit_cpus_step; /* a raised unit_cpus is a multiple of this */
    int64_t unit_gpus;
    int64_t unit_memory_mib; /* 0 unless memory is asked by the CPU or GPU */
    int64_t gpu_room;        /* GPUs that a node can give */

    int64_t nodes; /* the fewest */
    int64_t max_nodes;
    int64_t min_nodes;   /* that the job would get however large they were */
    int64_t least_units; /* that each node is made to get */
    int64_t least_cpus;  /* of --mincpus, where a node gets them whatever its tasks; else 0 */
    int64_t most_listed; /* the units of the busiest node where the user places them, else 0 */
    bool exclusive;
    /* --ntasks-per-node has places for more tasks than --ntasks starts. Most releases give CPUs for
     * every place, and a few trim them to the tasks. */
    bool spare_places;
    bool trims_places;
};

/* Lays out the job as asked, on the fewest nodes. False where it cannot fit (rule 10). */
bool layout_start(struct layout *layout, const struct shape *shape, const struct offer *offer,
                  struct note *refusal);

/* Then makes room for --mem-per-cpu as it stands, as Slurm would. */
bool layout_fit_cpu_memory(struct layout *layout, struct note *refusal);

static inline bool layout_nodes_fixed(const struct layout *layout)
{
    return layout->nodes == layout->max_nodes &&
           (!layout->offer.nodes_vary || layout->nodes == layout->min_nodes);
}

static inline const char *layout_unit_name(const struct layout *layout)
{
    return layout->unit_is_gpu ? "GPU" : "task";
}

/* How many units a node has room for, and how many nodes that makes: INT64_MAX if none will do. */
int64_t layout_room(const struct layout *layout);
int64_t layout_nodes_needed(const struct layout *layout);

/* The CPUs of a node that make whole units. From 24.11, a larger --mincpus is refused. */
static inline int64_t layout_usable_cpus(const struct layout *layout)
{
    return layout->node_cpus - layout->node_cpus % layout->unit_cpus;
}

/* The units on a node: at the least, at the most, and at the most when they are spread evenly. */
int64_t layout_fewest_units(const struct layout *layout);
int64_t layout_most_units(const struct layout *layout);
int64_t layout_even_units(const struct layout *layout);

/* Slurm counts --cpus-per-gpu for every GPU that it may give, and refuses if that is too many. It
 * gives an exclusive job all of a node's, and may do so under --gpus-per-socket. */
static inline bool layout_counts_all_gpus(const struct layout *layout)
{
    return layout->unit_is_gpu && (layout->exclusive || layout->shape->gpus_by_socket);
}

static inline int64_t layout_most_unit_cpus(const struct layout *layout)
{
    int64_t units = layout_counts_all_gpus(layout) ? layout->type->gpus : 1;
    return count_max(divide_down(layout->node_cpus, units), 1);
}

/* Holds every node to its even share, as --ntasks-per-node does. */
void layout_cap_units(struct layout *layout);

int64_t layout_most_gpus(const struct layout *layout);

/* The CPUs that so many units hold on one node: whole cores. */
int64_t layout_cpus_for(const struct layout *layout, int64_t units);

/* Whether the job is sure to hold every CPU that each of its nodes can give it. */
static inline bool layout_is_whole(const struct layout *layout)
{
    return layout_cpus_for(layout, layout_fewest_units(layout)) == layout->node_cpus;
}

/* CPUs as threads, which is what Slurm allocates and charges. */
int64_t layout_threads(const struct layout *layout, int64_t cpus);

/* As the options count them, before any rounding to cores. */
int64_t layout_typed_cpus(const struct layout *layout);

/* What `job` has for each thread that it holds, on the node where that is most. */
int64_t layout_memory_a_thread(const struct layout *layout, const struct request *job);

/* On all the nodes together. */
int64_t layout_total_cpus(const struct layout *layout);

#endif
