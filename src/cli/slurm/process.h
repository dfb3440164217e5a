/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The one place that starts Slurm's commands. It finds them on PATH, and runs them without a shell
 * and without the variables that change their output. `cluster` is NULL or goes to their -M, and
 * $RESPLAN_TIMEOUT overrides `seconds`. Most output is read through stream.h. */
#ifndef RESPLAN_CLI_SLURM_PROCESS_H
#define RESPLAN_CLI_SLURM_PROCESS_H

#include "cli/util/outcome.h"

#include <sys/types.h>

struct process;

/* False with a failure if $RESPLAN_TIMEOUT is set to anything but a number of seconds. */
bool process_check_timeout(struct failure *failure);

/* The command may be silent for `seconds` at a time. NULL with a failure. */
struct process *process_start(const char *const *argv, const char *cluster, int seconds,
                              struct failure *failure);

/* Reads its standard output. Returns 0 once it has ended well, and -1 with a failure if it ended
 * badly or was silent for too long. Not to be called again after either. */
ssize_t process_read(struct process *process, char *buffer, size_t size, struct failure *failure);

/* Kills it if it still runs. Takes NULL. */
void process_end(struct process *process);

/* For an sbatch that answers by failing: all that it prints on either stream within `seconds`,
 * whatever its exit status. Of the variables that give it options, it sees only those of the
 * account, partition and QOS. NULL with a failure. */
char *process_collect(const char *const *argv, const char *cluster, int seconds,
                      struct failure *failure);

#endif
