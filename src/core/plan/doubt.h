/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Shapes whose outcome cannot be foreseen. Their plans are not exact, and a note says why. */
#ifndef RESPLAN_CORE_PLAN_DOUBT_H
#define RESPLAN_CORE_PLAN_DOUBT_H

#include "core/plan/sizing.h"

bool falls_short_of_mincpus(const struct layout *layout, int64_t unit_cpus);
bool may_ignore_overcommit(const struct layout *layout);

/* After sizing. */
void admit_doubt(struct sizing *sizing);

/* For a plan that keeps --spread-job. `adds_nodes` is QUIRK_SPREAD_JOB_ADDS_NODES. */
void doubt_spread_job(struct plan *plan, const struct layout *layout, bool adds_nodes);

#endif
