/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/review/steps.h"

#include "cli/util/memory.h"
#include "core/count.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* A step starts, or with figures below zero, ends. */
struct event {
    int64_t time;
    int64_t node; /* UNSET for a step that counts on every node */
    int64_t mib;
    int64_t tasks;
};

/* So that no number of steps overflows a sum. No node is this large. */
#define STEP_MAX_MIB (INT64_C(1) << 32)

static int64_t node_mib(const struct sacct_record *step, int64_t nodes)
{
    int64_t tasks_on_node = divide_up(count_max(step->tasks, 1), nodes);
    int64_t mib = step->task_peak_mib > 0 ? count_times(step->task_peak_mib, tasks_on_node)
                                          : divide_up(count_max(step->used.memory_mib, 0), nodes);
    return count_min(step->used.memory_mib > 0 ? count_min(mib, step->used.memory_mib) : mib, STEP_MAX_MIB);
}

static int64_t node_of(struct steps *steps, const char *node_list)
{
    if (!node_list || strpbrk(node_list, "[,"))
        return UNSET;
    bool is_new;
    return (int64_t)name_index_find(&steps->node_index, node_list, &is_new);
}

static void add_event(struct steps *steps, struct event event)
{
    steps->events = array_grow(steps->events, steps->event_count, sizeof(*steps->events));
    steps->events[steps->event_count++] = event;
}

/* Times are whole seconds, and one step often starts in the second in which another ends. So each
 * second has three parts: for ends, for steps that lie within it, and for starts. */
static void place_in_time(struct steps *steps, const struct sacct_record *step, int64_t times[2])
{
    if (!is_set(step->start) || step->end < step->start) {
        steps->lack_times = true;
        times[0] = (int64_t)steps->event_count;
        times[1] = times[0] + 1;
    } else if (step->start == step->end) {
        times[0] = 3 * step->start + 1;
        times[1] = times[0] + 1;
    } else {
        times[0] = 3 * step->start + 2;
        times[1] = 3 * step->end;
    }
}

void steps_add(struct steps *steps, const struct sacct_record *step, int64_t job_nodes,
               int64_t interval_seconds)
{
    bool of_srun = isdigit((unsigned char)step->step[0]);
    int64_t mib = node_mib(step, value_or(step->held.nodes, job_nodes));
    int64_t tasks = of_srun ? count_max(step->tasks, 0) : 0;
    steps->largest_mib = count_max(steps->largest_mib, mib);
    /* That step holds nothing but a sleeping process, unless someone logs in to the node. */
    steps->sampled += mib > 0 && strcmp(step->step, "extern") != 0;
    steps->srun_steps += of_srun;
    steps->brief +=
        of_srun &&
        (mib == 0 || (is_set(step->elapsed_seconds) && step->elapsed_seconds <= interval_seconds));
    steps->out_of_memory |= step->state && strncmp(step->state, "OUT_OF_ME", 9) == 0;

    int64_t times[2] = {-1, INT64_MAX};
    if (of_srun)
        place_in_time(steps, step, times);
    int64_t node = job_nodes > 1 ? node_of(steps, step->node_list) : UNSET;
    add_event(steps, (struct event){times[0], node, mib, tasks});
    add_event(steps, (struct event){times[1], node, -mib, -tasks});
}

static int compare_events(const void *first, const void *second)
{
    const struct event *a = first;
    const struct event *b = second;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    int64_t a_size = a->mib + a->tasks;
    int64_t b_size = b->mib + b->tasks;
    return (a_size > b_size) - (a_size < b_size);
}

static int64_t greatest(const int64_t *values, size_t count)
{
    int64_t most = 0;
    for (size_t i = 0; i < count; i++)
        most = count_max(most, values[i]);
    return most;
}

struct peak steps_peak(struct steps *steps)
{
    struct peak peak = {0};
    if (!steps->events)
        return peak;
    qsort(steps->events, steps->event_count, sizeof(*steps->events), compare_events);
    size_t nodes = steps->node_index.count;
    int64_t *on_node = allocate(nodes, sizeof(*on_node));
    int64_t everywhere = 0;
    int64_t tasks = 0;
    for (size_t i = 0; i < steps->event_count; i++) {
        const struct event *event = &steps->events[i];
        *(is_set(event->node) ? &on_node[event->node] : &everywhere) += event->mib;
        tasks += event->tasks;
        peak.tasks = count_max(peak.tasks, tasks);
        if (event->mib > 0)
            peak.node_mib = count_max(peak.node_mib, everywhere + (is_set(event->node)
                                                                       ? on_node[event->node]
                                                                       : greatest(on_node, nodes)));
    }
    return peak;
}
