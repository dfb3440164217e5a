/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a review says beside its figures, or in their place: where they are in doubt, and why. */
#include "cli/review/report.h"
#include "cli/util/phrase.h"

#include <inttypes.h>

#define GPU_LOW_PERCENT 50
#define NAMED_JOBS_MAX 10

const char *measured_phrase(int64_t mib)
{
    if (mib < 1024 || mib % 1024 == 0)
        return size_phrase(mib);
    return string_printf("%.1fG", (double)mib / 1024);
}

/* "The job" or "3 of the array's jobs". */
static const char *runs_phrase(const struct review *review, int64_t count)
{
    return review->summary.jobs > 1 ? string_printf("%" PRId64 " of the array's jobs", count)
                                    : "The job";
}

/* "The job" or "2 of the array's jobs (7_3, 7_9)". */
static const char *failed_phrase(const struct review *review, enum ending ending)
{
    const struct past_job *job = review->job;
    if (review->summary.jobs == 1)
        return runs_phrase(review, 1);
    struct string ids = {0};
    int64_t count = 0;
    for (const struct run *run = job->runs; run < job->runs + job->run_count; run++) {
        if (run->ending == ending && (run_failed(run) || ending == ENDING_OUT_OF_MEMORY) &&
            count++ < NAMED_JOBS_MAX)
            string_join(&ids, ", ", "%.40s", run->id);
    }
    return string_printf("%s (%s%s)", runs_phrase(review, count), string_end(&ids),
                         count > NAMED_JOBS_MAX ? " and more" : "");
}

static void remark_on_endings(struct review *review)
{
    const struct summary *summary = &review->summary;
    struct remarks *remarks = &review->remarks;
    if (summary->out_of_memory > 0)
        remarks_add(remarks, LEVEL_WARNING, "out_of_memory",
                    "%s ran out of memory, and how much more it needs is unknown. Review the "
                    "next run too.",
                    failed_phrase(review, ENDING_OUT_OF_MEMORY));
    if (summary->early > 0)
        remarks_add(remarks, LEVEL_WARNING, "ended_early",
                    "%s did not complete, and a full run may need more%s.",
                    failed_phrase(review, ENDING_EARLY),
                    summary_is_cut_short(summary) ? ", so the memory is not cut"
                                                  : " than the rest, on which the advice is based");
    if (summary->ended < summary->jobs)
        remarks_add(remarks, LEVEL_WARNING, "some_not_ended",
                    "Some of the array's jobs have not run to an end, and are not counted.");
    if (summary->requeued > 0)
        remarks_add(remarks, LEVEL_ADVICE, "requeued",
                    "The figures include %s that Slurm requeued or resized.",
                    count_phrase(summary->requeued, "earlier run"));
}

static void remark_on_samples(struct review *review, int64_t interval_seconds)
{
    const struct summary *summary = &review->summary;
    struct remarks *remarks = &review->remarks;
    if (summary->sampled > 0 && summary->sampled < summary->ended)
        remarks_add(remarks, LEVEL_WARNING, "some_unsampled", "%s left no sample of memory.",
                    runs_phrase(review, summary->ended - summary->sampled));
    if (summary->unmeasured_nodes > 0)
        remarks_add(remarks, LEVEL_WARNING, "nodes_unmeasured",
                    "%" PRId64 " of %" PRId64 " nodes %s not measured: no step was sampled "
                    "there. Slurm does not see what is started by ssh, so nothing is cut. If the "
                    "job uses one node, ask for one.",
                    summary->unmeasured_nodes, summary->largest->nodes,
                    summary->unmeasured_nodes > 1 ? "were" : "was");
    if (summary->most.brief > 0)
        remarks_add(remarks, LEVEL_WARNING, "brief_steps",
                    "%s ended within the %" PRId64 " s between samples, or left none, so a "
                    "peak may have been missed.",
                    count_phrase(summary->most.brief, "step"), interval_seconds);
    if (summary->most.lack_times)
        remarks_add(remarks, LEVEL_WARNING, "steps_lack_times",
                    "Without the columns Start and End, steps are taken to have run at once.");
    if (needs_peak_at_limit(summary))
        remarks_add(remarks, LEVEL_WARNING, "peak_at_limit",
                    "The peak is at the limit. That may be file cache, which Slurm can count and "
                    "which fills any limit, so the job may need far less. If the program's own "
                    "figure is as high, ask for more.");
}

static void remark_on_tasks(struct review *review)
{
    const struct measures *most = &review->summary.most;
    if (review->keeps_tasks)
        remarks_add(&review->remarks, LEVEL_ADVICE, "tasks_assumed",
                    "%s, so their number is unknown. Keep your lines for tasks and CPUs%s.",
                    most->launched ? "An MPI launcher started the ranks"
                                   : "This job's records do not show its tasks",
                    review->kind == REVIEW_ADVISED ? "; with them the job may get more CPUs" : "");
    else if (most->asked_node_cpus > 1)
        remarks_add(&review->remarks, LEVEL_ADVICE, "srun_asks",
                    "Its srun lines ask for %s on a node, which are kept.",
                    count_phrase(most->asked_node_cpus, "CPU"));
}

