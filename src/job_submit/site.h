/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The policy in force: resplan.yaml beside slurm.conf, and in it the cluster named by ClusterName.
 * A thread watches the file, so that no hook touches it. docs/operating.md says how it behaves. */
#ifndef RESPLAN_JOB_SUBMIT_SITE_H
#define RESPLAN_JOB_SUBMIT_SITE_H

#include "job_submit/site_edition.h"

/* False, with the reason in the log, if there is no policy to use. */
bool site_open(void);

/* No hook may be running. site_open may follow. */
void site_close(void);

/* The edition stays valid until site_release. Any thread may call these, and neither waits for a
 * reload. */
struct edition *site_acquire(void);
void site_release(struct edition *edition);

#endif
