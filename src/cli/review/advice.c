/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/review/advice.h"
#include "cli/print/options.h"
#include "cli/site/as_typed.h"
#include "cli/site/membership.h"
#include "cli/site/search.h"
#include "cli/util/list.h"
#include "cli/util/memory.h"

#include <stdlib.h>
#include <string.h>

/* Nothing shows how much more a job that was killed for memory or time would have taken. */
#define AFTER_KILL_FACTOR 2
#define AT_LIMIT_PERCENT 95
#define SERIAL_CENTICPUS 110
#define TIME_MARGIN_PERCENT 50 /* run times vary more than peaks do */
#define TIME_STEP_MINUTES 5
#define TIME_SHORTER_PERCENT 75
#define TIME_TIGHT_PERCENT 90
#define TIDY_SMALL_MIB 100 /* the step in which memory under 1G is asked for */
#define GPU_OPTIONS "gres,gpus,gpus-per-task,gpus-per-socket,ntasks-per-gpu,tres-per-task"
#define TASK_OPTIONS "ntasks,ntasks-per-node,cpus-per-task,cpus-per-gpu,mincpus"

struct needs {
    struct request request; /* with no memory; one task a node where the tasks are unknown */
    int64_t least_mib;      /* this and the next on each node */
    int64_t wanted_mib;
    enum memory_basis basis;
};

static int64_t percent_of(int64_t amount, int64_t percent)
{
    return divide_up(count_times(amount, percent), 100);
}

int64_t with_headroom(int64_t amount, int64_t percent)
{
    return percent_of(amount, 100 + percent);
}

/* The job's tasks, or UNSET. */
static int64_t needs_tasks(const struct past_job *job, const struct summary *summary)
{
    int64_t nodes = summary->largest->nodes;
    int64_t tasks = value_or(job->tasks, summary->most.tasks);
    /* More tasks than CPUs are overcommitted, or use the rest of a whole node. */
    if (count_max(tasks, summary->most.tasks) > count_max(job->asked_cpus, nodes))
        return UNSET;
    if (!job->whole_nodes && job->asked_cpus <= nodes)
        return nodes;
    if (!is_set(tasks) || (summary->unmeasured_nodes > 0 && !is_set(job->tasks)))
        return UNSET;
    return count_max(tasks, nodes);
}

/* The CPU time of the longest run, at most. */
static int64_t work_seconds(const struct past_job *job, const struct summary *summary)
{
    return percent_of(summary->longest_seconds,
                      value_or(summary->used_centicpus, count_times(job->asked_cpus, 100)));
}

/* On fewer CPUs a run takes longer, at worst by its CPU time divided among them. */
static int64_t cpus_to_end_in_time(const struct past_job *job, const struct summary *summary)
{
    int64_t limit = summary->largest->limit_minutes;
    if (!is_set(limit) || summary->used_centicpus <= SERIAL_CENTICPUS)
        return 0;
    return divide_up(work_seconds(job, summary), limit * 60 - summary->longest_seconds);
}

static struct request shape(const struct past_job *job, const struct summary *summary,
                            int64_t tasks, int64_t headroom_percent)
{
    const struct run *run = summary->largest;
    int64_t cpus = job->whole_nodes ? run->cpus : job->asked_cpus;
    if (is_set(summary->used_centicpus)) {
        int64_t busy = divide_up(with_headroom(summary->used_centicpus, headroom_percent), 100);
        /* A program that kept one CPU busy has no use for a second. */
        busy = summary->used_centicpus <= SERIAL_CENTICPUS ? 1 : busy;
        cpus = is_set(tasks) ? busy : count_max(cpus, busy);
    }
    cpus = count_max(cpus, count_times(summary->most.asked_node_cpus, run->nodes));
    cpus = count_max(cpus, is_set(tasks) ? summary->most.tasks : 0); /* srun -n8 in a job of -c8 */
    cpus = count_max(cpus, cpus_to_end_in_time(job, summary));
    struct request request = job->where;
    request.min_nodes = request.max_nodes = run->nodes;
    request.ntasks = value_or(tasks, run->nodes);
    if (run->nodes > 1 && !is_set(request.ntasks_per_gpu))
        request.ntasks_per_node = divide_up(request.ntasks, run->nodes);
    request.cpus_per_task =
        count_max(count_min(divide_up(cpus, request.ntasks), run->cpus / request.ntasks), 1);
    return request;
}

