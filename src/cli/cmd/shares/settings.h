/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The settings that `resplan shares --emit` prints, and the warnings where Slurm has drifted from
 * them. docs/shares.md has the reasoning. */
#ifndef RESPLAN_CLI_CMD_SHARES_SETTINGS_H
#define RESPLAN_CLI_CMD_SHARES_SETTINGS_H

#include "cli/util/format.h"
#include "cli/util/remark.h"
#include "core/policy.h"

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

struct conf_drift {
    struct conf_settings wanted;
    bool differs[CONF_SETTING_COUNT];
};

/* What sshare shows of a group. */
struct group_association {
    bool found;
    bool nested;
    int64_t share;       /* UNSET for "parent" */
    int64_t users_apart; /* its own, without fairshare=parent */
    int64_t apart_below; /* accounts below it and their users, likewise */
};

/* Takes any line of `scontrol show config`, and changes it. */
void drift_read_config_line(struct conf_drift *drift, char *line);

/* Both add nothing where Slurm agrees with the policy. */
void drift_warn_of_conf(struct remarks *warnings, const struct conf_drift *drift);
void drift_warn_of_account(struct remarks *warnings, const struct share_group *group,
                           const struct group_association *association);

#endif
