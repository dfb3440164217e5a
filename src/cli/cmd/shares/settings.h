/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What Slurm must be told so that it keeps a policy's shares. docs/shares.md has the reasoning. */
#ifndef RESPLAN_CLI_CMD_SHARES_SETTINGS_H
#define RESPLAN_CLI_CMD_SHARES_SETTINGS_H

#include "cli/util/format.h"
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

#endif
