/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/limits/conditions.h"

#include "cli/limits/trial.h"
#include "cli/util/list.h"
#include "cli/util/memory.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"
#define ENDED_STATES                                                                               \
    "COMPLETED,FAILED,CANCELLED,TIMEOUT,OUT_OF_MEMORY,NODE_FAIL,PREEMPTED,BOOT_FAIL,DEADLINE"

static const char *const unchecked_options[] = {
    "batch",
    "bb",
    "bbf",
    "begin",
    "cluster-constraint",
    "contiguous",
    "core-spec",
    "deadline",
    "cores-per-socket",
    "extra",
    "extra-node-info",
    "gid",
    "gpus-per-socket",
    "gres-flags",
    "mcs-label",
    "network",
    "ntasks-per-socket",
    "priority",
    "reboot",
    "resources",
    "segment",
    "sockets-per-node",
    "thread-spec",
    "tmp",
    "wckey",
};

static const char *value_of(const struct submission *submission, size_t component, const char *name)
{
    const char *value = submission_find_option(submission, component, name).value;
    return value && *value ? string_safe(value) : NULL;
}

struct conditions conditions_of(const struct submission *submission, size_t component)
{
    const struct request *request = &submission->components[component];
    struct conditions conditions = {
        .dependency = value_of(submission, component, "dependency"),
        .licenses = value_of(submission, component, "licenses"),
        .array_size = request->array_size,
        .highest_index = submission->highest_index,
        .held = submission_find_option(submission, component, "hold").source != NULL};
    for (size_t i = 0; i < ARRAY_LENGTH(unchecked_options); i++) {
        if (submission_find_option(submission, component, unchecked_options[i]).source)
            string_list_add(&conditions.unchecked, "%s", unchecked_options[i]);
    }
    /* Only an operator may lower it. */
    const char *nice = value_of(submission, component, "nice");
    if (nice && *nice == '-')
        string_list_add(&conditions.unchecked, "nice");
    if (request->threads_per_core > 1)
        string_list_add(&conditions.unchecked, "threads-per-core");
    if (request->constraint && strpbrk(request->constraint, "*["))
        string_list_add(&conditions.unchecked, "constraint");
    return conditions;
}

/* One job that another waits for. */
struct dependency {
    const char *type;
    const char *id;
};

/* Reads "afterok:1:2,afterany:3_4", and a bare id as afterany. Returns how many there are, or 0 for
 * what it cannot check, such as singleton, aftercorr, a delay or alternatives. */
static size_t read_dependencies(const char *text, struct dependency **found)
{
    static const char *const types[] = {"after", "afterany", "afterok", "afternotok"};
    size_t count = 0;
    *found = NULL;
    for (struct item item; list_next_item(&text, &item);) {
        char *ids = string_copy(item.text, item.length);
        const char *typed = strchr(ids, ':') ? strsep(&ids, ":") : "afterany";
        const char *type = NULL;
        for (size_t i = 0; i < ARRAY_LENGTH(types); i++)
            type = strcasecmp(typed, types[i]) == 0 ? types[i] : type;
        for (const char *id; (id = strsep(&ids, ":"));) {
            if (!type || !strspn(id, DIGITS) || id[strspn(id, DIGITS "_")])
                return 0;
            *found = array_grow(*found, count, sizeof(**found));
            (*found)[count++] = (struct dependency){type, id};
        }
    }
    return count;
}

void conditions_ask(struct facts *facts, const struct conditions *conditions)
{
    struct dependency *dependencies;
    struct string ids = {0};
    size_t count = read_dependencies(conditions->dependency, &dependencies);
    for (size_t i = 0; i < count; i++)
        string_join(&ids, ",", "%s", dependencies[i].id);
    if (count > 0)
        facts_ask_jobs(facts, string_end(&ids));
    if (conditions->licenses)
        facts_ask_licenses(facts);
}

static bool is_job(const struct queued_job *job, const char *id)
{
    return strcmp(job->id, id) == 0 || strcmp(job->array_id, id) == 0 ||
           strcmp(job->number, id) == 0;
}

