/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Rules 4 to 10: how many CPUs and how much memory a job gets on one node type. */
#ifndef RESPLAN_CORE_PLAN_SIZE_H
#define RESPLAN_CORE_PLAN_SIZE_H

#include "core/plan/sizing.h"

struct sizing size_job(const struct shape *shape, const struct offer *offer,
                       struct choices choices);

#endif
