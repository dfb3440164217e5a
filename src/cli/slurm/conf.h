/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The little that the CLI needs from slurm.conf, read without libslurm. */
#ifndef RESPLAN_CLI_SLURM_CONF_H
#define RESPLAN_CLI_SLURM_CONF_H

#include <stdbool.h>

/* $SLURM_CONF, else the first of the usual places that exists, else NULL. */
const char *slurm_conf_path(void);

/* Whether this host has a slurm.conf or names a configless server. Without either, Slurm's commands
 * would look for a controller in DNS. */
bool slurm_is_configured(void);

/* The path of `name` in the folder of `file`, or `name` if it is absolute. */
char *path_beside(const char *file, const char *name);

/* The last value of a key, following Include lines. NULL if it is not set or cannot be read. */
char *slurm_conf_value(const char *key);

/* Whether it is the ClusterName of this host's slurm.conf. */
bool slurm_is_local(const char *cluster);

#endif
