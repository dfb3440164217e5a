/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The options that a site's SPANK plugins add to sbatch, srun and salloc. */
#ifndef RESPLAN_CLI_SBATCH_SITE_OPTIONS_H
#define RESPLAN_CLI_SBATCH_SITE_OPTIONS_H

#include "cli/sbatch/client.h"
#include "cli/sbatch/own_options.h"
#include "core/policy.h"

/* Finding the policy is a higher layer's work, so main() says how. The function takes --policy or
 * NULL, and returns NULL if no policy loads. */
void site_options_find_policy_with(const struct policy *(*find)(const char *path));

/* Adds those that the policy lists; and, where there is a slurm.conf and the preview is live, those
 * that the client's --help shows. Returns whether there are any. */
bool site_options_add(struct client *client, const struct own_options *own);

#endif
