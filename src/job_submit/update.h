/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps `scontrol update` from getting round the ratio. */
#ifndef RESPLAN_JOB_SUBMIT_UPDATE_H
#define RESPLAN_JOB_SUBMIT_UPDATE_H

#include "core/plan.h"
#include "job_submit/slurmctld.h"

/* SLURM_SUCCESS to let the update through, or the code that refuses it. `message` may be NULL. */
int update_review(const struct cluster *cluster, job_desc_msg_t *update, struct job_record *record,
                  uid_t uid, char **message);

/* replan.c: plans a pending job again, as an update would leave it. */

#define UPDATE_REFUSED ESLURM_NOT_SUPPORTED
#define UPDATE_ADVICE " Cancel the job and submit it again."

/* Either rewrites the update so that it leaves `job` as planned and returns SLURM_SUCCESS, or
 * leaves it alone and returns the code of the refusal. Adds the figures or the cause to `reason`,
 * and nothing where the job would not be governed. Exemptions are for the caller to weigh. */
int replan(const struct cluster *cluster, job_desc_msg_t *update, const job_desc_msg_t *job,
           struct text *reason);

/* Whether the update has a field that a plan depends on, other than the partition. */
bool update_changes_shape(const job_desc_msg_t *update);

#endif
