/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/review/review.h"

#include "cli/answer/history/history.h"
#include "cli/answer/options.h"
#include "cli/answer/search.h"
#include "cli/util/phrase.h"

#include <inttypes.h>
#include <stdlib.h>

/* Nothing shows how much more a job that was killed for memory would have taken. */
#define AFTER_KILL_FACTOR 2

static int64_t with_headroom(const struct review *review, int64_t amount)
{
    return divide_up(count_times(amount, 100 + review->headroom_percent), 100);
}

/* The same tasks on the same number of nodes, with the CPUs that they kept busy. */
static struct request shape_request(const struct review *review)
{
    const struct past_job *job = review->job;
    const struct summary *summary = &review->summary;
    const struct run *run = summary->largest;
    int64_t tasks = value_or(job->tasks, count_min(summary->tasks, job->asked_cpus));
    tasks = count_max(tasks, run->nodes);
    int64_t cpus = is_set(summary->used_centicpus)
                       ? divide_up(with_headroom(review, summary->used_centicpus), 100)
                       : job->asked_cpus;
    struct request request = job->place;
    request.min_nodes = request.max_nodes = run->nodes;
    request.ntasks = tasks;
    if (run->nodes > 1)
        request.ntasks_per_node = divide_up(tasks, run->nodes);
    request.cpus_per_task = count_max(count_min(divide_up(cpus, tasks), run->cpus / tasks), 1);
    return request;
}

static bool is_taken(const struct cluster *cluster, struct suggestion *trial, int64_t mib)
{
    trial->request.mem_mib = mib;
    plan_request(cluster, &trial->request, &trial->plan);
    return trial->plan.status != PLAN_REFUSED;
}

/* Plans the most memory from `least` to `most` that the policy takes, or the refusal of `least`. */
static bool plan_most(const struct cluster *cluster, struct suggestion *trial, int64_t least,
                      int64_t most)
{
    if (is_taken(cluster, trial, most))
        return true;
    while (most - least > 1) {
        int64_t middle = least + (most - least) / 2;
        *(is_taken(cluster, trial, middle) ? &least : &most) = middle;
    }
    return is_taken(cluster, trial, least);
}

static struct proposal proposal_of(const struct review *review, const struct suggestion *trial)
{
    const struct plan *plan = &trial->plan;
    const struct request *request = &trial->request;
    struct proposal proposal = {
        .options = options_granted(request, plan),
        .cpus = count_times(request->ntasks, request->cpus_per_task),
        .memory_mib = count_times(request->mem_mib, request->min_nodes),
    };
    if (plan->status == PLAN_PLANNED) {
        proposal.type = plan->type;
        proposal.node_name = plan->node_name;
        proposal.ratio_mib = plan->ratio_mib;
        proposal.cpus = plan->total.cpus;
        proposal.memory_mib = plan->total.memory_mib;
    }
    if (!review->free)
        proposal.saved_cpu_seconds = review->summary.held_cpu_seconds -
                                     count_times(proposal.cpus, review->summary.elapsed_seconds);
    return proposal;
}

/* Standard nodes are the many, so they come first unless they cost more than the job paid. */
static void propose(struct review *review, const struct cluster *cluster,
                    const struct suggestion *trial)
{
    const struct subject subject = {
        .cluster = cluster, .request = &trial->request, .plan = &trial->plan};
    struct suggestion standard;
    bool fits = search_standard_nodes(&subject, &standard);
    if (fits &&
        (review->free || standard.plan.total.cpus <=
                             count_max(review->summary.largest->cpus, trial->plan.total.cpus))) {
        review->next = proposal_of(review, &standard);
        if (partition_lists_types(standard.plan.partition))
            remarks_add(&review->remarks, LEVEL_ADVICE, "fits_standard",
                        "This job fits the partition %s, and has no need of %s.",
                        standard.plan.partition->name, trial->plan.partition->name);
        else
            remarks_add(
                &review->remarks, LEVEL_ADVICE, "fits_standard",
                "This job fits a standard node, where it is likely to start sooner. Remove any "
                "line that asks for high-memory nodes.");
        return;
    }
    review->next = proposal_of(review, trial);
    if (fits)
        review->on_standard = proposal_of(review, &standard);
}

/* Pinning the nodes can cost CPUs where the tasks do not divide among them. */
static bool was_better(const struct review *review)
{
    const struct run *run = review->summary.largest;
    return review->next.type && review->summary.out_of_memory == 0 &&
           review->next.cpus > run->cpus && review->need_mib <= run_node_mib(run) &&
           run->memory_mib <= count_times(run->cpus, review->next.ratio_mib);
}

