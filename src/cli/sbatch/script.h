/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds and loads the script, and checks it as a whole. */
#ifndef RESPLAN_CLI_SBATCH_SCRIPT_H
#define RESPLAN_CLI_SBATCH_SCRIPT_H

#include "cli/sbatch/command_line.h"
#include "cli/sbatch/words.h"

#define SCRIPT_MAX_MIB 16 /* docs/scripts.md gives the reason */

/* These report what sbatch would refuse, and return whether there is text to read directives from.
 * The first takes the script from --wrap, the named file or standard input. A file that the reading
 * has loaded is not read again. */
bool script_load(struct reading *reading, const struct command_line *command,
                 struct script *script);
bool script_load_file(struct reading *reading, const char *path, struct script *script);
bool script_accept(struct reading *reading, const char *name, const char *bytes, size_t length,
                   struct script *script);

/* Whether the path leads to a file that looks like a job script. */
bool script_is_at(const char *path);

/* The text of a file that an option names. NULL, with errno set, if it cannot be read or is past
 * the limit of a script. Only the command line may name a pipe or a device. */
char *script_read_named_file(const char *path, struct span span);

#endif
