/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Questions to a finished plan. plan/planner.c makes one. */
#include "core/plan.h"

bool plan_has_note(const struct plan *plan, enum note_code code)
{
    for (size_t i = 0; i < plan->note_count; i++) {
        if (plan->notes[i].code == code)
            return true;
    }
    return false;
}

const struct note *plan_find_harm(const struct plan *plan)
{
    for (const struct note *note = plan->notes; note < plan->notes + plan->note_count; note++) {
        if (note_level(note) == LEVEL_WARNING && note->code != NOTE_STRANDS_GPUS &&
            note->code != NOTE_ASKS_NO_GPU)
            return note;
    }
    return NULL;
}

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
    node_name_describe(plan->node_name, text);
    text_add(text, plan->nodes == 1 ? " node" : " nodes");
    /* A reservation may have a partition of its own. */
    if (plan->job.partition || !plan->job.reservation) {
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
    const struct note *end = plan->notes + plan->note_count;
    if (plan->status == PLAN_REFUSED) {
        text_add(text, prefix);
        for (const struct note *note = plan->notes; note < end; note++) {
            text_add(text, note > plan->notes ? " " : "");
            note_describe(note, text);
        }
        return;
    }
    size_t start = text->length;
    for (const struct note *note = plan->notes; note < end && notices == NOTICES_ALL; note++) {
        if (note_is_announced(note) && text->length == start) {
            text_add(text, prefix);
            describe_grant(plan, text);
        }
        if (is_told(note, LEVEL_CHANGE)) {
            text_add(text, " ");
            note_describe(note, text);
        }
    }
    for (const struct note *note = plan->notes; note < end && notices != NOTICES_REFUSALS; note++) {
        if (is_told(note, LEVEL_WARNING)) {
            text_printf(text, "%s%sWarning: ", text->length > start ? "\n" : "", prefix);
            note_describe(note, text);
        }
    }
}

bool plan_depends_on_release(const struct plan *plan, const struct request *request)
{
    if (plan->status != PLAN_PLANNED)
        return plan->status == PLAN_REFUSED;
    bool raised =
        plan->job.cpus_per_task != request->cpus_per_task || plan->total.cpus != plan->asked.cpus;
    bool may_span = plan->nodes > 1 || !plan->nodes_fixed;
    if (may_span && (raised || plan->cpus_per_task > 1 || !request_has_memory_by_cpu(&plan->job)))
        return true;
    return request->min_cpus_per_node > 0 || request->ntasks_per_node > 0 ||
           request->cpus_per_gpu > 0 || request->ntasks_per_gpu > 0 || request->overcommit ||
           request->spread_job || request->gres_per_job || request->exclusive_to_owner ||
           (raised && request->launch == LAUNCH_COMMAND) ||
           (raised && request_script_mentions(request, "srun"));
}
