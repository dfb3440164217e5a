/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How many jobs like a planned one share a node, and what stops one more. */
#ifndef RESPLAN_CLI_PRINT_PACKING_H
#define RESPLAN_CLI_PRINT_PACKING_H

#include "core/plan.h"

enum packing_limit {
    LIMIT_WHOLE_NODE,
    LIMIT_CPUS,
    LIMIT_MEMORY,
    LIMIT_GPUS,
    LIMIT_RESOURCE,
};

struct packing {
    int64_t jobs_per_node;
    enum packing_limit limit;
    const struct resource *resource; /* for LIMIT_RESOURCE */
    int64_t held;                    /* of the limit, by one job on its busiest node */
    int64_t capacity;                /* of the limit, on a node */
};

/* The plan's status is PLAN_PLANNED. */
struct packing packing_of(const struct plan *plan);

/* The same for any amount, such as what is free of a node: only the CPUs, memory, GPUs and
 * resources of `room` are read. `held` has at least one CPU. */
struct packing packing_into(const struct node_type *room, const struct share *held,
                            const char *gres_per_node);

#endif
