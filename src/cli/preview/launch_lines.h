/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef RESPLAN_CLI_PREVIEW_LAUNCH_LINES_H
#define RESPLAN_CLI_PREVIEW_LAUNCH_LINES_H

#include "cli/sbatch/submission.h"

/* Warns at each line of the script that would do worse in the planned job than in the job as typed,
 * or that is too large for it. Does nothing without a script, or for a heterogeneous job. */
void launch_lines_warn(const struct submission *submission, const struct request *typed,
                       const struct plan *plan, struct remarks *remarks);

/* Whether a script was read and shows no srun, mpirun or mpiexec. */
bool launch_lines_are_absent(const struct submission *submission);

#endif
