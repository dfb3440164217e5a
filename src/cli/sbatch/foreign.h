/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The #PBS and #BSUB lines that sbatch translates. */
#ifndef RESPLAN_CLI_SBATCH_FOREIGN_H
#define RESPLAN_CLI_SBATCH_FOREIGN_H

#include "cli/sbatch/settings.h"
#include "cli/sbatch/words.h"

/* Fills *settings. Some of the lines add to what the #SBATCH lines, `below`, have set. */
void foreign_read(struct reading *reading, const struct script *script,
                  const struct settings *below, struct settings *settings);

#endif
