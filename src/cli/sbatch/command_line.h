/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the command line: resplan's own options, the client's, and the script's name. */
#ifndef RESPLAN_CLI_SBATCH_COMMAND_LINE_H
#define RESPLAN_CLI_SBATCH_COMMAND_LINE_H

#include "cli/sbatch/own_options.h"
#include "cli/sbatch/settings.h"
#include "core/request.h"

struct command_line {
    struct own_options own;
    struct span span;
    struct components components; /* at least one */
    const char *script_path;      /* or NULL */
    const char *wrap;             /* or NULL */
    enum launch launch;
    bool has_options; /* of sbatch's */
};

void command_line_read(struct reading *reading, int argc, char **argv,
                       struct command_line *command);

/* For shell completion: every option that it takes, resplan's own included, without dashes. */
struct string_list command_line_options(const struct client *client);

#endif
