/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads and changes the entries of a batch job's environment. */
#ifndef RESPLAN_JOB_SUBMIT_ENVIRONMENT_H
#define RESPLAN_JOB_SUBMIT_ENVIRONMENT_H

#include "job_submit/environment_edit.h"
#include "job_submit/slurmctld.h"

/* Starts to fetch the entries from memory, for a later environment_marks. */
void environment_fetch(const job_desc_msg_t *job);

/* Those of all its entries; see variable_mark. */
uint64_t environment_marks(const job_desc_msg_t *job);

/* Makes the edit, and drops what the job inherited from one that the plugin changed. */
void environment_apply(const struct environment_edit *edit, job_desc_msg_t *job, uint64_t marks);

/* A variable's value, or NULL. */
const char *environment_find(const job_desc_msg_t *job, const char *name);

#endif
