/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Rules 2 and 3, for partitions that node types name: which one type a job gets. */
#ifndef RESPLAN_CORE_PLAN_SELECTION_H
#define RESPLAN_CORE_PLAN_SELECTION_H

#include "core/plan/sizing.h"

/* Chooses the type for a job submitted to `home`, and returns the job sized on it. */
struct sizing select_type(const struct cluster *cluster, const struct shape *shape,
                          const struct partition *home, const struct terms *terms);

#endif
