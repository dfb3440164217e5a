/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Options that exclude each other. */
#ifndef RESPLAN_CLI_SBATCH_CONFLICTS_H
#define RESPLAN_CLI_SBATCH_CONFLICTS_H

#include "cli/sbatch/settings.h"

/* Reports the pairs that sbatch refuses, and drops the settings that it lets another displace. */
void conflicts_resolve(struct reading *reading, struct settings *settings);

/* Reports two settings that may not stand together, at the later one. */
void conflict_report(struct reading *reading, const struct setting *a, const struct setting *b);

#endif
