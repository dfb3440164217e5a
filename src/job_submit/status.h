/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The plugin's side of core/status.h. Call these with the cluster locked. */
#ifndef RESPLAN_JOB_SUBMIT_STATUS_H
#define RESPLAN_JOB_SUBMIT_STATUS_H

#include "core/plan.h"
#include "job_submit/slurmctld.h"

void status_count(const struct plan *plan);

/* If the job is the question, adds the answer for the user `uid` to the message. */
bool status_answer(const job_desc_msg_t *job, uid_t uid, char **message);

#endif
