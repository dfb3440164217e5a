/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The request for one component. A job is one component, unless it is heterogeneous. */
#ifndef RESPLAN_CLI_SBATCH_COMPONENT_H
#define RESPLAN_CLI_SBATCH_COMPONENT_H

#include "cli/sbatch/reading.h"

/* The request that the client would send. It takes settings whose conflicts are resolved, and
 * reports the faults that it meets. */
struct request component_request(struct reading *reading, const struct settings *settings);

/* Whether an srun asks for no job, since it starts a step in one that exists. */
bool srun_is_step(const struct settings *settings);

#endif
