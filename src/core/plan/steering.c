/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/plan/steering.h"

#include "core/plan/notes.h"
#include "core/plan/quirks.h"
#include "core/plan/totals.h"
#include "core/syntax/constraint.h"
#include "core/syntax/hostlist.h"

static bool is_too_lean(const struct node_type *type, int64_t mib)
{
    return mib > with_slack(type->mem_per_cpu_mib);
}

bool plan_note_leaner(struct plan *plan, const struct node_type *type, int64_t thread_mib)
{
    if (!is_too_lean(type, thread_mib))
        return false;
    plan_note(plan, NOTE(NOTE_MAY_BE_LEANER, type, NULL, thread_mib, type->mem_per_cpu_mib));
    plan->exact = false;
    return true;
}

static bool may_land(const struct candidate *candidate)
{
    return candidate->planned.extent != HOLDS_NONE;
}

static bool strands_cpus(const struct candidate *candidate)
{
    return may_land(candidate) && !candidate->planned.whole_nodes &&
           is_too_lean(candidate->member.type, candidate->planned.memory_a_thread_mib);
}

/* "a|b", for the types that are rich enough. False if one has no feature. */
static bool list_features(const struct candidates *candidates, struct text *features)
{
    for (size_t i = 0; i < candidates->count; i++) {
        const struct candidate *each = &candidates->items[i];
        const char *feature = each->member.type->feature;
        if (!may_land(each) || strands_cpus(each))
            continue;
        if (!feature)
            return false;
        if (!constraint_names(features->buffer, feature))
            text_printf(features, "%s%s", features->length ? "|" : "", feature);
    }
    /* A type that is rich enough as a whole node in one partition may be too lean in another. */
    for (size_t i = 0; i < candidates->count; i++) {
        const char *feature = candidates->items[i].member.type->feature;
        if (strands_cpus(&candidates->items[i]) && feature &&
            constraint_names(features->buffer, feature))
            return false;
    }
    return features->length > 0 && !features->truncated;
}

/* Takes the types that are too lean from the candidates, unless too few nodes would be left. */
static bool drop_lean(struct candidates *candidates)
{
    unsigned char extents[PLAN_TYPES_MAX];
    for (size_t i = 0; i < candidates->count; i++) {
        extents[i] = (unsigned char)candidates->items[i].planned.extent;
        if (strands_cpus(&candidates->items[i]))
            candidates->items[i].planned.extent = HOLDS_NONE;
    }
    if (candidates_suffice(candidates))
        return true;
    for (size_t i = 0; i < candidates->count; i++)
        candidates->items[i].planned.extent = extents[i];
    return false;
}

static bool steer(struct plan *plan, struct candidates *candidates, int64_t mib)
{
    char buffer[PLAN_STRING_MAX];
    struct text features = text_on(buffer, sizeof(buffer));
    struct text constraint = text_on(plan->constraint_buffer, PLAN_STRING_MAX);
    if (candidates->has_ungoverned || !list_features(candidates, &features))
        return false;
    constraint_narrow(plan->job.constraint, buffer, &constraint);
    if (constraint.truncated || !drop_lean(candidates))
        return false;
    plan->job.constraint = constraint.buffer;
    plan_note(plan, NOTE(NOTE_STEERED, NULL, constraint.buffer, mib));
    return true;
}

/* Memory that the user did not ask for never keeps a job off a node. */
static void avoid_lean_types(struct plan *plan, struct candidates *candidates,
                             const struct sizing *sizing)
{
    const struct request *asked = sizing_request(sizing);
    int64_t mib = layout_memory_a_thread(&sizing->layout, &plan->job);
    const struct candidate *leanest = NULL;
    for (size_t i = 0; i < candidates->count; i++) {
        const struct candidate *each = &candidates->items[i];
        if (strands_cpus(each) && (!leanest || each->member.type->mem_per_cpu_mib <
                                                   leanest->member.type->mem_per_cpu_mib))
            leanest = each;
    }
    bool may_steer = !candidates->terms->default_memory && request_names_memory(asked) &&
                     !is_too_lean(plan->type, mib) &&
                     !quirk_needs_small_nodes(plan, &sizing->layout);
    if (leanest && !(may_steer && steer(plan, candidates, mib)))
        plan_note_leaner(plan, leanest->member.type, leanest->planned.memory_a_thread_mib);
}

static void add_type(struct plan *plan, const struct node_type *type)
{
    size_t i = 0;
    while (i < plan->type_count && plan->types[i] != type)
        i++;
    if (i == plan->type_count && i < PLAN_TYPES_MAX)
        plan->types[plan->type_count++] = type;
}

