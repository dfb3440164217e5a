/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A site is the policy that a command works by. It is the first of: the file that the user names,
 * resplan.yaml beside slurm.conf, the one that the controller's plugin hands out, and the built-in
 * one. Only the last may not be the cluster's, so every command says when it was used. */
#include "cli/site/site.h"

#include "cli/print/remark_output.h"
#include "cli/slurm/process.h"
#include "cli/slurm/question.h"
#include "cli/util/json.h"
#include "cli/util/memory.h"
#include "cli/util/output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#define CONTROLLER_SECONDS 2
#define POLICY_FILE_NAME "resplan.yaml"
#define FALLBACK_TEXT                                                                              \
    "Using the built-in policy: there is no " POLICY_FILE_NAME " beside slurm.conf. "              \
    "Name your site's with --policy or RESPLAN_POLICY."

static const unsigned char shipped_policy[] = {
#include "shipped_policy.inc"
};

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* NULL only where there surely is none: a policy that cannot be read must not pass for absent. */
static char *policy_beside_slurm_conf(void)
{
    const char *conf = slurm_conf_path();
    if (!conf)
        return NULL;
    char *path = path_beside(conf, POLICY_FILE_NAME);
    struct stat status;
    return lstat(path, &status) == 0 || (errno != ENOENT && errno != ENOTDIR) ? path : NULL;
}

static void destroy_policy(void *policy)
{
    policy_destroy(policy);
}

const char *site_policy_path(const char *path)
{
    if (!path)
        path = variable("RESPLAN_POLICY");
    return path ? path : policy_beside_slurm_conf();
}

bool site_open_offline(struct site *site, const char *path, struct failure *failure)
{
    /* Some commands go on without Slurm's answer, and would hide this mistake. */
    if (!process_check_timeout(failure))
        return false;
    bool named = path || variable("RESPLAN_POLICY");
    path = site_policy_path(path);
    *site = (struct site){.source = string_safe(path ? path : "the built-in policy"),
                          .built_in = !path};
    struct policy_error error;
    if (named)
        site->policy = policy_load_stream(path, &error);
    else if (path) /* as the plugin reads it */
        site->policy = policy_load(path, &error);
    else
        site->policy = policy_parse((const char *)shipped_policy, sizeof(shipped_policy),
                                    site->source, &error);
    if (!site->policy)
        return fail(failure, OUTCOME_ERROR, "bad_policy", "%s", error.message);
    keep(site->policy, destroy_policy);
    return true;
}

static bool was_refused(const struct failure *failure)
{
    return strcmp(failure->remark.code, "question_refused") == 0;
}

/* Another plugin may refuse the job's own names, and yet take a question that has none. */
static bool ask_controller(const struct request *job, struct plugin_status *status,
                           struct failure *failure)
{
    struct failure again;
    bool has_names = job && (job->account || job->partition || job->qos || job->reservation);
    return question_ask(NULL, job, CONTROLLER_SECONDS, status, failure) ||
           (has_names && was_refused(failure) &&
            question_ask(NULL, NULL, CONTROLLER_SECONDS, status, &again));
}

bool site_open(struct site *site, const char *path, struct failure *failure)
{
    return site_open_for(site, path, NULL, failure);
}

bool site_open_for(struct site *site, const char *path, const struct request *job,
                   struct failure *failure)
{
    if (site_policy_path(path) || !slurm_is_configured())
        return site_open_offline(site, path, failure);
    struct plugin_status status;
    struct failure silence;
    bool answered = ask_controller(job, &status, &silence);
    struct policy *policy = answered ? question_policy(&status, &silence) : NULL;
    if (policy)
        *site = (struct site){.policy = policy, .source = CONTROLLERS_POLICY};
    else if (site_open_offline(site, NULL, failure))
        site->unanswered = string_printf("The controller gave no policy. %s", silence.remark.text);
    else
        return false;
    if (policy)
        site->shown = memcpy(allocate(1, sizeof(status.shown)), status.shown, sizeof(status.shown));
    site->controller = answered ? status.cluster : NULL;
    site->question_refused = !answered && was_refused(&silence);
    return true;
}

