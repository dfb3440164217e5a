/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lists of generic resources, as users type them and as each Slurm release sends them:
 *
 *   list  = entry {"," entry}
 *   entry = ["gres:" | "gres/"] name [":" model] [(":" | "=") count [K | M | G | T | P]]
 */
#ifndef RESPLAN_CORE_SYNTAX_GRES_H
#define RESPLAN_CORE_SYNTAX_GRES_H

#include "core/count.h"
#include "core/text.h"

#include <stddef.h>

#define GRES_GPU "gpu"

/* The strings point into the list and do not end in NUL. */
struct gres {
    const char *name;
    size_t name_length;
    const char *model; /* NULL for none */
    size_t model_length;
    int64_t count; /* 1 unless given; UNSET where the entry is malformed */
};

/* Reads one entry and moves *cursor past it. False at the end of the list; a NULL list is empty. */
bool gres_next(const char **cursor, struct gres *entry);

bool gres_is(const struct gres *entry, const char *name);

/* How many of a resource the list asks for, of all models together. Slurm takes the last of several
 * entries for the same model. Malformed entries count for nothing. */
int64_t gres_count(const char *list, const char *name);

#endif
