/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the steps of one run show. Slurm keeps each task's peak but not its moment, so the peaks of
 * tasks and steps that ran together are added, which gives an upper bound. A timeline for each
 * figure holds the starts and ends of the steps, and a sweep over it finds the highest sum. */
#include "cli/history/original.h"
#include "cli/review/usage.h"
#include "cli/util/format.h"
#include "cli/util/list.h"
#include "cli/util/memory.h"
#include "core/count.h"
#include "core/syntax/hostlist.h"

#include <ctype.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* So that no number of steps overflows a sum. No node is this large. */
#define AMOUNT_MAX (INT64_C(1) << 32)
/* What MPI libraries have srun start on each node, to start the ranks there. */
#define LAUNCHERS "orted,prted,pmi_proxy,hydra_pmi_proxy,hydra_bstrap_proxy,mpispawn"
#define NODES_LISTED_MAX 65536
/* A script that only starts steps takes less CPU time than this, or than a tenth of theirs. */
#define SCRIPT_CPU_SECONDS 10
#define FIRST_INSTANT_MIB 32 /* a step has less than this when it starts */
#define GPU_MIB_MAX (INT64_C(1) << 20)
#define NODE_GPUS_MAX 64

struct timeline {
    struct event *events;
    size_t count;
};

struct steps {
    int64_t job_nodes;
    int64_t job_gpus;     /* the most that it can have, where Slurm does not record them */
    const char *job_line; /* its command line, or NULL */
    struct sampling sampling;

    struct measures seen;
    struct timeline mib, tasks, asked_cpus, asked_mib, gpu_percent, gpu_mib;
    struct name_index node_index; /* of the nodes that have a step to themselves */
    struct name_index sampled_nodes;
    int64_t inherited_tasks; /* of an srun that named none */
    int64_t widest_tasks;
    bool overlap;
    bool gpus_recorded;
    struct {
        int64_t mib;
        int64_t cpu_seconds;
    } script, srun;
};

/* When and where a step ran. */
struct stay {
    int64_t from;
    int64_t until;
    int64_t node; /* its number; UNSET for a step that counts on every node */
};

/* A step starts, or with an amount below zero, ends. */
struct event {
    int64_t time;
    int64_t node;
    int64_t amount;
};

static void add_event(struct timeline *timeline, struct event event)
{
    timeline->events = array_grow(timeline->events, timeline->count, sizeof(event));
    timeline->events[timeline->count++] = event;
}

/* An amount below 1 adds nothing. */
static void timeline_add(struct timeline *timeline, struct stay stay, int64_t amount)
{
    if (amount < 1)
        return;
    amount = count_min(amount, AMOUNT_MAX);
    add_event(timeline, (struct event){stay.from, stay.node, amount});
    add_event(timeline, (struct event){stay.until, stay.node, -amount});
}

static int compare_events(const void *first, const void *second)
{
    const struct event *a = first;
    const struct event *b = second;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->amount > b->amount) - (a->amount < b->amount);
}

static int64_t greatest(const int64_t *values, size_t count)
{
    int64_t most = 0;
    for (size_t i = 0; i < count; i++)
        most = count_max(most, values[i]);
    return most;
}

/* On the busiest node. The nodes' numbers are below `nodes`. */
static int64_t timeline_peak(struct timeline *timeline, size_t nodes)
{
    if (!timeline->events)
        return 0;
    qsort(timeline->events, timeline->count, sizeof(*timeline->events), compare_events);
    int64_t *on_node = allocate(nodes, sizeof(*on_node));
    int64_t everywhere = 0;
    int64_t peak = 0;
    for (size_t i = 0; i < timeline->count; i++) {
        const struct event *event = &timeline->events[i];
        *(is_set(event->node) ? &on_node[event->node] : &everywhere) += event->amount;
        if (event->amount > 0)
            peak = count_max(peak, everywhere + (is_set(event->node) ? on_node[event->node]
                                                                     : greatest(on_node, nodes)));
    }
    return peak;
}

static int64_t node_mib(const struct sacct_record *step, int64_t nodes)
{
    int64_t sum = step->used.memory_mib;
    int64_t tasks_on_node = divide_up(count_max(step->tasks, 1), nodes);
    int64_t mib = step->task_peak_mib > 0 ? count_times(step->task_peak_mib, tasks_on_node)
                                          : divide_up(count_max(sum, 0), nodes);
    return sum > 0 ? count_min(mib, sum) : mib;
}

static int64_t node_of(struct steps *steps, const char *node_list)
{
    if (steps->job_nodes == 1 || !node_list || strpbrk(node_list, "[,"))
        return UNSET;
    bool is_new;
    return (int64_t)name_index_find(&steps->node_index, node_list, &is_new);
}

