/* SPDX-License-Identifier: GPL-2.0-or-later */
/* srun takes its options from the job's environment, so that has to agree with the job. */
#ifndef RESPLAN_JOB_SUBMIT_ENVIRONMENT_H
#define RESPLAN_JOB_SUBMIT_ENVIRONMENT_H

#include "core/plan.h"
#include "job_submit/slurmctld.h"

/* Set in each component of a heterogeneous job, which a copy of its record does not show. */
#define ENVIRONMENT_COMPONENT "SLURM_RESPLAN_COMPONENT"

/* Drops what the job inherited from one that the plugin changed, and sets what its plan changes. */
void environment_apply(const struct request *asked, const struct plan *plan, job_desc_msg_t *job);

/* A variable's value, or NULL. */
const char *environment_get(const job_desc_msg_t *job, const char *name);

#endif
