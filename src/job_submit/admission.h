/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the policy's mode and exemptions mean for an update. */
#ifndef RESPLAN_JOB_SUBMIT_ADMISSION_H
#define RESPLAN_JOB_SUBMIT_ADMISSION_H

#include "core/policy.h"
#include "job_submit/slurmctld.h"

/* As update_review, which it calls for the updates that neither decides. */
int admit_update(const struct cluster *cluster, job_desc_msg_t *update, struct job_record *record,
                 uid_t uid, char **message);

#endif
