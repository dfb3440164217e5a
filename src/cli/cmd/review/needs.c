/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/review/needs.h"

/* Nothing shows how much more a job that was killed for memory or time would have taken. */
#define AFTER_KILL_FACTOR 2
#define AT_LIMIT_PERCENT 95
#define SERIAL_CENTICPUS 110
#define TIME_MARGIN_PERCENT 50 /* run times vary more than peaks do */
#define TIME_STEP_MINUTES 5
#define TIME_SHORTER_PERCENT 75
#define TIME_TIGHT_PERCENT 90

static int64_t percent_of(int64_t amount, int64_t percent)
{
    return divide_up(count_times(amount, percent), 100);
}

int64_t with_headroom(int64_t amount, int64_t percent)
{
    return percent_of(amount, 100 + percent);
}

int64_t needs_tasks(const struct past_job *job, const struct summary *summary)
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
        cpus = is_set(tasks) ? busy : count_max(cpus, busy);
    }
    cpus = count_max(cpus, count_times(summary->most.asked_node_cpus, run->nodes));
    cpus = count_max(cpus, cpus_to_end_in_time(job, summary));
    struct request request = job->place;
    request.min_nodes = request.max_nodes = run->nodes;
    request.ntasks = value_or(tasks, run->nodes);
    if (run->nodes > 1)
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

struct needs needs_of(const struct past_job *job, const struct summary *summary, int64_t tasks,
                      int64_t headroom_percent)
{
    const struct run *run = summary->largest;
    int64_t held_mib = run_node_mib(run);
    int64_t peak_mib = count_max(run->peak_node_mib, 1);
    int64_t killed_mib = count_max(summary->killed_at_mib, 0);
    struct needs needs = {.request = shape(job, summary, tasks, headroom_percent),
                          .least_mib = count_max(peak_mib, count_plus(killed_mib, 1))};
    /* Headroom above a limit that the cache has filled would grow with every review. */
    bool filled = needs_peak_at_limit(summary) && summary->early == 0;
    int64_t roomy_mib = with_headroom(peak_mib, headroom_percent);
    want(&needs, MEMORY_PEAK, filled ? 0 : roomy_mib);
    want(&needs, MEMORY_KILLED, count_times(killed_mib, AFTER_KILL_FACTOR));
    if (filled || summary->early > 0 || summary->unmeasured_nodes > 0 || summary->mostly_brief)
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

int64_t needs_shorter_minutes(const struct past_job *job, const struct summary *summary,
                              int64_t cpus)
{
    int64_t limit = summary->largest->limit_minutes;
    if (!is_set(limit) || summary->completed < summary->jobs)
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
