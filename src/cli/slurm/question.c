/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The answer comes on the standard error of a command that fails, so stream.h cannot read it. */
#include "cli/slurm/question.h"

#include "cli/slurm/conf.h"
#include "cli/util/list.h"
#include "cli/util/memory.h"
#include "core/policy/bounds.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* For another plugin, which may refuse a job without them. */
#define KEPT_OPTIONS "SBATCH_ACCOUNT,SBATCH_PARTITION,SBATCH_QOS"

bool slurm_is_configured(void)
{
    const char *conf = slurm_conf_path();
    const char *server = getenv("SLURM_CONF_SERVER");
    return conf ? access(conf, R_OK) == 0 : server && *server;
}

static bool sways_sbatch(const char *variable)
{
    const char *name = string_copy(variable, strcspn(variable, "="));
    if (strncmp(name, "SBATCH_", strlen("SBATCH_")) == 0)
        return !list_has(KEPT_OPTIONS, name);
    return list_has("SLURM_CLUSTERS,SLURM_HINT,SLURM_HOSTFILE,SLURM_DEBUG_FLAGS", name);
}

static void add_option(struct string_list *words, const char *name, const char *value)
{
    if (value)
        string_list_add(words, "--%s=%s", name, value);
}

/* The command, ending in NULL. */
static char **question_words(const char *cluster, const struct request *job)
{
    struct string_list words = {0};
    string_list_add(&words, "sbatch");
    string_list_add(&words, "--test-only");
    add_option(&words, "array", STATUS_MARK);
    add_option(&words, "job-name", STATUS_MARK);
    add_option(&words, "time", "1");
    add_option(&words, "wrap", "true");
    /* -M needs slurmdbd even for the local cluster, and a site may have none. */
    if (cluster && !slurm_is_local(cluster))
        string_list_add(&words, "-M%s", cluster);
    if (job) {
        add_option(&words, "account", job->account);
        add_option(&words, "partition", job->partition);
        add_option(&words, "qos", job->qos);
        add_option(&words, "reservation", job->reservation);
    }
    char **ended = allocate(words.count + 1, sizeof(*ended));
    memcpy(ended, words.items, words.count * sizeof(*ended));
    return ended;
}

/* Returns 0 or an errno. */
static int spawn(char *const *words, int output, pid_t *pid)
{
    char **variables = NULL;
    size_t count = 0;
    for (char **variable = environ; variable; variable = *variable ? variable + 1 : NULL) {
        variables = array_grow(variables, count, sizeof(*variables));
        if (!*variable || !sways_sbatch(*variable))
            variables[count++] = *variable;
    }
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    if (posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) ||
        posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO) ||
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0))
        error = ENOMEM;
    else
        error = posix_spawnp(pid, words[0], &actions, NULL, words, variables);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* NULL if the time runs out first. */
static char *read_to_end(int output, int seconds)
{
    int timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
    timerfd_settime(timer, 0, &(struct itimerspec){.it_value.tv_sec = seconds}, NULL);
    struct pollfd watched[] = {{output, POLLIN, 0}, {timer, POLLIN, 0}};
    struct string said = {0};
    ssize_t count = 1;
    while (count > 0 && poll(watched, 2, seconds * 1000) > 0 && !watched[1].revents) {
        char bytes[65536];
        count = read(output, bytes, sizeof(bytes));
        string_add_bytes(&said, bytes, (size_t)count_max(count, 0));
    }
    close(timer);
    char *all = string_end(&said);
    return count > 0 ? NULL : all;
}

/* All that sbatch prints, or NULL with a failure. */
static char *run_sbatch(char *const *words, int seconds, struct failure *failure)
{
    int ends[2] = {-1, -1};
    pid_t pid = 0;
    /* If the child were reaped unseen, its id could be another process's when it is killed. */
    signal(SIGCHLD, SIG_DFL);
    int error = pipe2(ends, O_CLOEXEC) == 0 ? spawn(words, ends[1], &pid) : errno;
    close(ends[1]);
    char *said = error ? NULL : read_to_end(ends[0], seconds);
    close(ends[0]);
    if (pid > 0 && !error) {
        kill(pid, SIGKILL);
        waitpid(pid, NULL, 0);
    }
    if (error)
        fail(failure, OUTCOME_ERROR, "slurm_missing", "Cannot run sbatch: %s.",
             error == ENOENT ? "it is not on PATH" : strerror(error));
    else if (!said)
        fail(failure, OUTCOME_ERROR, "slurm_timeout",
             "sbatch gave no answer in %d s. Is Slurm up? To wait longer, set RESPLAN_TIMEOUT to a "
             "number of seconds.",
             seconds);
    return said;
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

static int seconds_allowed(int usual)
{
    const char *setting = getenv("RESPLAN_TIMEOUT");
    long seconds = setting ? strtol(setting, NULL, 10) : 0;
    return seconds > 0 ? (int)count_min(seconds, INT32_MAX / 1000) : usual;
}

bool question_ask(const char *cluster, const struct request *job, int seconds,
                  struct plugin_status *status, struct failure *failure)
{
    if (!slurm_is_configured())
        return fail(failure, OUTCOME_ERROR, "slurm_unreachable",
                    "Slurm is out of reach: this host has no slurm.conf that can be read. Set "
                    "SLURM_CONF to yours, or SLURM_CONF_SERVER to a configless controller.");
    char *rest = run_sbatch(question_words(cluster, job), seconds_allowed(seconds), failure);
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
