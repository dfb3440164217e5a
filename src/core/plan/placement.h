/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The partitions and features that take a job to the nodes it was planned for. */
#ifndef RESPLAN_CORE_PLAN_PLACEMENT_H
#define RESPLAN_CORE_PLAN_PLACEMENT_H

#include "core/plan/sizing.h"

/* Rewrites the partitions and constraints of a job sized for plan->type. False if it is refused. */
bool plan_place(struct plan *plan, const struct cluster *cluster, const struct partition *home,
                const struct sizing *sizing);

#endif
