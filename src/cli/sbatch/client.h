/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The command whose options are read, and which of them a word names. */
#ifndef RESPLAN_CLI_SBATCH_CLIENT_H
#define RESPLAN_CLI_SBATCH_CLIENT_H

#include "cli/sbatch/client_kind.h"
#include "cli/sbatch/options.h"

/* All zeros is sbatch as Slurm ships it. */
struct client {
    enum client_kind kind;
    struct sbatch_option *added; /* by the site's plugins */
    size_t added_count;
};

const char *client_name(const struct client *client);

/* Whether the word is a client's name. */
bool client_find(const char *word, enum client_kind *kind);

/* The name is borrowed. */
void client_add_option(struct client *client, const char *name, enum option_arity arity);

/* Steps through the client's options, from a *cursor of 0. NULL past the last. */
const struct sbatch_option *client_next_option(const struct client *client, size_t *cursor);

/* These return NULL where the client has no such option. A name need not end in NUL. */
const struct sbatch_option *client_by_letter(const struct client *client, char letter);
const struct sbatch_option *client_by_name(const struct client *client, const char *name,
                                           size_t length);

/* The option that a full name or an abbreviation means in at least one release. *everywhere is
 * false for an abbreviation that another release finds ambiguous. */
const struct sbatch_option *client_by_prefix(const struct client *client, const char *prefix,
                                             size_t length, bool *everywhere);

/* The same two, of sbatch as Slurm ships it. */
const struct sbatch_option *option_by_letter(char letter);
const struct sbatch_option *option_by_prefix(const char *prefix, size_t length, bool *everywhere);

#endif
