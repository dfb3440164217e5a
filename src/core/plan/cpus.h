/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Rules 5 to 8: the CPUs and nodes that it takes to hold an amount of memory. Each function takes a
 * sizing and returns it with the rule met. `option` is the cause, for the notes. */
#ifndef RESPLAN_CORE_PLAN_CPUS_H
#define RESPLAN_CORE_PLAN_CPUS_H

#include "core/plan/sizing.h"

struct sizing pin_nodes(struct sizing sizing, int64_t nodes);
struct sizing stop_spreading(struct sizing sizing, const char *option);
struct sizing take_whole_nodes(struct sizing sizing);

/* Gives each unit `unit_cpus`, or where a node cannot, the job whole nodes. */
struct sizing raise_units(struct sizing sizing, int64_t unit_cpus, struct note why,
                          const char *option);

/* Gives every node `cpus`. A raise is explained by `why`, whose last figure it fills in. */
struct sizing cover_cpus(struct sizing sizing, int64_t cpus, struct note why, const char *option);

struct sizing cover_node_memory(struct sizing sizing, int64_t memory_mib, const char *option);
struct sizing cover_all_memory(struct sizing sizing, const char *option);

/* Gives every unit `unit_mib`, where a CPU brings `ratio_mib`. */
struct sizing cover_unit_memory(struct sizing sizing, int64_t unit_mib, int64_t ratio_mib);

#endif
