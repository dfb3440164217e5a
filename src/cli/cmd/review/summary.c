/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/review/summary.h"

#include "cli/util/memory.h"

#include <stdlib.h>
#include <string.h>

#define BRIEF_PERCENT_MAX 10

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
    most->srun_steps = count_max(most->srun_steps, seen->srun_steps);
    most->launched |= seen->launched;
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
