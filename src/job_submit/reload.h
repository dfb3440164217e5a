/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The policy in force: resplan.yaml beside slurm.conf, and in it the cluster named by ClusterName.
 * A thread watches the file, so that no hook touches it. job_submit_resplan(8) has the rules. */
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

/* policy_file.c: one reading of a policy file. All zero for none. */
struct policy_file {
    char *bytes;
    size_t length;
    struct policy *policy;
    const struct cluster *cluster; /* this controller's */
    char hash[POLICY_HASH_SIZE];
    char *public_text; /* may be NULL */
};

/* None, with *error, if the file cannot be read, is no policy, or is one without this cluster. */
struct policy_file policy_file_load(const char *path, const char *cluster_name,
                                    struct policy_error *error);

/* Makes `path` a copy of the bytes. A reader sees the old file or the new one, even after a power
 * cut. False with errno. */
bool policy_file_save(const struct policy_file *file, const char *path);

/* Leaves none. */
void policy_file_clear(struct policy_file *file);

#endif
