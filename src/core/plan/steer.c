/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Step 7: keeps a job off the types that it is not meant for, or that are too lean for it, by
 * adding the features of the others to its constraint. Where that cannot be done, the plan says so.
 */
#include "core/plan/steps.h"
#include "core/syntax/constraint.h"

/* The candidate's ratio is this far below what the job has for each thread; or 0. */
static int64_t memory_beyond_ratio(const struct candidates *candidates, struct candidate candidate,
                                   const struct shape *shape)
{
    const struct request *job = shape->request;
    struct layout layout;
    if (candidate_for(candidates, candidate, shape, &layout).fit == FIT_NONE ||
        layout_is_whole(&layout))
        return 0;
    int64_t units = layout_fewest_units(&layout);
    int64_t cpus = layout_cpus_for(&layout, units);
    int64_t gpus =
        layout.unit_gpus ? count_times(units, layout.unit_gpus) : layout_most_gpus(&layout);
    int64_t node_mib = count_max(job->mem_mib, count_max(count_times(job->mem_per_cpu_mib, cpus),
                                                         count_times(job->mem_per_gpu_mib, gpus)));
    int64_t mib = divide_up(node_mib, layout_threads(&layout, cpus));
    return mib > with_slack(candidate.node.type->mem_per_cpu_mib) ? mib : 0;
}

/* "a|b", for the types that are left. False if that does not tell them from those that are shunned.
 */
static bool list_features(const struct candidate *left, const struct candidate *planned,
                          size_t count, struct text *features)
{
    for (size_t i = 0; i < count; i++) {
        const char *feature = left[i].node.type->feature;
        if (left[i].fit != FIT_NONE && !feature)
            return false;
        if (left[i].fit != FIT_NONE && !constraint_names(features->buffer, feature))
            text_printf(features, "%s%s", features->length ? "|" : "", feature);
    }
    for (size_t i = 0; i < count; i++) {
        const char *feature = left[i].node.type->feature;
        if (left[i].fit != planned[i].fit && feature && constraint_names(features->buffer, feature))
            return false;
    }
    return features->length > 0 && !features->truncated;
}

static bool narrow(const char **constraint, const char *features, char buffer[PLAN_STRING_MAX])
{
    struct text text = text_on(buffer, PLAN_STRING_MAX);
    if (!strchr(features, '|') && constraint_requires(*constraint, features))
        return true;
    constraint_narrow(*constraint, features, &text);
    if (!text.truncated)
        *constraint = buffer;
    return !text.truncated;
}

/* Slurm tries --prefer in place of --constraint, so both need the features. It does not enforce
 * them beside a * count. */
static bool add_features(struct plan *plan, const char *features)
{
    const char *prefer = plan->job.prefer;
    if (constraint_counted_nodes(plan->job.constraint) > 0 ||
        constraint_counted_nodes(prefer) > 0 ||
        (prefer && !narrow(&prefer, features, plan->prefer_buffer)) ||
        !narrow(&plan->job.constraint, features, plan->constraint_buffer))
        return false;
    plan->job.prefer = prefer;
    return true;
}

/* Takes the shunned types out of `planned`, and returns true, if the job can be kept off them. */
static bool shun(struct plan *plan, const struct candidates *candidates, struct candidate *planned,
                 const bool *shunned)
{
    struct candidate left[candidates->count];
    for (size_t i = 0; i < candidates->count; i++) {
        left[i] = planned[i];
        left[i].fit = shunned[i] ? FIT_NONE : planned[i].fit;
    }
    char buffer[PLAN_STRING_MAX];
    struct text features = text_on(buffer, sizeof(buffer));
    if (candidates->has_ungoverned || !list_features(left, planned, candidates->count, &features) ||
        !candidates_suffice(candidates, left) || !add_features(plan, buffer))
        return false;
    memcpy(planned, left, sizeof(left));
    return true;
}

/* A job that was sent to a type among others has to be kept to it, since it pays by its ratio. */
static bool shun_strays(struct plan *plan, const struct candidates *candidates,
                        struct candidate *planned)
{
    const struct node_type *type = plan->type;
    bool shunned[candidates->count];
    bool any = false;
    for (size_t i = 0; i < candidates->count; i++) {
        shunned[i] = planned[i].stray;
        any |= planned[i].stray && planned[i].fit != FIT_NONE;
    }
    const struct overflow *overflow = candidates->place.overflow;
    bool needs_feature = overflow && overflow->type && type != overflow->to->usual && type->feature;
    if (!any && !needs_feature)
        return true;
    /* The nodes that a job names may be of any type. */
    bool steered =
        (needs_feature || !plan->job.nodelist) && shun(plan, candidates, planned, shunned);
    struct note note = NOTE(steered ? NOTE_FEATURE_ADDED : NOTE_MAY_STRAY, .type = type->name,
                            .name = type->feature);
    if (!steered && needs_feature) {
        note.code = NOTE_COUNTED_CONSTRAINT;
        bool counted = constraint_counted_nodes(plan->job.constraint) > 0;
        return notes_refuse(&plan->notes, counted ? note
                                                  : NOTE(NOTE_TOO_LONG, .name = "--constraint",
                                                         .limit = PLAN_STRING_MAX - 1));
    }
    if (!steered || (needs_feature && plan->job.constraint == plan->constraint_buffer))
        notes_add(&plan->notes, note);
    return true;
}

/* Memory that the user did not ask for never keeps a job off a node. */
static void shun_lean_types(struct plan *plan, const struct candidates *candidates,
                            struct candidate *planned, const struct basis *basis,
                            const struct shape *shape)
{
    bool shunned[candidates->count];
    bool may_steer = !basis->default_memory && request_names_memory(candidates->shape->request);
    /* From 24.11, a job that is free to spread can pend for ever on nodes that MaxCPUsPerNode cuts
     * short. */
    may_steer &= plan->nodes == 1 || plan->nodes_fixed || !basis->typed.node.cpus_limited;
    struct note leanest = NOTE(NOTE_MAY_BE_LEANER, .limit_mib = INT64_MAX);
    for (size_t i = 0; i < candidates->count; i++) {
        const struct node_type *type = planned[i].node.type;
        int64_t mib =
            planned[i].fit == FIT_NONE ? 0 : memory_beyond_ratio(candidates, planned[i], shape);
        shunned[i] = mib > 0;
        may_steer &= !shunned[i] || type != plan->type;
        if (shunned[i] && type->mem_per_cpu_mib < leanest.limit_mib)
            leanest = NOTE(NOTE_MAY_BE_LEANER, .type = type->name, .given_mib = mib,
                           .limit_mib = type->mem_per_cpu_mib);
    }
    if (!leanest.type)
        return;
    if (may_steer && plan->job.constraint != plan->constraint_buffer &&
        shun(plan, candidates, planned, shunned)) {
        notes_add(&plan->notes,
                  NOTE(NOTE_STEERED, .name = plan->job.constraint, .given_mib = leanest.given_mib));
    } else {
        notes_add(&plan->notes, leanest);
        plan->exact = false;
    }
}

bool steer_job(struct plan *plan, const struct candidates *candidates, struct candidate *planned,
               const struct basis *basis, const struct sizing *sizing)
{
    struct shape shape = shape_of(&sizing->job);
    if (!shun_strays(plan, candidates, planned))
        return false;
    shun_lean_types(plan, candidates, planned, basis, &shape);
    return true;
}
