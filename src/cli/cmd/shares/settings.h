/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What Slurm must be told so that it keeps a policy's shares. docs/shares.md has the reasoning. */
#ifndef RESPLAN_CLI_CMD_SHARES_SETTINGS_H
#define RESPLAN_CLI_CMD_SHARES_SETTINGS_H

#include "core/policy.h"

#include <jansson.h>

struct conf_setting {
    const char *key;
    char value[64];      /* as `scontrol show config` prints it, but for case and order */
    const char *comment; /* for the lines from here on, or NULL */
};

#define CONF_SETTING_COUNT 12

struct conf_settings {
    struct conf_setting items[CONF_SETTING_COUNT];
};

struct conf_settings shares_conf_settings(const struct shares *shares);

/* Both return a new array of lines. The cluster has shares. Those for sacctmgr hold no comment or
 * empty line, since either makes it exit with 1. */
json_t *shares_conf_lines(const struct cluster *cluster);
json_t *shares_sacctmgr_lines(const struct cluster *cluster);

#endif
