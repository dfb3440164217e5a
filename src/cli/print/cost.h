/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a planned job costs: the CPU time that it is charged, and how much of a node it takes.
 * Every plan here has the status PLAN_PLANNED. */
#ifndef RESPLAN_CLI_PRINT_COST_H
#define RESPLAN_CLI_PRINT_COST_H

#include "core/plan.h"

/* The cost of one job: 0 in a free partition, else UNSET with no time limit. */
int64_t plan_cpu_minutes(const struct plan *plan);

/* The same for all the jobs of an array together. */
int64_t array_cpu_minutes(const struct plan *plan);

enum packing_limit {
    LIMIT_WHOLE_NODE,
    LIMIT_CPUS,
    LIMIT_MEMORY,
    LIMIT_GPUS,
    LIMIT_RESOURCE,
};

/* How many such jobs share a node, and what stops one more. */
struct packing {
    int64_t jobs_per_node;
    enum packing_limit limit;
    const struct resource *resource; /* for LIMIT_RESOURCE */
    int64_t held;                    /* of the limit, by one job on its busiest node */
    int64_t capacity;                /* of the limit, on a node */
};

struct packing packing_of(const struct plan *plan);

/* The same for any amount, such as what is free of a node: only the CPUs, memory, GPUs and
 * resources of `room` are read. `held` has at least one CPU. */
struct packing packing_into(const struct node_type *room, const struct share *held,
                            const char *gres_per_node);

#endif
