/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which option a word names for one client. Each client has the options that their traits do not
 * rule out, and those that a site's plugins add. */
#include "cli/sbatch/options.h"
#include "cli/util/memory.h"
#include "core/count.h"

#include <string.h>

static const struct {
    const char *name;
    unsigned lacks;
} kinds[] = {
    [CLIENT_SBATCH] = {"sbatch", NOT_IN_SBATCH},
    [CLIENT_SRUN] = {"srun", NOT_IN_SRUN},
    [CLIENT_SALLOC] = {"salloc", NOT_IN_SALLOC},
};

const char *client_name(const struct client *client)
{
    return kinds[client->kind].name;
}

bool client_find(const char *word, enum client_kind *kind)
{
    for (size_t i = 0; i < ARRAY_LENGTH(kinds); i++)
        if (strcmp(word, kinds[i].name) == 0) {
            *kind = (enum client_kind)i;
            return true;
        }
    return false;
}

void client_add_option(struct client *client, const char *name, enum option_arity arity)
{
    if (client_by_name(client, name, strlen(name)))
        return;
    client->added = array_grow(client->added, client->added_count, sizeof(*client->added));
    client->added[client->added_count++] = (struct sbatch_option){.name = name, .arity = arity};
}

const struct sbatch_option *client_next_option(const struct client *client, size_t *cursor)
{
    if (*cursor < client->added_count)
        return &client->added[(*cursor)++];
    for (const struct sbatch_option *option; (option = option_at(*cursor - client->added_count));) {
        (*cursor)++;
        if (!(option->traits & kinds[client->kind].lacks))
            return option;
    }
    return NULL;
}

const struct sbatch_option *client_by_letter(const struct client *client, char letter)
{
    const struct sbatch_option *option;
    for (size_t at = 0; letter && (option = client_next_option(client, &at));)
        if (option->letter == letter)
            return option;
    return NULL;
}

const struct sbatch_option *client_by_name(const struct client *client, const char *name,
                                           size_t length)
{
    const struct sbatch_option *option;
    for (size_t at = 0; (option = client_next_option(client, &at));)
        if (option->name[0] == name[0] && strncmp(option->name, name, length) == 0 &&
            !option->name[length])
            return option;
    return NULL;
}

static const struct sbatch_option *only_match(const struct client *client, const char *prefix,
                                              size_t length, unsigned absent)
{
    const struct sbatch_option *match = NULL;
    const struct sbatch_option *option;
    for (size_t at = 0; (option = client_next_option(client, &at));) {
        if ((option->traits & absent) || strncmp(option->name, prefix, length) != 0)
            continue;
        if (match)
            return NULL;
        match = option;
    }
    return match;
}

const struct sbatch_option *client_by_prefix(const struct client *client, const char *prefix,
                                             size_t length, bool *everywhere)
{
    static const unsigned releases[] = {NOT_IN_26_11, NOT_IN_26_05, NOT_IN_24_11, NOT_IN_22_05};
    const struct sbatch_option *found = client_by_name(client, prefix, length);
    *everywhere = true;
    if (found)
        return found;
    for (size_t i = 0; i < ARRAY_LENGTH(releases); i++) {
        const struct sbatch_option *match = only_match(client, prefix, length, releases[i]);
        found = found ? found : match;
        *everywhere &= match && match == found;
    }
    return found;
}

const struct sbatch_option *option_by_letter(char letter)
{
    return client_by_letter(&(struct client){0}, letter);
}

const struct sbatch_option *option_by_prefix(const char *prefix, size_t length, bool *everywhere)
{
    return client_by_prefix(&(struct client){0}, prefix, length, everywhere);
}
