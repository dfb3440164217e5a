/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef RESPLAN_CLI_ANSWER_COST_H
#define RESPLAN_CLI_ANSWER_COST_H

#include "core/plan.h"

/* What all the jobs of a planned array cost together, in the terms of plan_cpu_minutes(). */
static inline int64_t array_cpu_minutes(const struct plan *plan)
{
    int64_t minutes = plan_cpu_minutes(plan);
    return is_set(minutes) ? count_times(minutes, value_or(plan->job.array_size, 1)) : UNSET;
}

#endif
