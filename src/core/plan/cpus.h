/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Rules 5 to 8: the CPUs and nodes that it takes to hold an amount of memory. Each function meets
 * its rule in the sizing that size_job() is making. `option` is the cause, for the notes. */
#ifndef RESPLAN_CORE_PLAN_CPUS_H
#define RESPLAN_CORE_PLAN_CPUS_H

#include "core/plan/sizing.h"

void pin_nodes(struct sizing *sizing, int64_t nodes);
void stop_spreading(struct sizing *sizing, const char *option);
void take_whole_nodes(struct sizing *sizing);

/* Gives each unit `unit_cpus`, or where a node cannot, the job whole nodes. */
void raise_units(struct sizing *sizing, int64_t unit_cpus, struct note why, const char *option);

/* Gives every node `cpus`. A raise is explained by `why`, whose last figure it fills in. */
void cover_cpus(struct sizing *sizing, int64_t cpus, struct note why, const char *option);

void cover_node_memory(struct sizing *sizing, int64_t memory_mib, const char *option);
void cover_all_memory(struct sizing *sizing, const char *option);

/* Gives every unit `unit_mib`, where a CPU brings `ratio_mib`. */
void cover_unit_memory(struct sizing *sizing, int64_t unit_mib, int64_t ratio_mib);

/* A node's, less those that --core-spec may set aside. */
int64_t cpus_to_raise_into(const struct layout *layout);

/* Whether a node's tasks fit only with the cores that --core-spec may set aside. */
bool needs_spare_cores(const struct layout *layout);

#endif
