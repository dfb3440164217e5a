/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/review/advice.h"

#include "cli/history/history.h"
#include "cli/print/options.h"
#include "cli/site/search.h"
#include "cli/util/phrase.h"

#include <string.h>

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

struct string_list time_options(int64_t minutes)
{
    struct request request = request_empty();
    request.time_minutes = minutes;
    return options_of(&request);
}

static void drop_task_options(struct string_list *options)
{
    size_t kept = 0;
    for (size_t i = 0; i < options->count; i++) {
        const char *option = options->items[i];
        if (!strstr(option, "--ntasks") && !strstr(option, "--cpus-per-") &&
            !strstr(option, "--mincpus"))
            options->items[kept++] = options->items[i];
    }
    options->count = kept;
}

static struct proposal proposal_of(const struct review *review, const struct suggestion *trial,
                                   bool keeps_tasks)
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
    if (keeps_tasks)
        drop_task_options(&proposal.options);
    proposal.time_minutes = needs_shorter_minutes(review->job, &review->summary, proposal.cpus);
    if (is_set(proposal.time_minutes))
        string_list_add(&proposal.options, "%s", time_options(proposal.time_minutes).items[0]);
    if (!review->free)
        proposal.saved_cpu_seconds = review->summary.held_cpu_seconds -
                                     count_times(proposal.cpus, review->summary.elapsed_seconds);
    return proposal;
}

static bool fits_standard(const struct cluster *cluster, const struct suggestion *trial,
                          struct suggestion *standard)
{
    const struct subject subject = {
        .cluster = cluster, .request = &trial->request, .plan = &trial->plan};
    return search_standard_nodes(&subject, standard);
}

/* Standard nodes are the many, so they come first unless they cost more than the job paid. */
static void propose(struct review *review, const struct cluster *cluster,
                    const struct suggestion *trial)
{
    struct suggestion standard;
    bool fits = fits_standard(cluster, trial, &standard);
    if (fits &&
        (review->free || standard.plan.total.cpus <=
                             count_max(review->summary.largest->cpus, trial->plan.total.cpus))) {
        review->next = proposal_of(review, &standard, review->keeps_tasks);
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
    review->next = proposal_of(review, trial, review->keeps_tasks);
    if (fits)
        review->on_standard = proposal_of(review, &standard, review->keeps_tasks);
}

/* Pinning the nodes can cost CPUs where the tasks do not divide among them. */
static bool was_better(const struct review *review)
{
    const struct run *run = review->summary.largest;
    return review->next.type && review->next.cpus > run->cpus &&
           review->need_mib <= run_node_mib(run) &&
           run->memory_mib <= count_times(run->cpus, review->next.ratio_mib);
}

static bool should_keep(const struct review *review)
{
    const struct summary *summary = &review->summary;
    const struct run *run = summary->largest;
    if (summary->out_of_memory > 0)
        return false;
    if (summary->unmeasured_nodes > 0 || was_better(review))
        return true;
    if (!is_set(run_node_mib(run)))
        return summary->early > 0 || summary->mostly_brief || review->keeps_tasks;
    bool cheaper = review->next.cpus < run->cpus || review->next.memory_mib < run->memory_mib;
    return review->keeps_tasks && review->need_mib <= run_node_mib(run) &&
           (!cheaper || review->job->whole_nodes);
}

/* With no srun, one process and the ranks of mpirun leave the same record. */
static void offer_one_task(struct review *review, const struct cluster *cluster)
{
    const struct summary *summary = &review->summary;
    if (!review->keeps_tasks || summary->largest->nodes > 1 || summary->most.launched ||
        summary->most.tasks > 1)
        return;
    struct needs needs = needs_of(review->job, summary, 1, review->headroom_percent);
    struct suggestion trial = {.request = needs.request};
    if (!plan_most(cluster, &trial, needs.least_mib, needs.wanted_mib))
        return;
    struct suggestion standard;
    bool moves = fits_standard(cluster, &trial, &standard) &&
                 standard.plan.total.cpus <= trial.plan.total.cpus;
    struct proposal proposal = proposal_of(review, moves ? &standard : &trial, false);
    if (proposal.cpus < (review->kind == REVIEW_KEEP ? summary->largest->cpus : review->next.cpus))
        review->if_one_task = proposal;
}

static void advise(struct review *review, const struct cluster *cluster)
{
    const struct summary *summary = &review->summary;
    int64_t tasks = needs_tasks(review->job, summary);
    struct needs needs = needs_of(review->job, summary, tasks, review->headroom_percent);
    struct suggestion trial = {.request = needs.request};
    review->keeps_tasks = !is_set(tasks);
    if (!plan_most(cluster, &trial, needs.least_mib, needs.wanted_mib)) {
        review->kind = REVIEW_NO_FIT;
        remarks_add_note(&review->remarks, &trial.plan.notes.items[0]);
        return;
    }
    review->need_mib = trial.request.mem_mib;
    review->basis = needs.basis;
    review->limited = review->need_mib < needs.wanted_mib;
    if (review->limited)
        remarks_add(&review->remarks, LEVEL_WARNING, "headroom_limited",
                    "No node that this job can use has more than %s, so there is little headroom.",
                    size_phrase(review->need_mib));
    propose(review, cluster, &trial);
    review->time_minutes = review->next.time_minutes;
    if (should_keep(review)) {
        review->kind = REVIEW_KEEP;
        review->next = review->on_standard = (struct proposal){0};
        review->time_minutes = needs_shorter_minutes(review->job, summary, summary->largest->cpus);
    }
    offer_one_task(review, cluster);
}

void review_make(struct review *review, const struct past_job *job,
                 const struct review_settings *settings)
{
    *review = (struct review){
        .job = job,
        .summary = summary_of(job),
        .headroom_percent = settings->headroom_percent,
        .need_mib = UNSET,
        .time_minutes = UNSET,
        .free = history_charged_cpus(settings->cluster, job->place.partition, 1) == 0,
    };
    const struct summary *summary = &review->summary;
    if (summary->ended == 0) {
        review->kind = REVIEW_NOT_ENDED;
    } else if (!is_set(summary->largest->peak_node_mib) && !is_set(summary->killed_at_mib)) {
        review->kind = REVIEW_NO_SAMPLES;
        caveats_explain_no_samples(review, settings->interval_seconds);
    } else {
        advise(review, settings->cluster);
        caveats_add(review, settings->interval_seconds);
    }
}

int64_t review_saving(const struct review *review)
{
    return count_max(count_max(review->next.saved_cpu_seconds, 0),
                     review->if_one_task.saved_cpu_seconds);
}

static int64_t percent(int64_t used, int64_t held)
{
    return is_set(used) && held > 0 ? count_plus(count_times(used, 100), held / 2) / held : UNSET;
}

struct efficiency review_efficiency(const struct review *review)
{
    const struct summary *summary = &review->summary;
    const struct run *run = summary->largest;
    return (struct efficiency){
        .cpus = percent(summary->used_cpu_seconds, summary->held_cpu_seconds),
        .memory = percent(run->peak_node_mib, run_node_mib(run)),
        .time = percent(summary->longest_seconds, value_or(run->limit_minutes, 0) * 60),
    };
}