/* An array counts as having failed if any of its jobs did. */
static struct obstacle judge_dependency(const struct facts *facts, struct dependency dependency)
{
    struct obstacle obstacle = {HIDDEN_DEPENDENCY, VERDICT_UNKNOWN, .name = dependency.id,
                                .key = dependency.type};
    const struct queued_job *failed = NULL;
    const struct queued_job *awaited = NULL;
    const struct queued_job *stuck = NULL;
    const struct queued_job *any = NULL;
    bool needs_end = strcmp(dependency.type, "after") != 0;
    for (size_t i = 0; i < facts->job_count; i++) {
        const struct queued_job *job = &facts->jobs[i];
        if (!is_job(job, dependency.id))
            continue;
        any = job;
        if (strcmp(job->reason, "DependencyNeverSatisfied") == 0 &&
            strcmp(job->state, "PENDING") == 0)
            stuck = job;
        else if (list_has(ENDED_STATES, job->state))
            failed = strcmp(job->state, "COMPLETED") != 0 ? job : failed;
        else if (needs_end || strcmp(job->state, "PENDING") == 0)
            awaited = job;
    }
    if (!any)
        return obstacle;
    if (failed && strcmp(dependency.type, "afterok") == 0)
        stuck = failed;
    else if (!stuck && !failed && !awaited && strcmp(dependency.type, "afternotok") == 0)
        stuck = any;
    obstacle.kind = stuck ? DEPENDENCY_LOST : DEPENDENCY_OPEN;
    obstacle.verdict = stuck ? VERDICT_NEVER : awaited ? VERDICT_WAITS : VERDICT_STARTS;
    if (stuck) {
        obstacle.name = stuck->id;
        obstacle.value = stuck->state;
    }
    return obstacle;
}

/* These two return whether they could check it. */
static bool check_dependencies(struct job_trial *trial, const char *text)
{
    struct dependency *dependencies;
    size_t count = read_dependencies(text, &dependencies);
    for (size_t i = 0; i < count && !trial->job->alone; i++) {
        struct obstacle obstacle = judge_dependency(trial->facts, dependencies[i]);
        if (obstacle.verdict != VERDICT_STARTS)
            trial_object(trial, obstacle);
    }
    return count > 0;
}

static bool check_licenses(struct job_trial *trial, const char *list)
{
    const struct facts *facts = trial->facts;
    if (!facts->has_licenses || strpbrk(list, "|;()="))
        return false;
    for (struct item item; list_next_item(&list, &item);) {
        char *count = string_copy(item.text, item.length);
        struct obstacle obstacle = {NO_LICENSE, VERDICT_REFUSED, .name = strsep(&count, ":"),
                                    .need = 1};
        if (count && !slurm_read_count(count, &obstacle.need))
            return false;
        const struct license *found = NULL;
        for (size_t i = 0; i < facts->license_count; i++) {
            string_list_add(&obstacle.choices, "%s", facts->licenses[i].name);
            found =
                strcmp(facts->licenses[i].name, obstacle.name) == 0 ? &facts->licenses[i] : found;
        }
        if (found) {
            if (obstacle.need <= (trial->job->alone ? found->total : found->free))
                continue;
            obstacle.kind = OVER_LICENSES;
            obstacle.waits = obstacle.need <= found->total;
            obstacle.verdict = obstacle.waits ? VERDICT_WAITS : VERDICT_REFUSED;
            obstacle.most = obstacle.waits ? found->free : found->total;
        }
        trial_object(trial, obstacle);
    }
    return true;
}

static void check_array(struct job_trial *trial, const struct conditions *conditions)
{
    const struct live_config *config = &trial->facts->snapshot.config;
    if (is_set(config->max_array_size) && conditions->highest_index >= config->max_array_size)
        trial_object(trial, (struct obstacle){OVER_ARRAY_INDEX, VERDICT_REFUSED,
                                              .most = config->max_array_size,
                                              .need = conditions->highest_index});
    static const char key[] = "max_array_tasks=";
    const char *parameters = config->scheduler_parameters;
    const char *found = parameters ? strcasestr(parameters, key) : NULL;
    int64_t most = found ? strtoll(found + strlen(key), NULL, 10) : INT64_MAX;
    if (conditions->array_size > most)
        trial_object(trial, (struct obstacle){OVER_ARRAY_SIZE, VERDICT_REFUSED, .most = most,
                                              .need = conditions->array_size});
}

struct forecast judge_conditions(const struct facts *facts, const struct conditions *conditions,
                                 bool alone)
{
    const struct live_job job = {.alone = alone};
    struct job_trial trial = trial_of(facts, &job);
    struct obstacle unchecked = {NOT_CHECKED, .verdict = VERDICT_UNKNOWN};
    check_array(&trial, conditions);
    if (conditions->licenses && !check_licenses(&trial, conditions->licenses))
        string_list_add(&unchecked.choices, "licenses");
    if (conditions->dependency && !check_dependencies(&trial, conditions->dependency))
        string_list_add(&unchecked.choices, "dependency");
    if (conditions->held)
        trial_object(&trial, (struct obstacle){HELD, .verdict = VERDICT_WAITS});
    for (size_t i = 0; i < conditions->unchecked.count; i++)
        string_list_add(&unchecked.choices, "%s", conditions->unchecked.items[i]);
    if (unchecked.choices.count > 0)
        trial_object(&trial, unchecked);
    return trial.forecast;
}
