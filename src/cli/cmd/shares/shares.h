/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The settings that `resplan shares --emit` prints (settings.c), and what each group uses of the
 * running cluster (use.c). docs/shares.md has the reasoning. */
#ifndef RESPLAN_CLI_CMD_SHARES_SHARES_H
#define RESPLAN_CLI_CMD_SHARES_SHARES_H

#include "cli/slurm/stream.h"
#include "cli/util/remark.h"
#include "core/policy.h"
#include "core/policy/bounds.h"

struct conf_setting {
    const char *key;
    const char *value;   /* as `scontrol show config` prints it, but for case and order */
    const char *comment; /* for the lines from here on, or NULL */
};

#define CONF_SETTING_COUNT 12

struct conf_settings {
    struct conf_setting items[CONF_SETTING_COUNT];
};

struct conf_settings shares_conf_settings(const struct shares *shares);

/* The cluster has shares. The lines for sacctmgr hold no comment or empty line, since either makes
 * it exit with 1. */
struct string_list shares_conf_lines(const struct cluster *cluster);
struct string_list shares_sacctmgr_lines(const struct cluster *cluster);

struct group_use {
    int64_t entitled_cpus; /* of all groups, these add up to the cluster's */
    int64_t used_cpus;
    int64_t running_jobs;
    int64_t waiting_jobs; /* an array's tasks count one each */
    int64_t waiting_by_level[POLICY_LEVELS_MAX];
    int64_t ready_cpus; /* asked for by waiting jobs that are not held, deferred or at a limit */
    int64_t past_use;   /* Slurm's decayed CPU-seconds */
};

struct cluster_use {
    int64_t cpus;             /* allocated or idle: not those that are down or drained */
    struct group_use *groups; /* in the policy's order */
    struct group_use others;  /* jobs of accounts outside the groups */
    struct remarks warnings;  /* where Slurm's settings are not the emitted ones */
};

/* Asks scontrol, sinfo, sshare and squeue, or reads their outputs in that order from one file. */
bool cluster_use_read(struct cluster_use *use, const struct shares *shares,
                      const struct slurm_source *source, struct failure *failure);

/* CPUs in use beyond the entitlement. */
int64_t group_borrowed_cpus(const struct group_use *group);

/* CPUs short of the entitlement, as far as the group's jobs are ready to use them. */
int64_t group_owed_cpus(const struct group_use *group);

#endif
