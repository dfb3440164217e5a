/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The variables that each client takes options from. */
#ifndef RESPLAN_CLI_SBATCH_VARIABLES_H
#define RESPLAN_CLI_SBATCH_VARIABLES_H

#include "cli/sbatch/settings.h"

void variables_read(struct reading *reading, struct settings *settings);

#endif
