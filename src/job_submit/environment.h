/* SPDX-License-Identifier: GPL-2.0-or-later */
/* srun takes its options from the job's environment, so that has to tell the same story as the job.
 */
#ifndef RESPLAN_JOB_SUBMIT_ENVIRONMENT_H
#define RESPLAN_JOB_SUBMIT_ENVIRONMENT_H

#include "core/request.h"
#include "job_submit/slurmctld.h"

/* Set in each component of a heterogeneous job, which a copy of its record does not show. */
#define ENVIRONMENT_COMPONENT "SLURM_RESPLAN_COMPONENT"

/* Brings a batch job's variables in step with what was planned, and drops those that it inherited
 * from a job that the plugin changed. Reads only the numbers of the two requests. */
void environment_update(job_desc_msg_t *job, const struct request *asked,
                        const struct request *planned);

/* A variable's value, or NULL. */
const char *environment_find(const job_desc_msg_t *job, const char *name);

#endif
