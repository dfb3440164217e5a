/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What stands idle on a node because jobs have taken its memory. */
#ifndef RESPLAN_CLI_SITE_STRANDED_H
#define RESPLAN_CLI_SITE_STRANDED_H

#include "core/plan.h"

/* The memory that goes with a CPU of a node: its type's ratio, if it has that much. The type may be
 * NULL. */
static inline int64_t node_ratio_mib(int64_t cpus, int64_t memory_mib, const struct node_type *type)
{
    return within(divide_down(memory_mib, cpus), type ? type->mem_per_cpu_mib : 0);
}

/* The idle CPUs that the free memory cannot serve at the ratio. */
static inline int64_t stranded_cpus(int64_t idle_cpus, int64_t free_mib, int64_t ratio_mib)
{
    return count_max(idle_cpus - divide_down(free_mib, ratio_mib), 0);
}

#endif