/* `origin` says where the name came from, for the message. */
static const struct cluster *find_cluster(const struct site *site, const char *name,
                                          const char *origin, struct failure *failure)
{
    const struct cluster *cluster = policy_find_cluster(site->policy, name);
    if (cluster)
        return cluster;
    struct string known = {0};
    for (size_t i = 0; i < site->policy->cluster_count; i++)
        string_join(&known, ", ", "%s", site->policy->clusters[i].name);
    fail(failure, OUTCOME_ERROR, "unknown_cluster",
         "The cluster '%.200s' (from %s) is not in %s, which has %.511s%s. Pick one of those with "
         "-M, or name another policy with --policy.%s%s%s",
         name, origin, site->source, string_end(&known), known.length > 511 ? "..." : "",
         site->built_in ? " An admin writes one with `resplan init FILE`." : "",
         site->unanswered ? " " : "", site->unanswered ? site->unanswered : "");
    return NULL;
}

const struct cluster *site_cluster(const struct site *site, const char *name,
                                   struct failure *failure)
{
    static const char *const variables[] = {"SLURM_CLUSTERS", "SLURM_CLUSTER_NAME"};
    if (name)
        return find_cluster(site, name, "-M", failure);
    for (size_t i = 0; i < ARRAY_LENGTH(variables); i++) {
        name = variable(variables[i]);
        if (name)
            return find_cluster(site, name, variables[i], failure);
    }
    name = slurm_conf_value("ClusterName");
    if (name)
        return find_cluster(site, name, slurm_conf_path(), failure);
    return site->controller ? find_cluster(site, site->controller, "the controller", failure)
                            : site->policy->default_cluster;
}

static bool list_add(struct cluster_list *list, const struct cluster *cluster)
{
    if (!cluster)
        return false;
    for (size_t i = 0; i < list->count; i++) {
        if (list->clusters[i] == cluster)
            return true;
    }
    list->clusters = array_grow(list->clusters, list->count, sizeof(const struct cluster *));
    list->clusters[list->count++] = cluster;
    return true;
}

bool site_clusters(const struct site *site, const char *names, struct cluster_list *list,
                   struct failure *failure)
{
    *list = (struct cluster_list){0};
    char *copy = string_printf("%s", names ? names : "");
    char *rest;
    bool found = true;
    for (char *name = strtok_r(copy, ",", &rest); name && found;
         name = strtok_r(NULL, ",", &rest)) {
        if (strcasecmp(name, "all") != 0) {
            found = list_add(list, site_cluster(site, name, failure));
            continue;
        }
        for (size_t i = 0; i < site->policy->cluster_count; i++)
            list_add(list, &site->policy->clusters[i]);
    }
    return found && (list->count > 0 || list_add(list, site_cluster(site, NULL, failure)));
}

void site_add_to_json(const struct site *site, json_t *object)
{
    put(object, "policy", string_json(site->built_in ? NULL : site->source));
    struct remarks remarks = {0};
    if (site->built_in)
        remarks_add(&remarks, LEVEL_ADVICE, "built_in_policy", FALLBACK_TEXT);
    if (site->unanswered)
        remarks_add(&remarks, LEVEL_WARNING, "no_controller_policy", "%s", site->unanswered);
    remarks_add_to_json(&remarks, UNSET, object);
}

void site_print_fallback(const struct site *site)
{
    if (site->built_in)
        print_paragraph(stderr, site->unanswered ? STYLE_WARNING : STYLE_FAINT, FALLBACK_TEXT);
    if (site->unanswered)
        print_paragraph(stderr, STYLE_WARNING, "%s", site->unanswered);
}
