/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The nodes that a job names, with -w, -F or SLURM_HOSTFILE. */
#ifndef RESPLAN_CLI_SBATCH_NODE_LIST_H
#define RESPLAN_CLI_SBATCH_NODE_LIST_H

#include "cli/sbatch/settings.h"

/* A well-formed list, or NULL. Reports what is wrong with it, and with --exclude's. */
const char *node_list_read(struct reading *reading, const struct settings *settings);

#endif
