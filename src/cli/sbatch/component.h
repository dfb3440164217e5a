/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns the settings in force for one component into the request that sbatch would send. */
#ifndef RESPLAN_CLI_SBATCH_COMPONENT_H
#define RESPLAN_CLI_SBATCH_COMPONENT_H

#include "cli/sbatch/settings.h"

/* Takes settings whose conflicts are resolved, and reports the faults that it meets. */
struct request component_request(struct reading *reading, const struct settings *settings);

#endif
