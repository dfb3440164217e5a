/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The little that the CLI needs from slurm.conf, read without libslurm. */
#ifndef RESPLAN_CLI_SLURM_CONF_H
#define RESPLAN_CLI_SLURM_CONF_H

/* $SLURM_CONF, else the first of the usual places that exists, else NULL. */
const char *slurm_conf_path(void);

/* The path of `name` in the folder of `file`, or `name` if it is absolute. The caller frees it. */
char *path_beside(const char *file, const char *name);

/* The last value of a key, following Include lines, for the caller to free. NULL if the key is not
 * set or the file cannot be read. */
char *slurm_conf_value(const char *path, const char *key);

#endif
