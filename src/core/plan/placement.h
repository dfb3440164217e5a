/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The partitions and features that take a job to the nodes it was planned for. */
#ifndef RESPLAN_CORE_PLAN_PLACEMENT_H
#define RESPLAN_CORE_PLAN_PLACEMENT_H

#include "core/plan/sizing.h"

/* Reads one name of a comma list; *partition is NULL if the policy does not have it. */
bool placement_next(const struct cluster *cluster, const char **cursor,
                    const struct partition **partition);
bool placement_has(const struct cluster *cluster, const char *list, const struct partition *wanted);

/* The first partition of the list that the policy names, or NULL (rule 1). */
const struct partition *placement_home(const struct cluster *cluster, const char *partitions);

/* Rewrites the partitions and constraints of a job sized for plan->type. False if it is refused. */
bool plan_place(struct plan *plan, const struct cluster *cluster, const struct partition *home,
                const struct sizing *sizing);

#endif
