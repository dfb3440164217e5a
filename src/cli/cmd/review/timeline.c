/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/review/timeline.h"

#include "cli/util/memory.h"
#include "core/count.h"

#include <stdlib.h>

/* So that no number of steps overflows a sum. No node is this large. */
#define AMOUNT_MAX (INT64_C(1) << 32)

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

void timeline_add(struct timeline *timeline, struct stay stay, int64_t amount)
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

int64_t timeline_peak(struct timeline *timeline, size_t nodes)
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
