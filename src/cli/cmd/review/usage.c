/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/review/usage.h"

#include "cli/answer/history/original.h"
#include "cli/util/format.h"
#include "cli/util/memory.h"

#include <string.h>

/* A record lasts only until the next is read. */
static const char *copy(const char *string)
{
    return string ? string_copy(string, strlen(string)) : NULL;
}

static enum ending ending_of(const char *state, const struct sacct_record *record)
{
    static const char *const unfinished[] = {"PENDING", "RUNNING", "SUSPENDED", "REQUEUED",
                                             "RESIZING"};
    for (size_t i = 0; i < ARRAY_LENGTH(unfinished); i++) {
        if (strcmp(state, unfinished[i]) == 0)
            return ENDING_NONE;
    }
    if (record->held.cpus <= 0)
        return ENDING_NONE;
    if (strncmp(state, "OUT_OF_ME", 9) == 0)
        return ENDING_OUT_OF_MEMORY;
    return strcmp(state, "COMPLETED") == 0 ? ENDING_COMPLETED : ENDING_EARLY;
}

static void take_request(struct past_job *job, const struct cluster *cluster,
                         const struct sacct_record *record)
{
    struct original original;
    original_rebuild(&original, cluster, record);
    const struct request *asked = &original.request;
    job->asked_cpus = original.cpus;
    job->tasks = original.tasks;
    job->place = request_empty();
    job->place.partition = copy(record->partition);
    job->place.constraint = copy(record->constraint);
    job->place.gres_per_node = asked->gres_per_node;
    job->place.gres_per_job = asked->gres_per_job;
    job->place.gres_per_task = asked->gres_per_task;
    job->place.gres_per_socket = asked->gres_per_socket;
    job->place.sockets_per_node = asked->sockets_per_node;
    job->place.ntasks_per_gpu = asked->ntasks_per_gpu;
    job->place.threads_per_core = asked->threads_per_core;
    job->place.account = copy(asked->account);
    job->place.user = copy(asked->user);
    job->place.qos = copy(asked->qos);
    job->place.reservation = copy(asked->reservation);
}

static struct past_job *job_of(struct usage *usage, const struct sacct_record *record)
{
    const char *id = string_copy(record->id, strcspn(record->id, "_"));
    bool is_new;
    size_t index = name_index_find(&usage->job_index, id, &is_new);
    if (!is_new)
        return &usage->jobs[index];
    usage->jobs = array_grow(usage->jobs, usage->job_count, sizeof(*usage->jobs));
    usage->jobs[usage->job_count] = (struct past_job){
        .id = string_safe(id),
        .name = string_safe(record->name),
    };
    return &usage->jobs[usage->job_count++];
}

static bool has_ended_run(const struct past_job *job)
{
    for (size_t i = job->run_count; i-- > 0;) {
        if (job->runs[i].ending != ENDING_NONE)
            return true;
    }
    return false;
}

static void open_run(struct usage *usage, const struct cluster *cluster,
                     const struct sacct_record *record)
{
    char *state = string_safe(record->state ? record->state : "");
    *strchrnul(state, ' ') = '\0';
    struct run run = {
        .id = string_safe(record->id),
        .state = state,
        .ending = ending_of(state, record),
        .cpus = count_max(record->held.cpus, 0),
        .nodes = count_max(record->held.nodes, 1),
        .memory_mib = value_or(record->held.memory_mib, record->requested.memory_mib),
        .elapsed_seconds = count_max(record->elapsed_seconds, 0),
        .cpu_seconds = record->cpu_seconds,
        .peak_node_mib = UNSET,
    };
    struct past_job *job = job_of(usage, record);
    if (run.ending != ENDING_NONE && !has_ended_run(job))
        take_request(job, cluster, record);
    job->runs = array_grow(job->runs, job->run_count, sizeof(*job->runs));
    usage->open_run = &job->runs[job->run_count++];
    *usage->open_run = run;
}

static void measure(struct run *run, struct steps *steps, int64_t interval_seconds)
{
    struct peak peak = steps_peak(steps);
    int64_t held_mib = run_node_mib(run);
    run->tasks = peak.tasks;
    run->brief_steps = steps->brief;
    run->steps_lack_times = steps->lack_times && steps->srun_steps > 1;
    /* Without cgroups, Slurm kills a job that it finds above its limit, and calls that a failure.
     */
    bool over = is_set(held_mib) && steps->largest_mib > held_mib;
    if (steps->out_of_memory || (run->ending == ENDING_EARLY && over))
        run->ending = ENDING_OUT_OF_MEMORY;
    /* The one sample of a shorter job is from its first instant. */
    if (steps->sampled == 0 || (run->elapsed_seconds <= interval_seconds && !over))
        return;
    /* A sum of peaks above what was held shows only that they did not coincide. */
    run->peak_node_mib = is_set(held_mib)
                             ? count_min(peak.node_mib, count_max(held_mib, steps->largest_mib))
                             : peak.node_mib;
}

void usage_finish(struct usage *usage)
{
    if (usage->open_run && usage->open_run->ending != ENDING_NONE)
        measure(usage->open_run, &usage->steps, usage->interval_seconds);
    usage->open_run = NULL;
    usage->steps = (struct steps){0};
}

void usage_add(struct usage *usage, const struct cluster *cluster,
               const struct sacct_record *record)
{
    if (!record->step) {
        usage_finish(usage);
        open_run(usage, cluster, record);
    } else if (usage->open_run && strcmp(usage->open_run->id, record->id) == 0) {
        steps_add(&usage->steps, record, usage->open_run->nodes, usage->interval_seconds);
    }
}
