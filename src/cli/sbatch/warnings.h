/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Warnings about a request that sbatch accepts. */
#ifndef RESPLAN_CLI_SBATCH_WARNINGS_H
#define RESPLAN_CLI_SBATCH_WARNINGS_H

#include "cli/sbatch/settings.h"

void warnings_report(struct reading *reading, const struct settings *settings,
                     const struct request *request);

#endif
