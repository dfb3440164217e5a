/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan sbatch, srun and salloc: a preview of that command's own line. */
#ifndef RESPLAN_CLI_CMD_CLIENTS_H
#define RESPLAN_CLI_CMD_CLIENTS_H

#include "cli/cmd/command.h"

/* They have no `run`: main() calls the function below, and then the preview. */
extern const struct command sbatch_command;
extern const struct command srun_command;
extern const struct command salloc_command;

/* Has the line read as the call's command reads it, and answers what needs no plan: --help, a
 * refusal by srun or salloc, and a step. Returns whether it did. */
bool client_answer_unplanned(struct call *call);

#endif
