/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One of Slurm's commands while it runs. Subcommands read it through stream.h. */
#ifndef RESPLAN_CLI_SLURM_PROCESS_H
#define RESPLAN_CLI_SLURM_PROCESS_H

#include "cli/util/outcome.h"

#include <sys/types.h>

struct process;

/* Runs argv[0], found on PATH, without a shell and without the variables that change its output.
 * `cluster` is NULL or goes to its -M. It may be silent for `seconds` at a time. */
struct process *process_start(const char *const *argv, const char *cluster, int seconds,
                              struct failure *failure);

/* Reads its standard output. Returns 0 once it has ended well, and -1 with a failure if it ended
 * badly or was silent for too long. Not to be called again after either. */
ssize_t process_read(struct process *process, char *buffer, size_t size, struct failure *failure);

/* Kills it if it still runs. Takes NULL. */
void process_end(struct process *process);

#endif
