/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Step 1: where a job runs. It stays in its own partitions unless it has a reason to leave, and an
 * overflow for that reason runs it better. */
#include "core/plan/partition_list.h"
#include "core/plan/steps.h"
#include "core/syntax/constraint.h"

struct router {
    struct plan *plan;
    struct candidates *candidates;
    const struct request *request;
    const struct partition *from[PARTITION_LIST_MAX];
    size_t from_count;
    const struct partition *home; /* the first of those that the policy names */
    bool with_limits;
};

/* How well a place runs the job. */
struct merit {
    enum fit fit;
    int64_t ratio_mib; /* of its richest type, for each CPU that the job can use */
};

static struct merit merit_of(const struct candidates *candidates)
{
    struct merit merit = {candidates->fit, 0};
    for (size_t i = 0; i < candidates->count; i++) {
        const struct node *node = &candidates->items[i].node;
        if (candidate_holds(candidates, &candidates->items[i]))
            merit.ratio_mib =
                count_max(merit.ratio_mib, node_ratio(node, node->type->mem_per_cpu_mib));
    }
    return merit;
}

/* A ratio beyond the one that the job wants is no merit. */
static bool is_better(struct merit a, struct merit b, int64_t wanted_mib)
{
    if (a.fit != b.fit)
        return a.fit > b.fit;
    return count_min(a.ratio_mib, wanted_mib) > count_min(b.ratio_mib, wanted_mib);
}

static const char *usual_name(const struct partition *partition)
{
    return partition->usual ? partition->usual->name : NULL;
}

/* A job is planned for one type, so a preference for one counts as asking for it. */
static bool names_type(const struct request *request, const struct node_type *type)
{
    return type && type->feature &&
           (constraint_names(request->constraint, type->feature) ||
            constraint_names(request->prefer, type->feature));
}

static bool applies(const struct overflow *overflow, enum overflow_reason reason,
                    const struct request *request)
{
    return (overflow->reasons & reason) &&
           (reason != FOR_FEATURE || names_type(request, overflow->type));
}

static const struct overflow *first_overflow(const struct partition *partition,
                                             enum overflow_reason reason,
                                             const struct request *request)
{
    for (size_t i = 0; partition && i < partition->overflow_count; i++) {
        if (applies(&partition->overflows[i], reason, request))
            return &partition->overflows[i];
    }
    return NULL;
}

/* The candidates are those of the job's own partitions. One that names their type keeps to it. */
static enum overflow_reason reason_to_leave(const struct router *router, struct merit here)
{
    const struct request *request = router->request;
    const struct candidates *candidates = router->candidates;
    const struct node_type *usual = router->home->usual;
    bool at_home = usual && usual->feature && constraint_names(request->constraint, usual->feature);
    if (request_follows_reservation(request))
        return FOR_NOTHING;
    if (!at_home && first_overflow(router->home, FOR_FEATURE, request))
        return FOR_FEATURE;
    if (here.fit < FIT_ALL &&
        (shape_has_gpus(candidates->shape) || candidates->misfit.code == NOTE_TOO_MANY_RESOURCES))
        return FOR_GRES;
    if (here.fit != FIT_NONE)
        return request->mem_per_cpu_mib > here.ratio_mib && !at_home ? FOR_MEMORY : FOR_NOTHING;
    bool lacks_memory = note_subject(&candidates->misfit) == SUBJECT_MEMORY ||
                        request->mem_per_cpu_mib > router->home->mem_per_cpu_mib;
    return lacks_memory && !at_home ? FOR_MEMORY : FOR_SIZE;
}

/* Whether each node that its memory takes, the job's CPUs would take too. */
static bool memory_adds_no_nodes(const struct candidates *candidates)
{
    for (size_t i = 0; i < candidates->count; i++) {
        const struct candidate *each = &candidates->items[i];
        if (candidate_holds(candidates, each) && each->fit > FIT_CAPPED &&
            each->nodes_needed == layout_of(candidates->shape, &each->node).nodes)
            return true;
    }
    return false;
}

/* Whether a job that can run where it is stays there, although an overflow is richer. */
static bool stays_for_memory(const struct router *router, struct choices *choices)
{
    for (size_t i = 0; i < router->from_count; i++) {
        if (!first_overflow(router->from[i], FOR_MEMORY, router->request))
            return true;
    }
    if (router->request->nodelist || router->request->reservation) {
        notes_add(&router->plan->notes,
                  NOTE(NOTE_STAYS_NAMED_NODES, .type = usual_name(router->home),
                       .partition = router->home->name,
                       .name = router->request->nodelist ? "--nodelist" : "--reservation"));
        return true;
    }
    if (choices->large_mem_per_cpu != LARGE_ADD_CPUS || !memory_adds_no_nodes(router->candidates))
        return false;
    choices->above_ratio = ABOVE_ADD_CPUS;
    return true;
}