/* Whether the job would have other totals there than on the type that it was sized on. */
static bool differs(const struct plan *plan, const struct candidate *candidate,
                    const struct layout *layout)
{
    const struct node_type *type = candidate->member.type;
    if (candidate->partition->limits.min_nodes > plan->nodes &&
        candidate->partition != plan->partition)
        return true;
    if (request_wants_all_memory(&plan->job) &&
        (type->memory_mib != plan->type->memory_mib ||
         type->memory_mib - type->cpus * type->mem_per_cpu_mib >= type->cpus))
        return true;
    if (layout->exclusive || candidate->partition->whole_nodes)
        return type->cpus != plan->type->cpus || type->gpus != plan->type->gpus ||
               candidate->planned.nodes != layout->nodes ||
               (plan->job.threads_per_core > 0 &&
                type->threads_per_core != plan->type->threads_per_core) ||
               candidate->partition->whole_nodes != layout->offer.partition->whole_nodes;
    if (type->threads_per_core == plan->type->threads_per_core &&
        candidate->partition->one_task_per_core == layout->offer.partition->one_task_per_core)
        return false;
    return candidate->planned.cpus != plan->total.cpus ||
           (candidate->planned.rounds_to_cores && !(plan->nodes_fixed && plan->nodes == 1));
}

/* Slurm then adds nodes of any type, as it may to a job that is free to spread. */
static bool outgrows_its_list(const struct plan *plan)
{
    return plan->job.nodelist && plan->type_count < plan->partition->member_count &&
           (!plan->nodes_fixed || plan->nodes > hostlist_tally(plan->job.nodelist).nodes);
}

/* A job that is free to spread has the figures of its fewest nodes. */
static void count_fewest_nodes(struct plan *plan, const struct candidates *candidates,
                               const struct candidate *widest)
{
    struct shape shape = shape_of(&plan->job);
    struct sizing there = {.job = plan->job};
    struct note refusal;
    candidate_hold(candidates, widest, &shape, &there.layout, &refusal);
    struct share total = sizing_total(&there);
    plan->nodes = there.layout.nodes;
    plan->tasks = spread_total(shape.tasks, plan->nodes);
    plan->total.gpus = count_min(plan->total.gpus, total.gpus);
    plan->total.cpus = count_min(plan->total.cpus, total.cpus);
    plan->total.memory_mib = count_min(plan->total.memory_mib, total.memory_mib);
    plan->asked.gpus = count_min(plan->asked.gpus, plan->total.gpus);
    plan->asked.cpus = count_min(plan->asked.cpus, plan->total.cpus);
    plan->asked.memory_mib = count_min(plan->asked.memory_mib, plan->total.memory_mib);
    plan->cpus_typed = count_min(plan->cpus_typed, plan->asked.cpus);
}

void plan_steer(struct plan *plan, struct candidates *candidates, const struct sizing *sizing)
{
    avoid_lean_types(plan, candidates, sizing);
    const struct candidate *widest = NULL;
    /* Less memory a CPU opens the types that were dropped for lack of it. */
    bool alike = !candidates->dropped_lean ||
                 plan->job.mem_per_cpu_mib == sizing_request(sizing)->mem_per_cpu_mib;
    plan->partition = NULL;
    for (size_t i = 0; i < candidates->count; i++) {
        const struct candidate *each = &candidates->items[i];
        if (!may_land(each))
            continue;
        plan->partition = plan->partition ? plan->partition : each->partition;
        add_type(plan, each->member.type);
        alike &= !differs(plan, each, &sizing->layout);
        plan->whole_node &= each->planned.whole_nodes;
        if (each->planned.extent == HOLDS_ALL &&
            each->planned.nodes < (widest ? widest->planned.nodes : plan->nodes))
            widest = each;
    }
    plan->partition = plan->partition ? plan->partition : sizing->layout.offer.partition;
    if (widest && !layout_nodes_fixed(&sizing->layout))
        count_fewest_nodes(plan, candidates, widest);
    if (!alike || outgrows_its_list(plan)) {
        plan->exact = false;
        plan->nodes_fixed = layout_nodes_fixed(&sizing->layout);
        plan_note(plan, NOTE(NOTE_NODES_DIFFER, plan->type, NULL, 0));
    }
    if (plan->type_count == 1 && plan->ratio_mib == plan->type->mem_per_cpu_mib)
        return;
    /* The ratio is the partition's, and a limit the type's. */
    plan->node_name = plan->partition->name;
    for (size_t i = 0; i < plan->note_count; i++) {
        enum note_code code = plan->notes[i].code;
        if (code == NOTE_DEFAULT_MEMORY || code == NOTE_RAISED_FOR_MEMORY ||
            code == NOTE_RAISED_FOR_TASK || code == NOTE_RAISED_FOR_GPU ||
            code == NOTE_CAPPED_AT_RATIO)
            plan->notes[i].node_name = plan->node_name;
    }
}
