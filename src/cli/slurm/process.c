/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/slurm/process.h"

#include "cli/slurm/conf.h"
#include "cli/util/list.h"
#include "cli/util/memory.h"
#include "core/count.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define EXIT_POLL_MS 1
#define SECONDS_MAX 86400
/* Another job_submit plugin may refuse a job that lacks these. */
#define KEPT_OPTIONS "SBATCH_ACCOUNT,SBATCH_PARTITION,SBATCH_QOS"

struct process {
    const char *program;
    pid_t pid; /* 0 once it has been waited for */
    int output;
    int errors; /* -1 once it is at its end */
    int seconds;
    bool collected;          /* by process_collect() */
    char error_output[1024]; /* the start of its standard error */
};

static bool changes_output(const char *variable, bool cluster_named)
{
    static const char *const prefixes[] = {
        "SACCT_",      "SACCTMGR_",   "SCONTROL_",   "SINFO_",       "SPRIO_",
        "SQUEUE_",     "SSHARE_",     "SLURM_DEBUG", "SLURM_BITSTR", "SLURM_TIME_FORMAT=",
        "SLURM_JSON=", "SLURM_YAML=", "LC_ALL=",
    };
    for (size_t i = 0; i < ARRAY_LENGTH(prefixes); i++) {
        if (strncmp(variable, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    }
    return cluster_named && strncmp(variable, "SLURM_CLUSTERS=", strlen("SLURM_CLUSTERS=")) == 0;
}

static bool sways_sbatch(const char *variable)
{
    const char *name = string_copy(variable, strcspn(variable, "="));
    if (strncmp(name, "SBATCH_", strlen("SBATCH_")) == 0)
        return !list_has(KEPT_OPTIONS, name);
    return list_has("SLURM_CLUSTERS,SLURM_HINT,SLURM_HOSTFILE", name);
}

static const char **clean_environment(bool cluster_named, bool collected)
{
    size_t count = 0;
    while (environ[count])
        count++;
    const char **variables = allocate(count + 2, sizeof(*variables));
    size_t kept = 0;
    variables[kept++] = "LC_ALL=C";
    for (size_t i = 0; i < count; i++) {
        if (!changes_output(environ[i], cluster_named) && !(collected && sways_sbatch(environ[i])))
            variables[kept++] = environ[i];
    }
    return variables;
}

static const char **words_with_cluster(const char *const *argv, const char *cluster)
{
    size_t count = 0;
    while (argv[count])
        count++;
    const char **words = allocate(count + 3, sizeof(*words));
    size_t at = 0;
    words[at++] = argv[0];
    /* -M needs slurmdbd even for the local cluster, and a site may have none. */
    if (cluster && !slurm_is_local(cluster)) {
        words[at++] = "-M";
        words[at++] = cluster;
    }
    for (size_t i = 1; i < count; i++)
        words[at++] = argv[i];
    return words;
}

/* Returns 0 or an errno. */
static int spawn(struct process *process, const char *const *argv, const char *cluster)
{
    int output[2];
    int errors[2];
    if (pipe2(output, O_CLOEXEC) != 0)
        return errno;
    process->output = output[0];
    if (pipe2(errors, O_CLOEXEC) != 0) {
        int error = errno;
        close(output[1]);
        return error;
    }
    process->errors = errors[0];

    const char **words = words_with_cluster(argv, cluster);
    const char **variables = clean_environment(cluster != NULL, process->collected);
    int error_end = process->collected ? output[1] : errors[1];
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (!error) {
        if (posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO) ||
            posix_spawn_file_actions_adddup2(&actions, error_end, STDERR_FILENO) ||
            posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0))
            error = ENOMEM;
        else
            error = posix_spawnp(&process->pid, process->program, &actions, NULL,
                                 (char *const *)words, (char *const *)variables);
        posix_spawn_file_actions_destroy(&actions);
    }
    close(output[1]);
    close(errors[1]);
    return error;
}

static bool read_timeout(int *seconds, struct failure *failure)
{
    const char *text = getenv("RESPLAN_TIMEOUT");
    if (!text || !*text)
        return true;
    char *rest;
    long number = strtol(text, &rest, 10);
    if (*rest || number < 1 || number > SECONDS_MAX)
        return fail(failure, OUTCOME_ERROR, "bad_input",
                    "RESPLAN_TIMEOUT is '%.50s'; set it to a number of seconds from 1 to %d.", text,
                    SECONDS_MAX);
    *seconds = (int)number;
    return true;
}

bool process_check_timeout(struct failure *failure)
{
    int seconds;
    return read_timeout(&seconds, failure);
}

static bool start(struct process *process, const char *const *argv, const char *cluster,
                  struct failure *failure)
{
    if (!read_timeout(&process->seconds, failure))
        return false;
    /* Slurm's commands would wait a minute for the file to appear. */
    const char *conf = slurm_conf_path();
    if (conf && access(conf, R_OK) != 0)
        return fail(
            failure, OUTCOME_ERROR, "slurm_unreachable",
            "Slurm is out of reach: cannot read %.500s: %s. Set SLURM_CONF to your slurm.conf, or "
            "give saved output with --from.",
            conf, strerror(errno));
    process->program = argv[0];
    process->output = process->errors = -1;
    /* A parent that ignores SIGCHLD would leave no exit status to wait for. */
    signal(SIGCHLD, SIG_DFL);
    int error = spawn(process, argv, cluster);
    if (!error)
        return true;
    process->pid = 0;
    process_end(process);
    return fail(
        failure, OUTCOME_ERROR, "slurm_missing", "Cannot run %s: %s.%s", argv[0],
        error == ENOENT ? "it is not on PATH" : strerror(error),
        process->collected
            ? ""
            : " Run this where Slurm's commands are installed, or give saved output with --from.");
}

