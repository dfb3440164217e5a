/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The size of a job array. */
#ifndef RESPLAN_CLI_SBATCH_ARRAY_H
#define RESPLAN_CLI_SBATCH_ARRAY_H

#include "cli/sbatch/settings.h"

/* How many different indices --array names. UNSET for a NULL setting, and for a list that Slurm
 * would refuse. That is only a warning, since sbatch itself sends any list on. */
int64_t array_size(struct reading *reading, const struct setting *array);

#endif
