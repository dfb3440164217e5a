/* SPDX-License-Identifier: GPL-2.0-or-later */
/* srun takes its options from the job's environment, so that has to tell the same story as the job.
 */
#ifndef RESPLAN_JOB_SUBMIT_ENVIRONMENT_H
#define RESPLAN_JOB_SUBMIT_ENVIRONMENT_H

#include "core/request.h"
#include "job_submit/slurmctld.h"

/* Brings a batch job's variables in step with what was planned, and drops those that it inherited
 * from a job that the plugin changed. Reads only the numbers of the two requests. */
void environment_update(job_desc_msg_t *job, const struct request *asked,
                        const struct request *planned);

#endif
