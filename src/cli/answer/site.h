/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the policy and the cluster that a command is about. */
#ifndef RESPLAN_CLI_ANSWER_SITE_H
#define RESPLAN_CLI_ANSWER_SITE_H

#include "cli/util/outcome.h"
#include "core/policy.h"

struct site {
    struct policy *policy;
    char *source; /* the policy's file, safe to print, or "the built-in policy" */
    bool built_in;
};

/* Loads `path`, else $RESPLAN_POLICY, else resplan.yaml beside slurm.conf, else the built-in
 * policy. */
bool site_open(struct site *site, const char *path, struct failure *failure);

/* The cluster called `name`. For NULL: the one that the environment or slurm.conf names, else the
 * policy's default. NULL with a failure if the policy does not have it. */
const struct cluster *site_cluster(const struct site *site, const char *name,
                                   struct failure *failure);

struct cluster_list {
    const struct cluster **clusters;
    size_t count;
};

/* As site_cluster(), but `names` may also be "all" or a comma list. Finds at least one. */
bool site_clusters(const struct site *site, const char *names, struct cluster_list *list,
                   struct failure *failure);

/* Every command owns up to the built-in policy with one of these. The first adds "policy" to the
 * object and a note to its "notes"; the second writes to standard error, after the answer. */
void site_add_to_json(const struct site *site, json_t *object);
void site_print_fallback(const struct site *site);

#endif