/* The first overflow that runs the job best, if that is better than `best`; else NULL. */
static const struct overflow *best_overflow(const struct router *router,
                                            enum overflow_reason reason, struct merit best,
                                            struct note *misfit)
{
    struct candidates *candidates = router->candidates;
    const struct request *request = router->request;
    int64_t wanted_mib = reason == FOR_MEMORY ? request->mem_per_cpu_mib : 0;
    bool is_placed =
        (request->nodelist || request->reservation) && (reason & (FOR_MEMORY | FOR_SIZE));
    const struct overflow *chosen = NULL;
    const struct partition *from = NULL;
    for (size_t i = 0; i < router->from_count && !from; i++)
        from = first_overflow(router->from[i], reason, request) ? router->from[i] : NULL;
    for (size_t i = 0; from && i < from->overflow_count; i++) {
        const struct overflow *overflow = &from->overflows[i];
        if (!applies(overflow, reason, request) || !overflow->to ||
            (is_placed && overflow->to != from))
            continue;
        if (!candidates_gather(candidates, (struct destination){overflow->to->name, overflow,
                                                                router->with_limits})) {
            *misfit = closer_misfit(*misfit, candidates->misfit);
        } else if ((candidates->have_room || overflow->to->exact_nodes) &&
                   is_better(merit_of(candidates), best, wanted_mib)) {
            best = merit_of(candidates);
            chosen = overflow;
        }
    }
    return chosen;
}

/* Each partition of a list goes to its own overflow for that type. Returns whether all have one. */
static bool list_destinations(const struct router *router, const struct overflow *chosen,
                              struct text *list)
{
    bool all = true;
    for (size_t p = 0; p < router->from_count; p++) {
        const struct partition *from = router->from[p];
        const struct partition *to = from && from == chosen->to ? from : NULL;
        for (size_t i = 0; from && i < from->overflow_count && !to; i++) {
            const struct overflow *each = &from->overflows[i];
            if (chosen->type ? each->type == chosen->type : each->to == chosen->to)
                to = each->to;
        }
        all &= to != NULL;
        if (to && !constraint_names(list->buffer, to->name))
            text_printf(list, "%s%s", list->length ? "," : "", to->name);
    }
    return all;
}

static struct note explain_move(const struct router *router, const struct overflow *overflow,
                                enum overflow_reason reason, struct merit here, struct note misfit)
{
    const struct request *request = router->request;
    const struct partition *home = router->home;
    int64_t ratio_mib = here.fit == FIT_NONE ? home->mem_per_cpu_mib : here.ratio_mib;
    if (reason == FOR_MEMORY && request->mem_per_cpu_mib > ratio_mib &&
        (here.fit != FIT_NONE || home->usual))
        return NOTE(NOTE_REDIRECT_PER_CPU, .type = usual_name(home), .partition = home->name,
                    .asked_mib = request->mem_per_cpu_mib, .limit_mib = ratio_mib);
    if (misfit.code == NOTE_TOO_MUCH_MEMORY && reason == FOR_MEMORY) {
        misfit.code = NOTE_REDIRECT_PER_NODE;
        return misfit;
    }
    if (!overflow->type)
        return NOTE(NOTE_OVERFLOWED, .name = router->plan->asked_partitions);
    if (reason == FOR_FEATURE && !constraint_names(request->constraint, overflow->type->feature))
        return NOTE(NOTE_PREFER_REQUIRED, .type = overflow->type->name,
                    .name = overflow->type->feature);
    return NOTE(NOTE_PARTITION_CHANGED, .type = overflow->type->name,
                .name = router->plan->partitions);
}

static bool move(const struct router *router, const struct overflow *overflow,
                 enum overflow_reason reason, struct merit here, struct note misfit)
{
    struct plan *plan = router->plan;
    struct text list = text_on(plan->partition_buffer, sizeof(plan->partition_buffer));
    bool all = list_destinations(router, overflow, &list);
    if (list.truncated)
        return notes_refuse(
            &plan->notes, NOTE(NOTE_TOO_LONG, .name = "--partition", .limit = PLAN_STRING_MAX - 1));
    bool leaves = strcmp(list.buffer, plan->asked_partitions) != 0;
    if (leaves)
        plan->partitions = list.buffer;
    struct note why = explain_move(router, overflow, reason, here, misfit);
    if (leaves || (why.code != NOTE_PARTITION_CHANGED && why.code != NOTE_OVERFLOWED))
        notes_add(&plan->notes, why);
    if (!all && overflow->type)
        notes_add(&plan->notes,
                  NOTE(NOTE_PARTITIONS_DROPPED, .type = overflow->type->name, .name = list.buffer));
    return candidates_gather(router->candidates,
                             (struct destination){plan->partitions, overflow, router->with_limits});
}

