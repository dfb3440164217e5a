/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Questions to a finished plan. plan/planner.c makes one. */
#include "core/plan.h"

bool plan_has_note(const struct plan *plan, enum note_code code)
{
    for (size_t i = 0; i < plan->notes.count; i++) {
        if (plan->notes.items[i].code == code)
            return true;
    }
    return false;
}

const struct note *plan_find_harm(const struct plan *plan)
{
    for (const struct note *note = plan->notes.items; note < plan->notes.items + plan->notes.count;
         note++) {
        if (note_level(note) == LEVEL_WARNING && note->code != NOTE_STRANDS_GPUS &&
            note->code != NOTE_ASKS_NO_GPU && note->code != NOTE_STEPS_MAY_SUFFER &&
            note->code != NOTE_STEPS_SHARE_MEMORY)
            return note;
    }
    return NULL;
}

/* "10 CPUs and 50G on 1 standard node, partition standard." */
static void describe_grant(const struct plan *plan, struct text *text)
{
    text_add_count(text, plan->total.cpus, "CPU");
    text_add(text, " and ");
    text_add_size(text, plan->total.memory_mib);
    text_add(text, plan->nodes_fixed ? " on " : " on at least ");
    text_add_number(text, plan->nodes);
    if (plan->node_name)
        text_printf(text, " %s", plan->node_name);
    text_add(text, plan->nodes == 1 ? " node" : " nodes");
    /* A reservation may have a partition of its own. */
    if (!request_follows_reservation(&plan->job)) {
        text_add(text, ", partition ");
        text_add(text, plan->partitions);
    }
    text_add(text, ".");
}

static bool is_told(const struct note *note, enum note_level level)
{
    return note_is_announced(note) && note_level(note) == level;
}

void plan_describe_notice(const struct plan *plan, enum notices notices, const char *prefix,
                          struct text *text)
{
    const struct note *end = plan->notes.items + plan->notes.count;
    if (plan->status == PLAN_REFUSED) {
        text_add(text, prefix);
        for (const struct note *note = plan->notes.items; note < end; note++) {
            text_add(text, note > plan->notes.items ? " " : "");
            note_describe(note, text);
        }
        return;
    }
    size_t start = text->length;
    for (const struct note *note = plan->notes.items; note < end && notices == NOTICES_ALL;
         note++) {
        if (note_is_announced(note) && text->length == start) {
            text_add(text, prefix);
            describe_grant(plan, text);
        }
        if (is_told(note, LEVEL_CHANGE)) {
            text_add(text, " ");
            note_describe(note, text);
        }
    }
    for (const struct note *note = plan->notes.items; note < end && notices != NOTICES_REFUSALS;
         note++) {
        if (is_told(note, LEVEL_WARNING)) {
            text_printf(text, "%s%sWarning: ", text->length > start ? "\n" : "", prefix);
            note_describe(note, text);
        }
    }
}
