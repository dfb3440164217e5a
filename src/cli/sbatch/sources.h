/* SPDX-License-Identifier: GPL-2.0-or-later */
/* All that gives a job options, and how they add up to a request for each component. */
#ifndef RESPLAN_CLI_SBATCH_SOURCES_H
#define RESPLAN_CLI_SBATCH_SOURCES_H

#include "cli/sbatch/command_line.h"
#include "cli/sbatch/words.h"

/* A member for each layer. Start from all zeros, and read the command line first. */
struct sources {
    struct components directives;
    struct settings foreign;
    struct settings variables;
    struct command_line command;
};

struct component {
    struct settings settings;
    struct request request;
};

void sources_read_script(struct reading *reading, struct sources *sources,
                         const struct script *script);

/* At least one, with their faults reported. */
struct component *sources_components(struct reading *reading, const struct sources *sources,
                                     size_t *count);

#endif
