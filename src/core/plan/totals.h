/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a laid-out job holds, and whether Slurm can still change that. */
#ifndef RESPLAN_CORE_PLAN_TOTALS_H
#define RESPLAN_CORE_PLAN_TOTALS_H

#include "core/plan/sizing.h"

/* On all its nodes. memory_mib is UNSET where the job names no amount. */
struct share sizing_total(const struct sizing *sizing);

/* Makes the plan that of the sizing, which is no refusal: all but its partitions. */
void plan_from_sizing(struct plan *plan, const struct sizing *sizing);

#endif