struct process *process_start(const char *const *argv, const char *cluster, int seconds,
                              struct failure *failure)
{
    struct process *process = allocate(1, sizeof(*process));
    process->seconds = seconds;
    return start(process, argv, cluster, failure) ? process : NULL;
}

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void read_error_output(struct process *process)
{
    char bytes[4096];
    ssize_t count = read(process->errors, bytes, sizeof(bytes));
    size_t length = strlen(process->error_output);
    if (count > 0)
        snprintf(process->error_output + length, sizeof(process->error_output) - length, "%.*s",
                 (int)count, bytes);
    if (count == 0 || (count < 0 && errno != EINTR)) {
        close(process->errors);
        process->errors = -1;
    }
}

/* Waits for `output`, which may be -1, and keeps standard error from filling up meanwhile. */
static bool is_ready(struct process *process, int output, int64_t wait_ms)
{
    struct pollfd watched[] = {{output, POLLIN, 0}, {process->errors, POLLIN, 0}};
    if (poll(watched, ARRAY_LENGTH(watched), (int)count_max(wait_ms, 0)) <= 0)
        return false;
    if (watched[1].revents)
        read_error_output(process);
    return watched[0].revents != 0;
}

/* On one line, and without the full stop. */
static const char *error_output_of(struct process *process)
{
    char *said = process->error_output;
    for (char *at = said; (at = strchr(at, '\n'));)
        *at = ' ';
    for (size_t length = strlen(said); length > 0 && strchr(" .", said[length - 1]);)
        said[--length] = '\0';
    return said;
}

static ssize_t fail_silent(struct process *process, struct failure *failure)
{
    const char *said = error_output_of(process);
    fail(failure, OUTCOME_ERROR, "slurm_timeout",
         "%s gave no answer in %d s%s%s. Is Slurm up? To wait longer, set RESPLAN_TIMEOUT to a "
         "number of seconds.",
         process->program, process->seconds, *said ? ": " : "", said);
    return -1;
}

static ssize_t fail_ended(struct process *process, int status, struct failure *failure)
{
    const char *said = error_output_of(process);
    if (WIFSIGNALED(status))
        fail(failure, OUTCOME_ERROR, "slurm_failed", "%s was ended by signal %d.", process->program,
             WTERMSIG(status));
    else if (strcasestr(said, "accounting storage is disabled") ||
             strcasestr(said, "not running a supported accounting_storage"))
        fail(failure, OUTCOME_ERROR, "accounting_off",
             "Accounting is off on this cluster, so %s has nothing to tell. It needs slurmdbd and "
             "AccountingStorageType=accounting_storage/slurmdbd in slurm.conf.",
             process->program);
    else if (strcasestr(said, "unable to contact") || strcasestr(said, "connect") ||
             strcasestr(said, "configuration source"))
        fail(failure, OUTCOME_ERROR, "slurm_unreachable", "Slurm is out of reach. %s said: %s.",
             process->program, said);
    else
        fail(failure, OUTCOME_ERROR, "slurm_failed", "%s failed with exit status %d%s%s.",
             process->program, WEXITSTATUS(status), *said ? ": " : "", said);
    return -1;
}

static ssize_t await_exit(struct process *process, int64_t deadline_ms, struct failure *failure)
{
    int status = 0;
    while (waitpid(process->pid, &status, WNOHANG) == 0) {
        if (now_ms() >= deadline_ms)
            return fail_silent(process, failure);
        is_ready(process, -1, EXIT_POLL_MS);
    }
    process->pid = 0;
    if (status == 0 || process->collected)
        return 0;
    is_ready(process, -1, 0);
    return fail_ended(process, status, failure);
}

static ssize_t read_until(struct process *process, char *buffer, size_t size, int64_t deadline_ms,
                          struct failure *failure)
{
    do {
        if (!is_ready(process, process->output, deadline_ms - now_ms()))
            continue;
        ssize_t count = read(process->output, buffer, size);
        if (count > 0)
            return count;
        if (count == 0 || errno != EINTR)
            return await_exit(process, deadline_ms, failure);
    } while (now_ms() < deadline_ms);
    return fail_silent(process, failure);
}

static int64_t deadline_of(const struct process *process)
{
    return now_ms() + (int64_t)process->seconds * 1000;
}

ssize_t process_read(struct process *process, char *buffer, size_t size, struct failure *failure)
{
    return read_until(process, buffer, size, deadline_of(process), failure);
}

char *process_collect(const char *const *argv, const char *cluster, int seconds,
                      struct failure *failure)
{
    struct process process = {.seconds = seconds, .collected = true};
    if (!start(&process, argv, cluster, failure))
        return NULL;
    int64_t deadline_ms = deadline_of(&process);
    struct string said = {0};
    ssize_t count;
    do {
        char bytes[65536];
        count = now_ms() < deadline_ms
                    ? read_until(&process, bytes, sizeof(bytes), deadline_ms, failure)
                    : fail_silent(&process, failure);
        string_add_bytes(&said, bytes, (size_t)count_max(count, 0));
    } while (count > 0);
    process_end(&process);
    char *all = string_end(&said);
    return count == 0 ? all : NULL;
}

void process_end(struct process *process)
{
    if (!process)
        return;
    if (process->pid > 0) {
        kill(process->pid, SIGKILL);
        waitpid(process->pid, NULL, 0);
    }
    if (process->output >= 0)
        close(process->output);
    if (process->errors >= 0)
        close(process->errors);
}
