/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef RESPLAN_CLI_SLURM_RELEASE_H
#define RESPLAN_CLI_SLURM_RELEASE_H

#include "core/releases.h"

/* "24.11.5" as slurm_release() gives it, or UNSET. */
int64_t slurm_read_release(const char *version);

/* The release of this machine's sbatch, as slurm_release() gives it. UNSET if there is none.
 * This starts a process, so ask it last. */
int64_t slurm_installed_release(void);

static inline bool slurm_installed_has(enum quirk quirk)
{
    return release_has(slurm_installed_release(), quirk);
}

#endif
