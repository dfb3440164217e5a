/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Requests that the sbatch of 22.05 sends and later ones refuse. resplan does not know which
 * release a site runs, so it plans them and warns. */
#ifndef RESPLAN_CLI_SBATCH_RELEASES_H
#define RESPLAN_CLI_SBATCH_RELEASES_H

#include "cli/sbatch/settings.h"

void releases_warn(struct reading *reading, const struct settings *settings,
                   const struct request *request);

#endif
