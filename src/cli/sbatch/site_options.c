/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/sbatch/site_options.h"

#include "cli/slurm/conf.h"
#include "cli/slurm/stream.h"

#include <string.h>
#include <unistd.h>

#define HEADING "Options provided by plugins:"
#define OPTION_START "      --" /* the lines of a description are indented further */
#define HELP_SECONDS 2

static const struct policy *(*find_policy)(const char *path);

void site_options_find_policy_with(const struct policy *(*find)(const char *path))
{
    find_policy = find;
}

static void add_from_policy(struct client *client, const struct policy *policy)
{
    static const enum option_arity arities[] = {[TAKES_NO_VALUE] = ARITY_NONE,
                                                [TAKES_VALUE] = ARITY_REQUIRED,
                                                [TAKES_OPTIONAL_VALUE] = ARITY_OPTIONAL};
    for (size_t i = 0; i < policy->site_option_count; i++)
        client_add_option(client, policy->site_options[i].name,
                          arities[policy->site_options[i].takes]);
}

/* A failure only leaves the options unknown. */
static void add_from_help(struct client *client)
{
    /* Without a slurm.conf, even --help looks for a controller in DNS. */
    const char *conf = slurm_conf_path();
    if (!conf || access(conf, R_OK) != 0)
        return;
    const char *const argv[] = {client_name(client), "--help", NULL};
    struct failure failure;
    struct slurm_stream *stream =
        slurm_open(&(struct slurm_source){.seconds = HELP_SECONDS}, argv, &failure);
    if (!stream)
        return;
    bool of_plugins = false;
    for (const char *line; (line = slurm_line(stream));) {
        if (*line && *line != ' ') {
            of_plugins = strcmp(line, HEADING) == 0;
        } else if (of_plugins && strncmp(line, OPTION_START, strlen(OPTION_START)) == 0) {
            const char *name = line + strlen(OPTION_START);
            size_t length = strcspn(name, "= ");
            client_add_option(client, string_safe(string_copy(name, length)),
                              name[length] == '=' ? ARITY_UNKNOWN : ARITY_NONE);
        }
    }
    slurm_close(stream, &failure);
}

bool site_options_add(struct client *client, const struct own_options *own)
{
    const struct policy *policy = find_policy ? find_policy(own->policy) : NULL;
    if (policy)
        add_from_policy(client, policy);
    if (own->live || !(own->offline || own->json || own->directives))
        add_from_help(client);
    return client->added_count > 0;
}
