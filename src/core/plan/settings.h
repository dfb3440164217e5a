/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a site has set for a partition: its defaults, its limits and its GPUs' share of a node. */
#ifndef RESPLAN_CORE_PLAN_SETTINGS_H
#define RESPLAN_CORE_PLAN_SETTINGS_H

#include "core/plan.h"

/* The request with the defaults of the partitions that `plan` of it goes to. False if none applies.
 */
bool settings_add_defaults(struct request *request, const struct cluster *cluster,
                           const struct plan *plan);

/* Says which of them the plan has. */
void plan_note_defaults(struct plan *plan, const struct request *typed, const struct request *full);

/* Warns of the limit that a plan is beyond. */
void plan_note_limit(struct plan *plan);

/* False if the job is refused for its CPUs a GPU. */
bool plan_check_gpus(struct plan *plan);

#endif
