/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Values that sbatch accepts and that are probably not meant, whatever the cluster. */
#ifndef RESPLAN_CLI_SBATCH_MEMORY_MISTAKES_H
#define RESPLAN_CLI_SBATCH_MEMORY_MISTAKES_H

#include "cli/sbatch/settings.h"

void memory_mistakes_report(struct reading *reading, const struct settings *settings);

#endif