bool needs_peak_at_limit(const struct summary *summary)
{
    const struct run *run = summary->largest;
    int64_t held_mib = run_node_mib(run);
    return summary->out_of_memory == 0 && run->peak_node_mib <= held_mib && is_set(held_mib) &&
           run->peak_node_mib >= percent_of(held_mib, AT_LIMIT_PERCENT);
}

static void want(struct needs *needs, enum memory_basis basis, int64_t mib)
{
    if (mib <= needs->wanted_mib)
        return;
    needs->wanted_mib = mib;
    needs->basis = basis;
}

/* `tasks` may be UNSET. */
static struct needs needs_of(const struct past_job *job, const struct summary *summary,
                             int64_t tasks, int64_t headroom_percent)
{
    const struct run *run = summary->largest;
    int64_t held_mib = run_node_mib(run);
    int64_t peak_mib = count_max(run->peak_node_mib, 1);
    int64_t killed_mib = count_max(summary->killed_at_mib, 0);
    struct needs needs = {.request = shape(job, summary, tasks, headroom_percent),
                          .least_mib = count_max(peak_mib, count_plus(killed_mib, 1))};
    /* Headroom above a limit that the cache has filled would grow with every review. */
    bool filled = needs_peak_at_limit(summary) && !summary_is_cut_short(summary);
    int64_t roomy_mib = with_headroom(peak_mib, headroom_percent);
    want(&needs, MEMORY_PEAK, filled ? 0 : roomy_mib);
    want(&needs, MEMORY_KILLED, count_times(killed_mib, AFTER_KILL_FACTOR));
    if (filled || summary_is_cut_short(summary) || summary->unmeasured_nodes > 0 ||
        summary->mostly_brief)
        want(&needs, MEMORY_HELD, held_mib);
    want(&needs, MEMORY_SRUN, count_min(summary->most.asked_node_mib, held_mib));
    if (!is_set(tasks))
        want(&needs, MEMORY_SPREAD, count_min(count_times(roomy_mib, run->nodes), held_mib));
    return needs;
}

static int64_t with_margin(int64_t seconds)
{
    int64_t minutes = divide_up(with_headroom(seconds, TIME_MARGIN_PERCENT), 60);
    return round_up(count_plus(minutes, TIME_STEP_MINUTES), TIME_STEP_MINUTES);
}

/* A time limit for a run on so many CPUs, or UNSET unless that is well below the present one. */
static int64_t needs_shorter_minutes(const struct past_job *job, const struct summary *summary,
                                     int64_t cpus)
{
    int64_t limit = summary->largest->limit_minutes;
    if (!is_set(limit) || summary->completed + summary->early < summary->jobs ||
        summary->timed_out > 0 || summary_is_cut_short(summary))
        return UNSET;
    /* A requeued job may have gone on from a checkpoint. */
    int64_t seconds = summary->longest_seconds + summary->requeued_seconds;
    if (cpus < summary->largest->cpus)
        seconds = count_plus(seconds, divide_up(work_seconds(job, summary), cpus));
    int64_t minutes = with_margin(seconds);
    return minutes <= percent_of(limit, TIME_SHORTER_PERCENT) ? minutes : UNSET;
}

int64_t needs_longer_minutes(const struct summary *summary)
{
    int64_t limit = summary->largest->limit_minutes;
    if (!is_set(limit))
        return UNSET;
    if (summary->timed_out > 0)
        return limit * AFTER_KILL_FACTOR;
    bool tight = summary->longest_seconds > percent_of(limit * 60, TIME_TIGHT_PERCENT);
    return tight ? with_margin(summary->longest_seconds) : UNSET;
}

static bool is_taken(const struct cluster *cluster, struct suggestion *tried, int64_t mib)
{
    tried->request.mem_mib = mib;
    plan_unless_billed(cluster, &tried->request, &tried->plan);
    return tried->plan.status != PLAN_REFUSED;
}

