/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's commands that ask for a job. */
#ifndef RESPLAN_CLI_SBATCH_CLIENT_KIND_H
#define RESPLAN_CLI_SBATCH_CLIENT_KIND_H

enum client_kind {
    CLIENT_SBATCH,
    CLIENT_SRUN,
    CLIENT_SALLOC,
};

#endif