static void advise(struct review *review, const struct cluster *cluster)
{
    const struct summary *summary = &review->summary;
    int64_t peak_mib = count_max(summary->largest->peak_node_mib, 1);
    int64_t killed_mib = count_max(summary->killed_at_mib, 0);
    int64_t wanted_mib =
        count_max(with_headroom(review, peak_mib), count_times(killed_mib, AFTER_KILL_FACTOR));
    struct suggestion trial = {.request = shape_request(review)};
    if (!plan_most(cluster, &trial, count_max(peak_mib, count_plus(killed_mib, 1)), wanted_mib)) {
        review->kind = REVIEW_NO_FIT;
        remarks_add_note(&review->remarks, &trial.plan.notes[0]);
        return;
    }
    review->need_mib = trial.request.mem_mib;
    review->limited = review->need_mib < wanted_mib;
    if (review->limited)
        remarks_add(&review->remarks, LEVEL_WARNING, "headroom_limited",
                    "No node that this job can use has more than %s, so there is little headroom.",
                    size_phrase(review->need_mib));
    propose(review, cluster, &trial);
    if (was_better(review)) {
        review->kind = REVIEW_KEEP;
        review->next.options.count = review->on_standard.options.count = 0;
    }
}

/* "The job" or "3 of the array's tasks". */
static const char *runs_phrase(const struct review *review, int64_t count)
{
    return review->job->run_count > 1 ? string_printf("%" PRId64 " of the array's jobs", count)
                                      : "The job";
}

static void remark_on_runs(struct review *review, int64_t interval_seconds)
{
    const struct summary *summary = &review->summary;
    struct remarks *remarks = &review->remarks;
    if (summary->out_of_memory > 0)
        remarks_add(remarks, LEVEL_WARNING, "out_of_memory",
                    "%s ran out of memory, and how much more it needs is unknown. Review the "
                    "next run too.",
                    runs_phrase(review, summary->out_of_memory));
    if (summary->early > 0)
        remarks_add(remarks, LEVEL_WARNING, "ended_early",
                    "%s did not complete, and a full run may need more.",
                    runs_phrase(review, summary->early));
    if (summary->sampled > 0 && summary->sampled < summary->ended)
        remarks_add(remarks, LEVEL_WARNING, "some_unsampled", "%s left no sample of memory.",
                    runs_phrase(review, summary->ended - summary->sampled));
    if ((size_t)summary->ended < review->job->run_count)
        remarks_add(remarks, LEVEL_WARNING, "some_not_ended",
                    "Some of the array's jobs have not run to an end, and are not counted.");
    if (summary->brief_steps > 0)
        remarks_add(remarks, LEVEL_WARNING, "brief_steps",
                    "%s ended within the %" PRId64 " s between samples, or left none, so a "
                    "peak may have been missed.",
                    count_phrase(summary->brief_steps, "step"), interval_seconds);
    if (summary->steps_lack_times)
        remarks_add(remarks, LEVEL_WARNING, "steps_lack_times",
                    "Without the columns Start and End, steps are taken to have run in turn.");
    if (!is_set(review->job->tasks) && summary->tasks == 0 && review->job->asked_cpus > 1 &&
        review->next.cpus > 1 && review->next.options.count > 0)
        remarks_add(remarks, LEVEL_ADVICE, "tasks_assumed",
                    "The job ran no srun, so this assumes one task a node. If it starts several, "
                    "as mpirun does, keep your --ntasks and --cpus-per-task.");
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

void review_make(struct review *review, const struct past_job *job,
                 const struct review_settings *settings)
{
    *review = (struct review){
        .job = job,
        .summary = summary_of(job),
        .headroom_percent = settings->headroom_percent,
        .need_mib = UNSET,
        .free = history_charged_cpus(settings->cluster, job->place.partition, 1) == 0,
    };
    if (review->summary.ended == 0) {
        review->kind = REVIEW_NOT_ENDED;
    } else if (review->summary.sampled == 0 && !is_set(review->summary.killed_at_mib)) {
        review->kind = REVIEW_NO_SAMPLES;
        explain_no_samples(review, settings->interval_seconds);
    } else {
        advise(review, settings->cluster);
        remark_on_runs(review, settings->interval_seconds);
    }
}
