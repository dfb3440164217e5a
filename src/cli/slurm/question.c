/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/slurm/question.h"

#include "cli/slurm/process.h"
#include "cli/util/memory.h"
#include "core/policy/bounds.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void add_option(struct string_list *words, const char *name, const char *value)
{
    if (value)
        string_list_add(words, "--%s=%s", name, value);
}

/* The command, ending in NULL. */
static const char **question_words(const struct request *job)
{
    struct string_list words = {0};
    string_list_add(&words, "sbatch");
    string_list_add(&words, "--test-only");
    add_option(&words, "array", STATUS_MARK);
    add_option(&words, "job-name", STATUS_MARK);
    add_option(&words, "time", "1");
    add_option(&words, "wrap", "true");
    if (job) {
        add_option(&words, "account", job->account);
        add_option(&words, "partition", job->partition);
        add_option(&words, "qos", job->qos);
        add_option(&words, "reservation", job->reservation);
    }
    const char **ended = allocate(words.count + 1, sizeof(*ended));
    memcpy(ended, words.items, words.count * sizeof(*ended));
    return ended;
}

static void read_field(char *value, struct plugin_status *status)
{
    const char *key = strsep(&value, "=");
    for (const struct status_field *field = status_fields; value && field->key; field++) {
        void *slot = (char *)status + field->offset;
        if (strcmp(key, field->key) != 0)
            continue;
        if (field->number)
            *(int64_t *)slot = count_max(strtoll(value, NULL, 10), 0);
        else
            *(const char **)slot = value;
    }
}

/* Cuts up a line that holds an answer, and makes the policy's tabs line breaks. False for any other
 * line. */
static bool status_read(char *line, struct plugin_status *status)
{
    *status = (struct plugin_status){0};
    char *rest = strstr(line, STATUS_MARK "\t");
    char *policy = rest ? strstr(rest, STATUS_POLICY_FIELD) : NULL;
    if (policy) {
        *policy = '\0';
        status->policy = policy += strlen(STATUS_POLICY_FIELD);
        while ((policy = strchr(policy, '\t')))
            *policy = '\n';
    }
    while (rest)
        read_field(strsep(&rest, "\t"), status);
    return status->version && status->cluster && status->mode && status->hash;
}

static bool fail_unanswered(const char *said, struct failure *failure)
{
    if (strstr(said, "Invalid job array specification"))
        return fail(failure, OUTCOME_ERROR, "plugin_silent",
                    "resplan's plugin is not loaded there, or is a release that cannot be asked.");
    if (strcasestr(said, "unable to contact") || strstr(said, "configuration source"))
        return fail(failure, OUTCOME_ERROR, "slurm_unreachable",
                    "Slurm is out of reach. sbatch said: %.500s", said);
    if (!strstr(said, "allocation failure"))
        return fail(failure, OUTCOME_ERROR, "slurm_failed", "sbatch failed: %.500s", said);
    return fail(failure, OUTCOME_ERROR, "question_refused",
                "The question, a job named " STATUS_MARK ", was refused before it reached "
                "resplan's plugin: \"%.500s\". If that asks for an account, partition or QOS, set "
                "SBATCH_ACCOUNT, SBATCH_PARTITION or SBATCH_QOS.",
                said);
}

bool question_ask(const char *cluster, const struct request *job, int seconds,
                  struct plugin_status *status, struct failure *failure)
{
    if (!slurm_is_configured())
        return fail(failure, OUTCOME_ERROR, "slurm_unreachable",
                    "Slurm is out of reach: this host has no slurm.conf that can be read. Set "
                    "SLURM_CONF to yours, or SLURM_CONF_SERVER to a configless controller.");
    char *rest = process_collect(question_words(job), cluster, seconds, failure);
    if (!rest)
        return false;
    /* In a federation, every member answers. */
    const char *wanted = cluster ? cluster : slurm_conf_value("ClusterName");
    struct string others = {0};
    bool found = false;
    while (rest && !found) {
        char *line = strsep(&rest, "\n");
        if (status_read(line, status))
            found = !wanted || strcasecmp(wanted, status->cluster) == 0;
        else if (*line)
            string_join(&others, "; ", "%s", line);
    }
    const char *said = string_end(&others);
    if (!found)
        return fail_unanswered(said, failure);
    status->version = string_safe(status->version);
    status->cluster = string_safe(status->cluster);
    status->mode = string_safe(status->mode);
    status->hash = string_safe(status->hash);
    status->failure = string_safe(status->failure);
    return true;
}

static void destroy_policy(void *policy)
{
    policy_destroy(policy);
}

static void exempt_asker(struct policy *policy, const char *cluster_name)
{
    struct cluster *cluster = (struct cluster *)policy_find_cluster(policy, cluster_name);
    const char **names = allocate(1, sizeof(*names));
    names[0] = string_printf("%u", (unsigned)getuid());
    if (cluster)
        cluster->exempt.users = (struct name_list){names, 1};
}

struct policy *question_policy(const struct plugin_status *status, struct failure *failure)
{
    struct policy_error error;
    struct policy *policy = status->policy ? policy_parse(status->policy, strlen(status->policy),
                                                          CONTROLLERS_POLICY, &error)
                                           : NULL;
    if (!status->readable)
        fail(failure, OUTCOME_ERROR, "policy_private",
             "Its resplan.yaml is not readable by everyone, so it does not hand it out. An "
             "administrator can change that with chmod o+r.");
    else if (!status->policy)
        fail(failure, OUTCOME_ERROR, "policy_too_large",
             "With its aliases written out, its policy is over %d MiB. Copy the file to this host.",
             POLICY_FILE_MAX_MIB);
    else if (!policy)
        fail(failure, OUTCOME_ERROR, "bad_policy",
             "resplan %s cannot read what the plugin, %s, sent: %s.", RESPLAN_VERSION,
             status->version, error.message);
    if (policy && status->exempt)
        exempt_asker(policy, status->cluster);
    return policy ? keep(policy, destroy_policy) : NULL;
}
