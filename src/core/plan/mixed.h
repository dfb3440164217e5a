/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Partitions that list their node types, and jobs that are too large for one type. A job may land
 * on any candidate, so it is sized on one and checked against them all. */
#ifndef RESPLAN_CORE_PLAN_MIXED_H
#define RESPLAN_CORE_PLAN_MIXED_H

#include "core/plan/candidates.h"
#include "core/plan/sizing.h"

/* Sizes a job for a comma list of partitions, or for their overflow. Fills *candidates. */
struct sizing size_mixed(struct candidates *candidates, const struct cluster *cluster,
                         const char *partitions, const struct shape *shape,
                         const struct terms *terms);

#endif