/* Times are whole seconds, and one step often starts in the second in which another ends. So each
 * second has three parts: for ends, for steps that lie within it, and for starts. */
static void place_in_time(struct steps *steps, const struct sacct_record *step, struct stay *stay)
{
    if (!is_set(step->start) || step->end < step->start) {
        steps->seen.lack_times = true;
    } else if (step->start == step->end) {
        stay->from = 3 * step->start + 1;
        stay->until = stay->from + 1;
    } else {
        stay->from = 3 * step->start + 2;
        stay->until = 3 * step->end;
    }
}

static void add_sampled_nodes(struct steps *steps, const char *node_list, int64_t nodes)
{
    steps->seen.nodes = count_max(steps->seen.nodes, nodes);
    if (!node_list || steps->seen.nodes >= steps->job_nodes)
        return;
    int64_t count = count_min(hostlist_count(node_list), NODES_LISTED_MAX);
    for (int64_t i = 0; i < count; i++) {
        char name[256];
        struct text text = text_on(name, sizeof(name));
        hostlist_name(node_list, i, &text);
        bool is_new;
        name_index_find(&steps->sampled_nodes, name, &is_new);
    }
    steps->seen.nodes = count_max(steps->seen.nodes, (int64_t)steps->sampled_nodes.count);
}

static bool has_option(const struct sacct_record *step, const char *option)
{
    return step->submit_line && strstr(step->submit_line, option);
}

/* srun fails, or waits its turn, in a job that has less than its own options ask for. */
static void add_options(struct steps *steps, const struct sacct_record *step, struct stay stay,
                        int64_t nodes)
{
    struct submit_line line;
    size_t mark = memory_mark();
    submit_line_read(&line, step->submit_line);
    memory_release(mark); /* only its numbers are used */
    const struct request *asked = &line.request;
    if (asked->origin != ORIGIN_INTERACTIVE)
        return;
    if (!is_set(asked->ntasks) && !is_set(asked->ntasks_per_node) && !is_set(asked->min_nodes) &&
        nodes == steps->job_nodes)
        steps->inherited_tasks = count_max(steps->inherited_tasks, step->tasks);
    /* The options of an srun that made the job are its request, which the advice replaces. */
    if (steps->job_line && strcmp(steps->job_line, step->submit_line) == 0)
        return;
    int64_t cpus = count_times(divide_up(count_max(step->tasks, 1), nodes),
                               count_max(asked->cpus_per_task, 1));
    int64_t mib =
        asked->mem_per_cpu_mib > 0 ? count_times(asked->mem_per_cpu_mib, cpus) : asked->mem_mib;
    cpus = is_set(asked->cpus_per_task) ? cpus : 0;
    steps->seen.asked_node_cpus = count_max(steps->seen.asked_node_cpus, cpus);
    steps->seen.asked_node_mib = count_max(steps->seen.asked_node_mib, mib);
    if (has_option(step, " --overlap")) {
        steps->overlap = true;
    } else {
        timeline_add(&steps->asked_cpus, stay, cpus);
        timeline_add(&steps->asked_mib, stay, mib);
    }
}

static void add_tasks(struct steps *steps, const struct sacct_record *step, struct stay stay,
                      int64_t nodes)
{
    if ((step->name && list_has(LAUNCHERS, step->name)) ||
        has_option(step, " --external-launcher")) {
        steps->seen.launched = true;
        return;
    }
    add_options(steps, step, stay, nodes);
    steps->widest_tasks = count_max(steps->widest_tasks, step->tasks);
    stay.node = UNSET;
    timeline_add(&steps->tasks, stay, step->tasks);
}

bool sampling_shows_peak(struct sampling sampling, int64_t seconds, int64_t mib)
{
    /* The one sample of a shorter time is from its first instant. That is also all that a node
     * records if its kernel keeps no peak. */
    return sampling.interval_seconds == 0 || seconds > sampling.interval_seconds ||
           (sampling.cgroup_peak && mib > FIRST_INSTANT_MIB);
}

struct steps *steps_start(struct steps *steps, const struct sacct_record *job,
                          struct sampling sampling)
{
    int64_t nodes = count_max(job->held.nodes, 1);
    steps = steps ? steps : allocate(1, sizeof(*steps));
    *steps = (struct steps){
        .job_nodes = nodes,
        .job_gpus = job->held.gpus > 0 ? job->held.gpus : count_times(nodes, NODE_GPUS_MAX),
        .job_line = job->submit_line ? string_printf("%s", job->submit_line) : NULL,
        .sampling = sampling,
    };
    return steps;
}

