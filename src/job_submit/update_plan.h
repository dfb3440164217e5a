/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Plans a pending job again, as an update would leave it. */
#ifndef RESPLAN_JOB_SUBMIT_UPDATE_PLAN_H
#define RESPLAN_JOB_SUBMIT_UPDATE_PLAN_H

#include "core/policy.h"
#include "job_submit/slurmctld.h"

#define UPDATE_REFUSED ESLURM_NOT_SUPPORTED
#define UPDATE_ADVICE " Cancel the job and submit it again."

/* Either rewrites the update so that it leaves `job` as planned, adds the record of that to
 * *message and returns SLURM_SUCCESS, or leaves it alone, adds the reason and returns the code of
 * the refusal. An update of a job that is not governed passes with no message. */
int update_plan(const struct cluster *cluster, job_desc_msg_t *update, const job_desc_msg_t *job,
                char **message);

/* Whether the update has a field that shapes a job and that is never planned again. */
bool update_changes_fixed_fields(const job_desc_msg_t *update);

#endif
