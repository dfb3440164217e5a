/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Questions to a finished plan. plan/planner.c makes one. */
#include "core/plan.h"

int64_t plan_cpu_minutes(const struct plan *plan)
{
    int64_t minutes = plan->job.time_minutes;
    if (plan->partition->free)
        return 0;
    if (!is_set(minutes) || minutes == TIME_UNLIMITED)
        return UNSET;
    return count_times(plan->total.cpus, minutes);
}

/* "10 CPUs and 50G on 1 standard node, partition standard." */
static void describe_grant(const struct plan *plan, struct text *text)
{
    text_add_count(text, plan->total.cpus, "CPU");
    text_add(text, " and ");
    text_add_size(text, plan->total.memory_mib);
    text_add(text, plan->nodes_fixed ? " on " : " on at least ");
    text_add_number(text, plan->nodes);
    text_add(text, " ");
    node_type_describe(plan->type, text);
    text_add(text, plan->nodes == 1 ? " node" : " nodes");
    /* A reservation may have a partition of its own. */
    if (plan->job.partition || !plan->job.reservation) {
        text_add(text, ", partition ");
        text_add(text, plan->partitions);
    }
    text_add(text, ".");
}

static void add_notes(const struct plan *plan, enum note_level level, const char *before,
                      const char *label, struct text *text)
{
    for (size_t i = 0; i < plan->note_count; i++) {
        const struct note *note = &plan->notes[i];
        if (note_is_announced(note) && note_level(note) == level) {
            text_add(text, level == LEVEL_WARNING ? "\n" : "");
            text_add(text, before);
            text_add(text, label);
            note_describe(note, text);
        }
    }
}

void plan_describe_notice(const struct plan *plan, const char *prefix, struct text *text)
{
    size_t first = 0;
    while (first < plan->note_count && !note_is_announced(&plan->notes[first]))
        first++;
    if (first == plan->note_count)
        return;
    text_add(text, prefix);
    if (plan->status != PLAN_PLANNED) {
        note_describe(&plan->notes[first], text);
        return;
    }
    describe_grant(plan, text);
    add_notes(plan, LEVEL_CHANGE, " ", "", text);
    add_notes(plan, LEVEL_WARNING, prefix, "Warning: ", text);
}
