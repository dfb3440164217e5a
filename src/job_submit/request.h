/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's description of a job, as a request for the planner. */
#ifndef RESPLAN_JOB_SUBMIT_REQUEST_H
#define RESPLAN_JOB_SUBMIT_REQUEST_H

#include "core/request.h"
#include "job_submit/slurmctld.h"

/* The request borrows the job's strings. It has no user, and no time limit, which changes no plan.
 */
struct request request_from(const job_desc_msg_t *job);

/* Clients differ in how they say "not given": NO_VAL, INFINITE or 0. */
static inline int64_t read16(uint16_t value)
{
    return value == 0 || value >= NO_VAL16 ? UNSET : value;
}

static inline int64_t read32(uint32_t value)
{
    return value == 0 || value >= NO_VAL ? UNSET : value;
}

#endif
