/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the policy and the cluster that a command is about. */
#ifndef RESPLAN_CLI_SITE_SITE_H
#define RESPLAN_CLI_SITE_SITE_H

#include "cli/util/outcome.h"
#include "core/policy.h"
#include "core/request.h"

struct site {
    struct policy *policy;
    /* Safe to print: the policy's file, "the controller's policy" or "the built-in policy". */
    char *source;
    bool built_in;
    const char *controller; /* its cluster's name, if it was asked and answered */
    const char *unanswered; /* why it gave no policy, if it was asked */
    bool question_refused;  /* by another plugin, which may want to see a job's account */
    /* By enum hidable, an enum shown (core/status.h). NULL unless the policy is the answer. */
    const int64_t *shown;
};

/* `path`, else $RESPLAN_POLICY, else resplan.yaml beside slurm.conf, else NULL. */
const char *site_policy_path(const char *path);

/* Loads that file. Without one it takes the controller's policy, else the built-in one. */
bool site_open(struct site *site, const char *path, struct failure *failure);

/* The same for a command that is about a job, whose names go into the question (question.h). */
bool site_open_for(struct site *site, const char *path, const struct request *job,
                   struct failure *failure);

/* The same, but it asks no controller. */
bool site_open_offline(struct site *site, const char *path, struct failure *failure);

/* The cluster called `name`. For NULL: the one that the environment, slurm.conf or the controller
 * names, else the policy's default. NULL with a failure if the policy does not have it. */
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