/* The first partition with a node of that type, or if it is NULL, with the job's GPUs. */
static const struct partition *partition_with(const struct router *router,
                                              const struct node_type *wanted)
{
    const struct cluster *cluster = router->candidates->cluster;
    for (size_t p = 0; p < cluster->partition_count; p++) {
        const struct partition *partition = &cluster->partitions[p];
        for (size_t i = 0; i < partition->member_count; i++) {
            const struct node_type *type = partition->members[i].type;
            if (wanted ? type == wanted
                       : node_of(partition, type, router->request, &router->candidates->gres, false)
                                 .gpus > 0)
                return partition;
        }
    }
    return NULL;
}

/* A job that lacks its GPUs, or the type that it names, is told where they are. */
static struct note explain_refusal(const struct router *router, enum overflow_reason reason,
                                   struct note misfit)
{
    const struct overflow *named =
        reason == FOR_FEATURE ? first_overflow(router->home, reason, router->request) : NULL;
    if (named && !named->to)
        return NOTE(NOTE_UNREACHABLE, .type = named->type->name,
                    .name = partition_with(router, named->type)->name);
    if (misfit.code != NOTE_NO_GPUS)
        return misfit;
    if (named)
        return NOTE(misfit.gpus ? NOTE_TYPE_LACKS_MODEL : NOTE_TYPE_HAS_NO_GPUS,
                    .type = named->type->name, .name = named->type->feature);
    const struct partition *there = partition_with(router, NULL);
    if (!there)
        return NOTE(NOTE_NO_GPUS, .name = router->candidates->cluster->title);
    if (router->home->usual && router->home->usual->gpus == 0)
        return NOTE(NOTE_TYPE_HAS_NO_GPUS, .type = router->home->usual->name,
                    .name = router->home->name);
    return NOTE(NOTE_PARTITION_LACKS_GPUS, .partition = router->home->name, .name = there->name);
}

static bool route(const struct router *router, struct choices *choices)
{
    const struct request *request = router->request;
    struct candidates *candidates = router->candidates;
    struct destination home = {router->plan->asked_partitions, NULL, router->with_limits};
    router->plan->notes.count = 0;
    bool runs = candidates_gather(candidates, home);
    struct merit here = merit_of(candidates);
    struct note misfit = candidates->misfit;
    enum overflow_reason reason = reason_to_leave(router, here);
    if (runs &&
        (reason == FOR_NOTHING || (reason == FOR_MEMORY && stays_for_memory(router, choices))))
        return true;

    /* Its own types cannot run a job that names another. */
    struct note closest = reason == FOR_FEATURE ? NOTE(NOTE_NO_FIT) : misfit;
    here.fit = reason == FOR_FEATURE ? FIT_NONE : here.fit;
    const struct overflow *overflow = best_overflow(router, reason, here, &closest);
    if (overflow)
        return move(router, overflow, reason, here, misfit);
    if (here.fit == FIT_NONE)
        return notes_refuse(&router->plan->notes, explain_refusal(router, reason, closest));
    /* An overflow to other types of the job's own partition is no place to be sent to. */
    const struct partition *to =
        reason == FOR_MEMORY ? first_overflow(router->home, reason, request)->to : router->home;
    if (to != router->home)
        notes_add(&router->plan->notes, NOTE(NOTE_STAYS_NO_FIT, .name = to->name));
    return candidates_gather(candidates, home);
}

/* A job that no type can run within its partition's limits is planned without them, and warned. */
bool route_job(struct plan *plan, struct candidates *candidates, struct choices *choices)
{
    struct router router;
    router.plan = plan;
    router.candidates = candidates;
    router.request = candidates->shape->request;
    router.from_count =
        partition_list_read(candidates->cluster, plan->asked_partitions, router.from);
    router.home = router.from[!router.from[0]];
    router.with_limits = true;
    if (route(&router, choices))
        return true;
    router.with_limits = false;
    if (route(&router, choices))
        return true;
    for (size_t i = 0; i < router.from_count; i++)
        plan->left_to_slurm |= !router.from[i] || !router.from[i]->exact_nodes;
    if (plan->left_to_slurm)
        notes_add(&plan->notes, NOTE(NOTE_LEFT_TO_SLURM));
    return false;
}
