/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef RESPLAN_CLI_PRINT_COST_H
#define RESPLAN_CLI_PRINT_COST_H

#include "core/plan.h"

/* What one job of a planned request costs: 0 in a free partition, else UNSET with no time limit. */
static inline int64_t plan_cpu_minutes(const struct plan *plan)
{
    int64_t minutes = plan->job.time_minutes;
    if (plan->partition->free)
        return 0;
    if (!is_set(minutes) || minutes == TIME_UNLIMITED)
        return UNSET;
    return count_times(plan->total.cpus, minutes);
}

/* What all the jobs of a planned array cost together, in the terms of plan_cpu_minutes(). */
static inline int64_t array_cpu_minutes(const struct plan *plan)
{
    int64_t minutes = plan_cpu_minutes(plan);
    return is_set(minutes) ? count_times(minutes, value_or(plan->job.array_size, 1)) : UNSET;
}

#endif
