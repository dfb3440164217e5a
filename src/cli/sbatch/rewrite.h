/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Changes the options of a script's #SBATCH lines, and leaves every other byte as it was. The
 * script is read alone, without variables or a command line. */
#ifndef RESPLAN_CLI_SBATCH_REWRITE_H
#define RESPLAN_CLI_SBATCH_REWRITE_H

#include "cli/sbatch/reading.h"
#include "core/request.h"

/* A version of a script, and what it asks for. */
struct draft {
    const char *name;
    const char *text; /* NULL if the file holds no text */
    struct client client;
    struct remarks remarks;
    bool invalid; /* sbatch would refuse it, and the rest means nothing */
    size_t component_count;
    struct request request;   /* of the first component */
    struct settings settings; /* of that component's #SBATCH lines */
};

/* `own` says where the site's options are found. */
const struct draft *draft_load(const char *path, const struct own_options *own);

/* With an option such as "--mem=4G". It takes the place of the same option, or else of one that
 * excludes it; failing both it gets a line below the last directive. */
const struct draft *draft_with(const struct draft *draft, const char *word);

const struct draft *draft_without(const struct draft *draft, enum option_key key);

#endif
