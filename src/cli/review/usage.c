/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/review/usage.h"
#include "cli/history/original.h"
#include "cli/util/format.h"
#include "cli/util/list.h"
#include "cli/util/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define BRIEF_PERCENT_MAX 10

/* A record lasts only until the next is read. */
static const char *copy(const char *string)
{
    return string ? string_copy(string, strlen(string)) : NULL;
}

static enum ending ending_of(const char *state, const struct sacct_record *record)
{
    if (list_has("PENDING,RUNNING,SUSPENDED", state) || record->held.cpus <= 0)
        return ENDING_NONE;
    if (list_has("REQUEUED,RESIZING", state))
        return ENDING_REQUEUED;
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
    /* Whole cores explain at most twice the CPUs. */
    job->whole_nodes = asked->exclusive || (record->requested.cpus > 0 &&
                                            record->held.cpus > 2 * record->requested.cpus);
    /* In such a job with no task count, mpirun starts a rank on each CPU. */
    const struct request *typed = original.exact ? asked : &original.line.request;
    /* The clients send --cpus-per-task as --mincpus too. */
    bool by_cpus =
        job->whole_nodes || typed->min_cpus_per_node > count_max(typed->cpus_per_task, 1);
    bool counted = is_set(typed->ntasks) || is_set(typed->ntasks_per_node);
    /* An update that added CPUs may have added tasks. */
    bool grew = original.outdated && record->requested.cpus > original.record.granted.cpus;
    job->tasks = (by_cpus && !counted) || grew ? UNSET : original.tasks;
    job->asked_cpus = grew ? record->requested.cpus : original.cpus;
    job->submit_line = copy(record->submit_line);
    job->interactive = original.line.request.origin == ORIGIN_INTERACTIVE;
    job->where = request_empty();
    job->where.partition = copy(record->partition);
    job->where.constraint = copy(record->constraint);
    job->where.gres_per_node = asked->gres_per_node;
    job->where.gres_per_job = asked->gres_per_job;
    job->where.gres_per_task = asked->gres_per_task;
    job->where.gres_per_socket = asked->gres_per_socket;
    job->where.sockets_per_node = asked->sockets_per_node;
    job->where.ntasks_per_gpu = asked->ntasks_per_gpu;
    job->where.threads_per_core = asked->threads_per_core;
    job->where.account = copy(asked->account);
    job->where.user = copy(asked->user);
    job->where.qos = copy(asked->qos);
    job->where.reservation = copy(asked->reservation);
}

static struct past_job *job_of(struct usage *usage, const struct sacct_record *record)
{
    const char *id = string_copy(record->id, strcspn(record->id, "_"));
    const char *user = string_safe(record->user);
    bool is_new;
    size_t index = name_index_find(&usage->job_index, id, &is_new);
    if (is_new)
        usage->jobs = array_grow(usage->jobs, usage->job_count++, sizeof(*usage->jobs));
    struct past_job *job = &usage->jobs[index];
    /* Slurm uses an id again when its numbers have run out. */
    if (is_new || (user && job->user && strcmp(user, job->user) != 0))
        *job = (struct past_job){
            .id = string_safe(id), .name = string_safe(record->name), .user = user};
    return job;
}

static bool has_ended_run(const struct past_job *job)
{
    for (size_t i = job->run_count; i-- > 0;) {
        if (job->runs[i].ending != ENDING_NONE)
            return true;
    }
    return false;
}

/* Of two runs with one id, marks the earlier. Dumps may have been joined in any order. */
static void supersede(struct usage *usage, struct past_job *job, struct run *run)
{
    bool is_new;
    size_t index = name_index_find(&usage->id_index, run->id, &is_new);
    if (is_new)
        usage->latest = array_grow(usage->latest, index, sizeof(*usage->latest));
    size_t place = (size_t)(run - job->runs);
    struct run *other =
        is_new || usage->latest[index] >= place ? NULL : &job->runs[usage->latest[index]];
    if (other && strcmp(other->id, run->id) == 0) {
        bool was_final = other->ending != ENDING_NONE && other->ending != ENDING_REQUEUED;
        run->superseded = (was_final && run->ending == ENDING_NONE) ||
                          (is_set(run->start) && run->start < other->start);
        other->superseded = !run->superseded;
    }
    if (!run->superseded)
        usage->latest[index] = place;
}

static bool is_repeat(struct usage *usage, const struct sacct_record *record, const char *state)
{
    bool is_new;
    name_index_find(&usage->records,
                    string_printf("%s %s %" PRId64 " %" PRId64, record->id, state, record->start,
                                  record->elapsed_seconds),
                    &is_new);
    return !is_new;
}

