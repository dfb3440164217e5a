/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where Slurm runs with other settings than those that `resplan shares --emit` prints. */
#ifndef RESPLAN_CLI_CMD_SHARES_DRIFT_H
#define RESPLAN_CLI_CMD_SHARES_DRIFT_H

#include "cli/cmd/shares/settings.h"
#include "cli/util/remark.h"

struct conf_drift {
    struct conf_settings wanted;
    bool differs[CONF_SETTING_COUNT];
};

/* What sshare shows of a group. */
struct association {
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
                           const struct association *association);

#endif
