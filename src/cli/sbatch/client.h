/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's commands that ask for a job, and the options that each takes beside Slurm's own. */
#ifndef RESPLAN_CLI_SBATCH_CLIENT_H
#define RESPLAN_CLI_SBATCH_CLIENT_H

#include "cli/util/format.h"
#include "core/policy.h"

enum client_kind {
    CLIENT_SBATCH,
    CLIENT_SRUN,
    CLIENT_SALLOC,
};

/* resplan's own options, which may stand anywhere before the script. */
struct own_options {
    const char *policy;
    bool json;
    bool help;
    bool version;
    bool strict;
    bool directives;
    bool offline;
    bool live;
};

/* Whether the word is a client's name. */
bool client_find(const char *word, enum client_kind *kind);

/* For shell completion: every option that it takes, resplan's own included, without dashes. */
struct string_list client_option_names(enum client_kind kind);

/* A policy may list the options that a site's plugins add. Finding the policy is a higher layer's
 * work, so main() says how. The function takes --policy or
 * NULL, and returns NULL if no policy loads. */
void site_options_find_policy_with(const struct policy *(*find)(const char *path));

/* Whether the path leads to a file that looks like a job script. */
bool script_is_at(const char *path);

#endif
