/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The policy in force: resplan.yaml beside slurm.conf, and in it the cluster named by ClusterName.
 */
#ifndef RESPLAN_JOB_SUBMIT_SITE_H
#define RESPLAN_JOB_SUBMIT_SITE_H

#include "core/policy.h"

/* False, with the reason in the log, if there is no policy to use. */
bool site_open(void);
void site_close(void);

/* The cluster stays valid until site_release. Any thread may call these. */
const struct cluster *site_acquire(void);
void site_release(void);

#endif
