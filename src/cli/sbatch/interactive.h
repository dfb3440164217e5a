/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What srun and salloc do to a request that sbatch does not. */
#ifndef RESPLAN_CLI_SBATCH_INTERACTIVE_H
#define RESPLAN_CLI_SBATCH_INTERACTIVE_H

#include "cli/sbatch/settings.h"

/* Whether it asks for no job, since it starts a step in one that exists. */
bool srun_is_step(const struct settings *settings);

/* Both leave sbatch's request alone. The first comes before the nodes are lowered to the tasks,
 * and also reports what these two alone refuse; the second comes after. */
void interactive_count_nodes(struct reading *reading, const struct settings *settings,
                             struct request *request);
void interactive_count_tasks(struct reading *reading, const struct settings *settings,
                             struct request *request);

#endif