/* Plans the most memory from `least` to `most` that the policy takes, or the refusal of `least`. */
static bool plan_most(const struct cluster *cluster, struct suggestion *tried, int64_t least,
                      int64_t most)
{
    if (is_taken(cluster, tried, most))
        return true;
    while (most - least > 1) {
        int64_t middle = least + (most - least) / 2;
        *(is_taken(cluster, tried, middle) ? &least : &most) = middle;
    }
    return is_taken(cluster, tried, least);
}

/* Unless the policy fills it, memory is granted as asked. Rounds it up to a figure that a person
 * would type, as far as that takes no more CPUs and no more than the job held. */
static void tidy_memory(const struct cluster *cluster, struct suggestion *tried, int64_t held_mib)
{
    int64_t mib = tried->request.mem_mib;
    int64_t tidy = round_up(mib, mib > 1000 ? 1024 : TIDY_SMALL_MIB);
    if (mib <= held_mib)
        tidy = count_min(tidy, held_mib);
    const struct plan *plan = &tried->plan;
    struct suggestion other = {.request = tried->request};
    if (is_taken(cluster, &other, tidy) && other.plan.status == plan->status &&
        (plan->status != PLAN_PLANNED ||
         (other.plan.type == plan->type && other.plan.total.cpus == plan->total.cpus)))
        is_taken(cluster, tried, tidy);
}

struct string_list time_options(int64_t minutes)
{
    struct request request = request_empty();
    request.time_minutes = minutes;
    return options_of(&request);
}

static void drop_options(struct string_list *options, const char *names)
{
    size_t kept = 0;
    for (size_t i = 0; i < options->count; i++) {
        const char *name = options->items[i] + strlen("--");
        if (!list_has_item(names, (struct item){name, strcspn(name, "=")}))
            options->items[kept++] = options->items[i];
    }
    options->count = kept;
}

static struct proposal proposal_of(const struct review *review, const struct suggestion *tried,
                                   bool keeps_tasks)
{
    const struct plan *plan = &tried->plan;
    const struct request *request = &tried->request;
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
    /* The records do not tell how the GPUs were asked for, which decides what each task sees. */
    drop_options(&proposal.options, GPU_OPTIONS);
    if (keeps_tasks)
        drop_options(&proposal.options, TASK_OPTIONS);
    proposal.time_minutes = needs_shorter_minutes(review->job, &review->summary, proposal.cpus);
    /* Whoever pastes the lines must not run out of time again. */
    if (review->summary.timed_out > 0)
        proposal.time_minutes = needs_longer_minutes(&review->summary);
    if (is_set(proposal.time_minutes))
        string_list_add(&proposal.options, "%s", time_options(proposal.time_minutes).items[0]);
    int64_t units = proposal.cpus;
    if (review->billed && proposal.type)
        units = count_max(units, proposal.memory_mib / proposal.ratio_mib);
    if (!review->free)
        proposal.saved_cpu_seconds =
            review->paid_cpu_seconds - count_times(units, review->summary.elapsed_seconds);
    return proposal;
}

static bool fits_standard(const struct cluster *cluster, const struct suggestion *tried,
                          struct suggestion *standard)
{
    const struct subject subject = {
        .cluster = cluster, .request = &tried->request, .plan = &tried->plan};
    return tried->plan.mode != MODE_BILL && search_standard_nodes(&subject, standard);
}

/* Most nodes are standard ones, so those are advised unless they cost more than the job paid. */
static void propose(struct review *review, const struct cluster *cluster,
                    const struct suggestion *tried)
{
    struct suggestion standard;
    bool fits = fits_standard(cluster, tried, &standard);
    if (fits &&
        (review->free || standard.plan.total.cpus <=
                             count_max(review->summary.largest->cpus, tried->plan.total.cpus))) {
        review->next = proposal_of(review, &standard, review->keeps_tasks);
        review->moves_to = standard.plan.partition;
        review->moves_from = tried->plan.partition;
        return;
    }
    review->next = proposal_of(review, tried, review->keeps_tasks);
    if (fits)
        review->on_standard = proposal_of(review, &standard, review->keeps_tasks);
}

