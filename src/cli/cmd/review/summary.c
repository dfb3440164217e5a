/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/review/summary.h"

#include "cli/util/memory.h"

#include <stdlib.h>

static int compare_counts(const void *first, const void *second)
{
    int64_t a = *(const int64_t *)first;
    int64_t b = *(const int64_t *)second;
    return (a > b) - (a < b);
}

static void add_run(struct summary *summary, const struct run *run)
{
    if (summary->ended++ == 0 || run->peak_node_mib > summary->largest->peak_node_mib)
        summary->largest = run;
    summary->completed += run->ending == ENDING_COMPLETED;
    summary->early += run->ending == ENDING_EARLY;
    if (run->ending == ENDING_OUT_OF_MEMORY) {
        summary->out_of_memory++;
        summary->killed_at_mib = count_max(summary->killed_at_mib, run_node_mib(run));
    }
    /* Slurm misses the CPU time of processes that it kills. */
    if (run->ending == ENDING_COMPLETED && is_set(run->cpu_seconds) && run->elapsed_seconds > 0)
        summary->used_centicpus =
            count_max(summary->used_centicpus,
                      divide_up(count_times(run->cpu_seconds, 100), run->elapsed_seconds));
    summary->tasks = count_max(summary->tasks, run->tasks);
    summary->elapsed_seconds = count_plus(summary->elapsed_seconds, run->elapsed_seconds);
    summary->held_cpu_seconds =
        count_plus(summary->held_cpu_seconds, count_times(run->cpus, run->elapsed_seconds));
    summary->brief_steps += is_set(run->peak_node_mib) ? run->brief_steps : 0;
    summary->steps_lack_times |= run->steps_lack_times;
}

struct summary summary_of(const struct past_job *job)
{
    struct summary summary = {.largest = job->runs,
                              .least_mib = UNSET,
                              .median_mib = UNSET,
                              .killed_at_mib = UNSET,
                              .used_centicpus = UNSET};
    int64_t *peaks = allocate(job->run_count, sizeof(*peaks));
    for (size_t i = 0; i < job->run_count; i++) {
        const struct run *run = &job->runs[i];
        if (run->ending != ENDING_NONE)
            add_run(&summary, run);
        if (is_set(run->peak_node_mib))
            peaks[summary.sampled++] = run->peak_node_mib;
    }
    if (summary.sampled > 0) {
        qsort(peaks, (size_t)summary.sampled, sizeof(*peaks), compare_counts);
        summary.least_mib = peaks[0];
        summary.median_mib = peaks[summary.sampled / 2];
    }
    return summary;
}
