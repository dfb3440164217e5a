/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the command line: resplan's own options, sbatch's, and the script's name. */
#ifndef RESPLAN_CLI_SBATCH_COMMAND_LINE_H
#define RESPLAN_CLI_SBATCH_COMMAND_LINE_H

#include "cli/sbatch/settings.h"

struct command_line {
    struct span span;
    struct components components; /* at least one */
    const char *script_path;      /* or NULL */
    const char *wrap;             /* or NULL */
    bool has_options;             /* of sbatch's */
};

/* Also fills the submission's own options. */
void command_line_read(struct reading *reading, int argc, char **argv,
                       struct command_line *command);

#endif