/* For a GPU that it cannot measure, a driver may give the largest number of its type. Tasks that
 * share a GPU can each report all of it. */
static void add_gpus(struct steps *steps, const struct sacct_record *step, struct stay stay)
{
    int64_t shares = count_times(steps->job_gpus, count_max(step->tasks, 1));
    steps->seen.gpus_absurd |= step->used.gpu_percent > count_times(shares, 100) ||
                               step->used.gpu_mib > count_times(shares, GPU_MIB_MAX);
    steps->gpus_recorded |= is_set(step->used.gpu_percent) || is_set(step->used.gpu_mib);
    stay.node = UNSET;
    timeline_add(&steps->gpu_percent, stay, step->used.gpu_percent);
    timeline_add(&steps->gpu_mib, stay, step->used.gpu_mib);
}

void steps_add(struct steps *steps, const struct sacct_record *step)
{
    struct measures *seen = &steps->seen;
    bool of_srun = isdigit((unsigned char)step->step[0]);
    /* That step holds nothing but a sleeping process, unless someone logs in to the node. */
    bool external = strcmp(step->step, "extern") == 0;
    int64_t nodes = of_srun || external ? value_or(step->held.nodes, steps->job_nodes) : 1;
    int64_t mib = node_mib(step, nodes);
    int64_t cpu_seconds = count_max(step->cpu_seconds, 0);
    bool brief = of_srun &&
                 (mib == 0 || (is_set(step->elapsed_seconds) &&
                               !sampling_shows_peak(steps->sampling, step->elapsed_seconds, mib)));
    struct stay stay = {-1, INT64_MAX, node_of(steps, step->node_list)};
    if (of_srun) {
        place_in_time(steps, step, &stay);
        add_tasks(steps, step, stay, nodes);
        seen->srun_steps++;
        steps->srun.mib = count_max(steps->srun.mib, mib);
        steps->srun.cpu_seconds = count_plus(steps->srun.cpu_seconds, cpu_seconds);
    } else if (!external) {
        steps->script.mib = mib;
        steps->script.cpu_seconds = cpu_seconds;
    }
    seen->largest_mib = count_max(seen->largest_mib, mib);
    seen->sampled += mib > 0 && !external;
    seen->out_of_memory |= step->state && strncmp(step->state, "OUT_OF_ME", 9) == 0;
    if (brief) {
        seen->brief++;
        seen->brief_seconds = count_plus(seen->brief_seconds, count_max(step->elapsed_seconds, 0));
    } else if (mib > 0 && !external) {
        add_sampled_nodes(steps, step->node_list, nodes);
    }
    timeline_add(&steps->mib, stay, mib);
    add_gpus(steps, step, stay);
}

/* sacct has no task count for a job, but an srun that names no count inherits the job's. Other
 * steps show it only if they did the job's work. One task on each node is more likely a launcher.
 */
static int64_t job_tasks(struct steps *steps)
{
    if (steps->inherited_tasks > 0)
        return steps->inherited_tasks;
    int64_t tasks = timeline_peak(&steps->tasks, 0);
    bool script_worked =
        steps->script.mib > steps->srun.mib ||
        steps->script.cpu_seconds > count_max(steps->srun.cpu_seconds / 10, SCRIPT_CPU_SECONDS);
    bool sum_in_doubt = tasks > steps->widest_tasks && (steps->overlap || steps->seen.lack_times);
    bool one_a_node = steps->job_nodes > 1 && tasks <= steps->job_nodes;
    return tasks == 0 || steps->seen.launched || script_worked || sum_in_doubt || one_a_node
               ? UNSET
               : tasks;
}

struct measures steps_measure(struct steps *steps)
{
    struct measures seen = steps->seen;
    size_t nodes = steps->node_index.count;
    seen.node_mib = timeline_peak(&steps->mib, nodes);
    seen.tasks = job_tasks(steps);
    seen.asked_node_cpus =
        count_max(seen.asked_node_cpus, timeline_peak(&steps->asked_cpus, nodes));
    seen.asked_node_mib = count_max(seen.asked_node_mib, timeline_peak(&steps->asked_mib, nodes));
    bool gpus_measured = steps->gpus_recorded && !seen.gpus_absurd;
    seen.gpu_percent = gpus_measured ? count_min(timeline_peak(&steps->gpu_percent, 0),
                                                 count_times(steps->job_gpus, 100))
                                     : UNSET;
    seen.gpu_mib = gpus_measured ? timeline_peak(&steps->gpu_mib, 0) : UNSET;
    seen.lack_times &= seen.srun_steps > 1;
    return seen;
}
