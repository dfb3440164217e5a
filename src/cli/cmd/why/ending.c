/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What has become of a job, its earlier runs and the rest of its array, in words. */
#include "cli/cmd/why/job.h"
#include "cli/util/memory.h"
#include "cli/util/phrase.h"

#include <inttypes.h>
#include <pwd.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* slurmd reports its own error for a script that it could not start, which reads as this signal. */
#define LAUNCH_FAILED 53
#define SHELL_NOT_FOUND 127
#define SHELL_SIGNALS 128

static const char *signal_phrase(long number)
{
    return string_printf("signal %ld (%s)", number, strsignal((int)number));
}

static const char *exit_words(const char *code)
{
    char *rest = NULL;
    long status = code ? strtol(code, &rest, 10) : 0;
    long signal_number = rest && *rest == ':' ? strtol(rest + 1, NULL, 10) : 0;
    if (signal_number == LAUNCH_FAILED)
        return "Slurm could not start it (exit code 0:53), as happens when the folder of its "
               "output file is missing or cannot be written.";
    if (signal_number > 0)
        return string_printf("It was killed by %s.", signal_phrase(signal_number));
    if (status == 0)
        return "Slurm shows no exit code for it.";
    const char *meaning = "";
    if (status == SHELL_NOT_FOUND)
        meaning = ", which a shell gives when a command is not found";
    else if (status > SHELL_SIGNALS && status <= SHELL_SIGNALS + SIGSYS)
        meaning = string_printf(", which a shell gives when a command is killed by %s",
                                signal_phrase(status - SHELL_SIGNALS));
    return string_printf("It ended with exit code %ld%s. Its output may say more.", status,
                         meaning);
}

/* Without cgroups, Slurm kills a job that it finds above its memory, with the state FAILED. */
static const char *memory_words(const struct found_job *job)
{
    const struct sacct_record *record = &job->record;
    int64_t held_mib = record->held.memory_mib;
    bool over = held_mib > 0 && job->task_peak_mib > held_mib;
    const char *what;
    if (state_is(record->state, "OUT_OF_MEMORY") ||
        (state_is(record->state, "FAILED") && over && job->script_killed))
        what = "It ran out of memory";
    else if (job->step_out_of_memory)
        what = "One of its steps ran out of memory";
    else if (state_is(record->state, "FAILED") && over)
        what = "It took more memory than it was granted";
    else
        return NULL;
    if (over)
        what = string_printf("%s: a task reached %s, and the job had %s", what,
                             size_phrase(job->task_peak_mib), size_phrase(held_mib));
    return string_printf("%s. `resplan review %s` says what to ask for.", what, record->id);
}

static const char *cancel_words(const struct found_job *job)
{
    static const char by[] = "CANCELLED by ";
    const char *state = job->record.state;
    if (strncmp(state, by, strlen(by)) == 0) {
        const struct passwd *user = getpwuid((uid_t)strtoul(state + strlen(by), NULL, 10));
        return string_printf("It was cancelled by %s.", user ? user->pw_name : state + strlen(by));
    }
    const char *dependency = job->shown.dependency;
    return dependency && strstr(dependency, "(failed)")
               ? string_printf("Its dependency could no longer be met: %.200s.", dependency)
               : NULL;
}

static const char *state_words(const struct found_job *job)
{
    const struct sacct_record *record = &job->record;
    const char *state = record->state;
    int64_t minutes = record->limit_minutes;
    if (state_is(state, "TIMEOUT")) {
        const char *limit = "";
        if (minutes > 0 && minutes != TIME_UNLIMITED)
            limit = string_printf(" of %s", minutes % 60 == 0 ? count_phrase(minutes / 60, "hour")
                                                              : count_phrase(minutes, "minute"));
        return string_printf(
            "It reached its time limit%s. `resplan review %s` suggests a longer --time.", limit,
            record->id);
    }
    if (state_is(state, "NODE_FAIL,BOOT_FAIL"))
        return string_printf("A node failed under it%s%.200s. Submit it again.",
                             record->node_list ? "; it had " : "",
                             record->node_list ? record->node_list : "");
    if (state_is(state, "PREEMPTED"))
        return "It was preempted: Slurm gave its nodes to another job.";
    if (state_is(state, "DEADLINE"))
        return "It could not end by its --deadline.";
    if (state_is(state, "CANCELLED"))
        return cancel_words(job);
    return state_is(state, "FAILED") ? exit_words(record->exit_code) : NULL;
}

const char *ending_words(const struct found_job *job)
{
    const char *memory = job->pending ? NULL : memory_words(job);
    bool killed = job->script_killed && state_is(job->record.state, "FAILED");
    const char *state = memory && killed ? NULL : state_words(job);
    return string_safe(memory && state ? string_printf("%s %s", state, memory)
                       : memory        ? memory
                                       : state);
}

const char *requeue_words(const struct found_job *job)
{
    if (job->restarts <= 0)
        return NULL;
    const char *cause = "";
    if (state_is(job->requeued_as, "PREEMPTED"))
        cause = " Its last run was preempted: Slurm gave its nodes to another job.";
    else if (state_is(job->requeued_as, "NODE_FAIL"))
        cause = " A node failed under its last run.";
    return string_printf("It had started, and was requeued %s.%s",
                         job->restarts == 1 ? "once" : count_phrase(job->restarts, "time"), cause);
}

const char *array_words(const struct found_job *job)
{
    if (job->part_count < 2)
        return NULL;
    struct string words = {0};
    bool *told = allocate(job->part_count, sizeof(*told));
    for (size_t i = 0; i < job->part_count; i++) {
        const char *state = string_copy(job->parts[i].state, strcspn(job->parts[i].state, " "));
        struct short_list ids = {0};
        for (size_t j = told[i] ? job->part_count : i; j < job->part_count; j++) {
            if (!state_is(job->parts[j].state, state))
                continue;
            told[j] = true;
            if (strcmp(job->parts[j].id, job->record.id) != 0)
                short_list_add(&ids, job->parts[j].id);
        }
        if (ids.count > 0)
            string_join(&words, "; ", "%s %s", short_list_phrase(&ids, "job"), state_phrase(state));
    }
    return string_printf("The rest of it: %s.", string_end(&words));
}
