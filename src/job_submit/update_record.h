/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the controller's private record of a job, through a function that is no official interface.
 */
#ifndef RESPLAN_JOB_SUBMIT_UPDATE_RECORD_H
#define RESPLAN_JOB_SUBMIT_UPDATE_RECORD_H

#include "job_submit/slurmctld.h"

/* The job as it stands, earlier plans included, or NULL on a release where that is not known to be
 * safe. It reads the job's files. Only record_copy_destroy may free the result. */
job_desc_msg_t *record_copy_create(struct job_record *record);
void record_copy_destroy(job_desc_msg_t *copy);

#endif
