/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What Slurm itself grants a job that nothing rewrites, as in a partition that bills. */
#ifndef RESPLAN_CLI_SITE_AS_TYPED_H
#define RESPLAN_CLI_SITE_AS_TYPED_H

#include "core/plan.h"

/* Whether its partitions bill. Slurm's weights know of no exemption. */
bool request_is_billed(const struct cluster *cluster, const struct request *request);

/* The policy names one of the request's partitions. The plan is PLAN_PLANNED, with Slurm's defaults
 * in its `job` and its partition's ratio as `ratio_mib`. Where the policy knows no node for the
 * job, it is PLAN_UNMANAGED, and its one note, if it has one, says why. */
void plan_as_typed(const struct cluster *cluster, const struct request *request, struct plan *plan);

/* For advice: plan_request(), or plan_as_typed() for a billed job, which then counts as refused if
 * no node holds it. */
void plan_unless_billed(const struct cluster *cluster, const struct request *request,
                        struct plan *plan);

#endif
