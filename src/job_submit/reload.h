/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The policy in force: resplan.yaml beside slurm.conf, and in it the cluster named by ClusterName.
 * A thread watches the file, so that no hook touches it. docs/operating.md says how it behaves. */
#ifndef RESPLAN_JOB_SUBMIT_RELOAD_H
#define RESPLAN_JOB_SUBMIT_RELOAD_H

#include "core/status.h"

/* Takes a few seconds at most. False, with the reason in the log, if there is no policy to use. */
bool reload_start(void);

/* No hook may be running. reload_start may follow. */
void reload_stop(void);

/* For hooks, which may hold it side by side. The cluster stays valid until it is unlocked. A reload
 * takes the lock only to swap in what it has read. */
const struct cluster *cluster_lock(void);
void cluster_unlock(void);

/* While the cluster is locked: all of the status that depends on neither the asker nor the jobs.
 * Its policy is still policy_public_text(). Returns that cluster. */
const struct cluster *reload_describe(struct plugin_status *status);

#endif
