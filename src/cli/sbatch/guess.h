/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a misspelt option or keyword stands for, and whether that is beyond doubt. */
#ifndef RESPLAN_CLI_SBATCH_GUESS_H
#define RESPLAN_CLI_SBATCH_GUESS_H

#include "cli/sbatch/client.h"

/* The nearest of the names, or NULL. *sure is set if the word is at most one slip of the hand from
 * it and from no other. A word need not end in NUL. */
const char *guess_name(const char *word, size_t length, const char *const *names, size_t count,
                       bool *sure);

/* The same among the client's options, and what other schedulers call them. */
const struct sbatch_option *guess_option(const struct client *client, const char *name,
                                         size_t length, bool *sure);

#endif
