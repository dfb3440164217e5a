/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Makes a job what its plan says. */
#ifndef RESPLAN_JOB_SUBMIT_APPLY_H
#define RESPLAN_JOB_SUBMIT_APPLY_H

#include "core/plan.h"
#include "job_submit/slurmctld.h"

/* `asked` is the job's request, and the plan is not a refusal. This frees strings that they borrow.
 */
void apply_plan(const struct request *asked, const struct plan *plan, job_desc_msg_t *job);

/* pn_min_memory for a planned job that has memory by the node or by the CPU. */
uint64_t planned_memory(const struct request *planned);

#endif
