/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where among its candidates a planned job may land, and what that means for its figures. */
#ifndef RESPLAN_CORE_PLAN_STEERING_H
#define RESPLAN_CORE_PLAN_STEERING_H

#include "core/plan/candidates.h"
#include "core/plan/sizing.h"

/* Keeps the job off types that are too lean for it, if it can, and says what is left to Slurm. */
void plan_steer(struct plan *plan, struct candidates *candidates, const struct sizing *sizing);

/* Says so if the job holds more memory for a CPU than a type that it may land on has. */
bool plan_note_leaner(struct plan *plan, const struct node_type *type, int64_t thread_mib);

#endif
