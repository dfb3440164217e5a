/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Corrected lines, each tried by reading the script again with it. A script is read alone here,
 * without variables or a command line. */
#ifndef RESPLAN_CLI_SBATCH_MEND_H
#define RESPLAN_CLI_SBATCH_MEND_H

#include "cli/sbatch/client.h"
#include "cli/util/remark.h"

struct reading;
struct script;

/* Gives the remarks that have a correction their `fix`, unless sbatch would refuse that too. */
void mend_suggest(struct reading *reading, const struct script *script);

struct mending {
    const char *before; /* both NULL if the file holds no text; `left` says why */
    const char *after;
    struct remarks mended; /* by the lines of `before` */
    struct remarks left;   /* by the lines of `after` */
    bool invalid;          /* sbatch would still refuse it */
};

/* Reads a script's file, and mends in memory what has one right answer. `own` says where the
 * site's options are found. */
struct mending mend_script(const char *path, const struct own_options *own);

#endif