/* Whether the job's own request was enough and cheaper. A proposal fixes the number of nodes,
 * which can cost CPUs where the tasks do not divide among them. */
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
        return summary_is_cut_short(summary) || summary->mostly_brief || review->keeps_tasks;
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
    struct suggestion tried = {.request = needs.request};
    if (!plan_most(cluster, &tried, needs.least_mib, needs.wanted_mib))
        return;
    tidy_memory(cluster, &tried, run_node_mib(summary->largest));
    struct suggestion standard;
    bool moves = fits_standard(cluster, &tried, &standard) &&
                 standard.plan.total.cpus <= tried.plan.total.cpus;
    struct proposal proposal = proposal_of(review, moves ? &standard : &tried, false);
    if (proposal.cpus < (review->kind == REVIEW_KEEP ? summary->largest->cpus : review->next.cpus))
        review->if_one_task = proposal;
}

static void advise(struct review *review, const struct cluster *cluster)
{
    const struct summary *summary = &review->summary;
    int64_t tasks = needs_tasks(review->job, summary);
    struct needs needs = needs_of(review->job, summary, tasks, review->headroom_percent);
    struct suggestion tried = {.request = needs.request};
    review->keeps_tasks = !is_set(tasks);
    if (!plan_most(cluster, &tried, needs.least_mib, needs.wanted_mib)) {
        review->kind = REVIEW_NO_FIT;
        remarks_add_note(&review->remarks, &tried.plan.notes.items[0]);
        return;
    }
    review->need_mib = tried.request.mem_mib;
    review->basis = needs.basis;
    review->limited = review->need_mib < needs.wanted_mib;
    tidy_memory(cluster, &tried, run_node_mib(summary->largest));
    propose(review, cluster, &tried);
    review->time_minutes = summary->timed_out > 0 ? UNSET : review->next.time_minutes;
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
    const struct partition *partition = partition_named(settings->cluster, job->where.partition);
    *review = (struct review){
        .job = job,
        .summary = summary_of(job),
        .headroom_percent = settings->headroom_percent,
        .need_mib = UNSET,
        .time_minutes = UNSET,
        .free = partition && partition->free,
        .billed = partition && !partition->free && partition->mode == MODE_BILL,
    };
    const struct summary *summary = &review->summary;
    int64_t memory_units =
        review->billed ? summary->largest->memory_mib / partition->mem_per_cpu_mib : 0;
    review->paid_cpu_seconds =
        count_max(summary->held_cpu_seconds,
                  count_times(count_max(memory_units, 0), summary->elapsed_seconds));
    if (summary->ended == 0) {
        review->kind = REVIEW_NOT_ENDED;
    } else if (!is_set(summary->largest->peak_node_mib) && !is_set(summary->killed_at_mib)) {
        review->kind = REVIEW_NO_SAMPLES;
    } else {
        advise(review, settings->cluster);
    }
}

/* The most that any of its proposals saves, or 0. */
static int64_t review_saving(const struct review *review)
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

static int compare_worst_first(const void *first, const void *second)
{
    const struct listed_job *a = first;
    const struct listed_job *b = second;
    if (a->saved_cpu_seconds != b->saved_cpu_seconds)
        return a->saved_cpu_seconds < b->saved_cpu_seconds ? 1 : -1;
    return (a->job > b->job) - (a->job < b->job);
}

struct job_list job_list_make(const struct usage *usage, const struct review_settings *settings,
                              bool worst_first)
{
    struct job_list list = {.items = allocate(usage->job_count, sizeof(*list.items))};
    for (size_t i = 0; i < usage->job_count; i++) {
        size_t mark = memory_mark();
        struct review review;
        review_make(&review, &usage->jobs[i], settings);
        const struct summary *summary = &review.summary;
        bool alike = summary->jobs == 1 || summary->completed == summary->jobs;
        if (summary->ended > 0)
            list.items[list.count++] = (struct listed_job){
                .job = review.job,
                .state = alike ? summary->state : NULL,
                .jobs = summary->jobs,
                .efficiency = review_efficiency(&review),
                .billed = review.billed,
                .paid_cpu_seconds = review.paid_cpu_seconds,
                .saved_cpu_seconds = review_saving(&review),
                .if_one_task = review.if_one_task.saved_cpu_seconds > 0,
            };
        memory_release(mark);
    }
    if (worst_first)
        qsort(list.items, list.count, sizeof(*list.items), compare_worst_first);
    return list;
}