static void open_run(struct usage *usage, const struct cluster *cluster,
                     const struct sacct_record *record)
{
    char *state = string_safe(record->state ? record->state : "");
    *strchrnul(state, ' ') = '\0';
    if (is_repeat(usage, record, state))
        return;
    struct run run = {
        .id = string_safe(record->id),
        .state = state,
        .ending = ending_of(state, record),
        .cpus = count_max(record->held.cpus, 0),
        .start = record->start,
        .gpus = count_max(record->held.gpus, 0),
        .limit_minutes = record->limit_minutes > 0 ? record->limit_minutes : UNSET,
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
    supersede(usage, job, usage->open_run);
    usage->steps = steps_start(usage->steps, record, usage->sampling);
}

static void measure(struct run *run, struct steps *steps, struct sampling sampling)
{
    run->measures = steps_measure(steps);
    const struct measures *seen = &run->measures;
    int64_t held_mib = run_node_mib(run);
    /* Without cgroups, Slurm kills a job that it finds above its limit, with the state FAILED. */
    bool over = is_set(held_mib) && seen->largest_mib > held_mib;
    if (seen->out_of_memory || (run->ending == ENDING_EARLY && over))
        run->ending = ENDING_OUT_OF_MEMORY;
    if (seen->sampled == 0 ||
        !(over || sampling_shows_peak(sampling, run->elapsed_seconds, seen->largest_mib)))
        return;
    /* A sum of peaks above what was held shows only that they did not coincide. */
    run->peak_node_mib = is_set(held_mib)
                             ? count_min(seen->node_mib, count_max(held_mib, seen->largest_mib))
                             : seen->node_mib;
}

void usage_finish(struct usage *usage)
{
    if (usage->open_run && usage->open_run->ending != ENDING_NONE)
        measure(usage->open_run, usage->steps, usage->sampling);
    usage->open_run = NULL;
}

void usage_add(struct usage *usage, const struct cluster *cluster,
               const struct sacct_record *record)
{
    if (!record->step) {
        usage_finish(usage);
        open_run(usage, cluster, record);
    } else if (usage->open_run && strcmp(usage->open_run->id, record->id) == 0) {
        steps_add(usage->steps, record);
    }
}

static int compare_counts(const void *first, const void *second)
{
    int64_t a = *(const int64_t *)first;
    int64_t b = *(const int64_t *)second;
    return (a > b) - (a < b);
}

static void add_measures(struct summary *summary, const struct run *run)
{
    const struct measures *seen = &run->measures;
    struct measures *most = &summary->most;
    most->tasks = count_max(most->tasks, seen->tasks);
    most->asked_node_cpus = count_max(most->asked_node_cpus, seen->asked_node_cpus);
    most->asked_node_mib = count_max(most->asked_node_mib, seen->asked_node_mib);
    most->launched |= seen->launched;
    most->gpus_absurd |= seen->gpus_absurd;
    most->lack_times |= seen->lack_times;
    if (!is_set(run->peak_node_mib))
        return;
    most->gpu_percent = count_max(most->gpu_percent, seen->gpu_percent);
    most->gpu_mib = count_max(most->gpu_mib, seen->gpu_mib);
    most->brief += seen->brief;
    summary->mostly_brief |= seen->brief_seconds > run->elapsed_seconds * BRIEF_PERCENT_MAX / 100;
    summary->unmeasured_nodes =
        count_max(summary->unmeasured_nodes, run->nodes - count_max(seen->nodes, 1));
}

static void add_times(struct summary *summary, const struct run *run)
{
    int64_t seconds = run->elapsed_seconds;
    /* Slurm misses the CPU time of processes that it kills, so an early end shows too little. */
    bool counts = run->ending == ENDING_COMPLETED || (run->superseded && summary->completed > 0);
    if (counts && is_set(run->cpu_seconds) && seconds > 0)
        summary->used_centicpus = count_max(summary->used_centicpus,
                                            divide_up(count_times(run->cpu_seconds, 100), seconds));
    summary->used_cpu_seconds = is_set(summary->used_cpu_seconds) && is_set(run->cpu_seconds)
                                    ? count_plus(summary->used_cpu_seconds, run->cpu_seconds)
                                    : UNSET;
    summary->longest_seconds = count_max(summary->longest_seconds, seconds);
    summary->requeued_seconds += run->superseded ? seconds : 0;
    summary->elapsed_seconds += seconds;
    summary->held_cpu_seconds =
        count_plus(summary->held_cpu_seconds, count_times(run->cpus, seconds));
}

static void add_run(struct summary *summary, const struct run *run)
{
    if (summary->largest->ending == ENDING_NONE ||
        run->peak_node_mib > summary->largest->peak_node_mib)
        summary->largest = run;
    summary->requeued += run->superseded;
    if (run->ending == ENDING_OUT_OF_MEMORY) {
        summary->out_of_memory++;
        summary->killed_at_mib = count_max(summary->killed_at_mib, run_node_mib(run));
    }
    add_measures(summary, run);
    add_times(summary, run);
}

static void add_last_run(struct summary *summary, const struct run *run, int64_t *peaks)
{
    summary->jobs++;
    if (run->ending == ENDING_NONE || run->ending == ENDING_REQUEUED)
        return;
    summary->ended++;
    summary->completed += run->ending == ENDING_COMPLETED;
    summary->early += run->ending == ENDING_EARLY;
    summary->timed_out += strcmp(run->state, "TIMEOUT") == 0;
    if (is_set(run->peak_node_mib))
        peaks[summary->sampled++] = run->peak_node_mib;
}

struct summary summary_of(const struct past_job *job)
{
    struct summary summary = {.largest = job->runs,
                              .least_mib = UNSET,
                              .median_mib = UNSET,
                              .killed_at_mib = UNSET,
                              .used_centicpus = UNSET,
                              .most = {.tasks = UNSET, .gpu_percent = UNSET, .gpu_mib = UNSET}};
    int64_t *peaks = allocate(job->run_count, sizeof(*peaks));
    const struct run *end = job->runs + job->run_count;
    for (const struct run *run = job->runs; run < end; run++) {
        if (!run->superseded)
            add_last_run(&summary, run, peaks);
    }
    for (const struct run *run = job->runs; run < end; run++) {
        if (run->ending != ENDING_NONE)
            add_run(&summary, run);
    }
    for (const struct run *run = job->runs; run < end; run++) {
        if (!run->superseded && strcmp(run->id, summary.largest->id) == 0)
            summary.state = run->state;
    }
    if (summary.unmeasured_nodes > 0)
        summary.used_centicpus = summary.used_cpu_seconds = UNSET;
    if (summary.sampled > 0) {
        qsort(peaks, (size_t)summary.sampled, sizeof(*peaks), compare_counts);
        summary.least_mib = peaks[0];
        summary.median_mib = peaks[summary.sampled / 2];
    }
    return summary;
}