/* The policy does not know a partition's MaxTime. */
static void remark_on_time(struct review *review)
{
    int64_t minutes = needs_longer_minutes(&review->summary);
    int64_t timed_out = review->summary.timed_out;
    if (is_set(minutes))
        remarks_add(&review->remarks, LEVEL_WARNING, timed_out ? "out_of_time" : "time_tight",
                    "%s %sran out of time. Ask for %s, if the partition allows it.",
                    runs_phrase(review, count_max(timed_out, 1)), timed_out ? "" : "nearly ",
                    time_options(minutes).items[0]);
}

/* The GPUs stay in the lines: a program that is set up for four fails on two. */
static void remark_on_gpus(struct review *review)
{
    const struct measures *most = &review->summary.most;
    struct remarks *remarks = &review->remarks;
    int64_t gpus = review->summary.largest->gpus;
    if (most->gpus_absurd)
        remarks_add(
            remarks, LEVEL_WARNING, "gpus_unmeasured",
            "Slurm recorded figures that no GPU can have, so they are left out. Measure with "
            "nvidia-smi or rocm-smi.");
    if (gpus == 0 || !is_set(most->gpu_percent) || review->summary.unmeasured_nodes > 0)
        return;
    if (most->gpu_percent == 0 && most->gpu_mib == 0)
        remarks_add(remarks, LEVEL_WARNING, "gpus_unused",
                    "Slurm saw no use of its %s. It also records 0 where it cannot measure, as on "
                    "a MIG slice: check with nvidia-smi or rocm-smi before you ask for none.",
                    count_phrase(gpus, "GPU"));
    else if (most->gpu_percent < gpus * GPU_LOW_PERCENT)
        remarks_add(remarks, LEVEL_ADVICE, "gpus_underused",
                    "At its busiest it used %" PRId64 "%% of its %s. %s", most->gpu_percent / gpus,
                    count_phrase(gpus, "GPU"),
                    gpus > 1 ? "Check that the program uses them all, or ask for fewer."
                             : "It may be waiting for its input, or do as well on a smaller one.");
    if (most->gpu_mib > 0 && review->summary.completed == review->summary.jobs)
        remarks_add(remarks, LEVEL_ADVICE, "gpu_memory",
                    "With headroom, %s of GPU memory%s would do.",
                    measured_phrase(with_headroom(most->gpu_mib, review->headroom_percent)),
                    gpus > 1 ? " in all" : "");
}

static void remark_on_nodes(struct review *review)
{
    struct remarks *remarks = &review->remarks;
    if (review->kind == REVIEW_ADVISED && review->job->whole_nodes && !review->keeps_tasks)
        remarks_add(remarks, LEVEL_ADVICE, "whole_nodes",
                    "The job held whole nodes. The advice is for a job without --exclusive.");
    if (review->limited)
        remarks_add(remarks, LEVEL_WARNING, "headroom_limited",
                    "No node that this job can use has more than %s, so there is little headroom.",
                    size_phrase(review->need_mib));
    if (review->moves_to && partition_lists_types(review->moves_to))
        remarks_add(remarks, LEVEL_ADVICE, "fits_standard",
                    "This job fits the partition %s, and has no need of %s.",
                    review->moves_to->name, review->moves_from->name);
    else if (review->moves_to)
        remarks_add(remarks, LEVEL_ADVICE, "fits_standard",
                    "This job fits a standard node, where it is likely to start sooner. Remove any "
                    "line that asks for high-memory nodes.");
}

static void explain_no_samples(struct review *review, int64_t interval_seconds)
{
    if (review->summary.largest->elapsed_seconds <= interval_seconds)
        remarks_add(&review->remarks, LEVEL_WARNING, "no_samples",
                    "Slurm samples memory every %" PRId64 " s, and this job ended before it "
                    "could. Review a longer run.",
                    interval_seconds);
    else
        remarks_add(&review->remarks, LEVEL_WARNING, "no_samples",
                    "Slurm recorded no memory use for this job. That takes JobAcctGatherType in "
                    "slurm.conf, and in saved output the steps, which sacct -X leaves out.");
}

void review_add_caveats(struct review *review, int64_t interval_seconds)
{
    if (review->kind == REVIEW_NO_SAMPLES)
        explain_no_samples(review, interval_seconds);
    if (review->kind == REVIEW_NO_SAMPLES || review->kind == REVIEW_NOT_ENDED)
        return;
    remark_on_nodes(review);
    remark_on_endings(review);
    remark_on_samples(review, interval_seconds);
    remark_on_tasks(review);
    remark_on_time(review);
    remark_on_gpus(review);
}
