/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the plugin leaves behind for admins: a line in the log, and a record on the job. */
#ifndef RESPLAN_JOB_SUBMIT_AUDIT_H
#define RESPLAN_JOB_SUBMIT_AUDIT_H

#include "core/plan.h"
#include "job_submit/slurmctld.h"

/* Logs a rewrite or a refusal, or in warn mode the one that enforcing would make, and records a
 * rewrite that is enforced in the job's AdminComment. Does nothing for any other job. Call it
 * before the plan is applied. */
void audit_submission(const struct cluster *cluster, job_desc_msg_t *job,
                      const struct request *asked, const struct plan *plan);

#endif
