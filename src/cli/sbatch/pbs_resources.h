/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Translates the list of "#PBS -l" into sbatch's options. */
#ifndef RESPLAN_CLI_SBATCH_PBS_RESOURCES_H
#define RESPLAN_CLI_SBATCH_PBS_RESOURCES_H

#include "cli/sbatch/settings.h"

struct translation {
    struct reading *reading;
    const struct settings *below; /* of the #SBATCH lines */
    struct settings *settings;
    struct span span; /* of the option that is being translated */
};

/* Sets one of sbatch's options, given by its long name. value is NULL for none. */
void translation_put(struct translation *translation, const char *name, const char *value);

void pbs_resources_translate(struct translation *translation, const char *list);

#endif
