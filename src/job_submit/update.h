/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps `scontrol update` from getting round the ratio. */
#ifndef RESPLAN_JOB_SUBMIT_UPDATE_H
#define RESPLAN_JOB_SUBMIT_UPDATE_H

#include "core/policy.h"
#include "job_submit/slurmctld.h"

/* SLURM_SUCCESS to let the update through, or the code that refuses it. `message` may be NULL. */
int update_review(const struct cluster *cluster, job_desc_msg_t *update, struct job_record *record,
                  uid_t uid, char **message);

#endif
