/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Between Slurm's description of a job and the planner's. */
#ifndef RESPLAN_JOB_SUBMIT_JOB_DESC_H
#define RESPLAN_JOB_SUBMIT_JOB_DESC_H

#include "core/plan.h"
#include "job_submit/slurmctld.h"

/* The request borrows the job's strings. */
struct request job_desc_read(const job_desc_msg_t *job);

/* Makes the job, which `asked` was read from, what the plan says. That frees strings which the
 * request and the plan borrow, so put their notes into words first. */
void job_desc_apply(job_desc_msg_t *job, const struct request *asked, const struct plan *plan);

/* pn_min_memory for a planned request that has memory by the node or by the CPU. */
uint64_t job_desc_memory(const struct request *planned);

#endif
