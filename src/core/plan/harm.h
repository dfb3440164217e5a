/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps a raise from harming the job's steps, and warns of those that it cannot spare. */
#ifndef RESPLAN_CORE_PLAN_HARM_H
#define RESPLAN_CORE_PLAN_HARM_H

#include "core/plan/sizing.h"

/* Sets plan->steps, and adds the warnings. The plan is that of the sizing. */
void plan_spare_steps(struct plan *plan, const struct sizing *sizing);

#endif
