/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads a script's #SBATCH lines, and warns of the lines that only look like them. */
#ifndef RESPLAN_CLI_SBATCH_DIRECTIVES_H
#define RESPLAN_CLI_SBATCH_DIRECTIVES_H

#include "cli/sbatch/settings.h"
#include "cli/sbatch/words.h"

/* Adds at least one component. */
void directives_read(struct reading *reading, const struct script *script,
                     struct components *components);

#endif
