/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef RESPLAN_CLI_SLURM_RELEASE_H
#define RESPLAN_CLI_SLURM_RELEASE_H

#include <stdint.h>

/* The release of this machine's sbatch, as slurm_release() gives it. UNSET if there is none. */
int64_t slurm_installed_release(void);

#endif
