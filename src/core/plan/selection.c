/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/plan/selection.h"

#include "core/plan/cpus.h"
#include "core/plan/notes.h"
#include "core/plan/size.h"
#include "core/syntax/constraint.h"

struct selection {
    const struct cluster *cluster;
    const struct shape *shape;
    const struct request *request;
    const struct terms *terms;
    const struct partition *home;
    const char *features;            /* the constraint that names a type, or NULL */
    const struct node_type *named;   /* the first type that it or the partition names, or NULL */
    const struct node_type *closest; /* of the types tried, the one to explain a refusal by */
};

typedef bool type_filter(const struct selection *selection, const struct node_type *type);

static bool names_type(const char *features, const struct node_type *type)
{
    return type->feature && constraint_names(features, type->feature);
}

/* A job is planned for one type, so a preference for one counts as asking for it. */
static void find_named_type(struct selection *selection)
{
    const struct request *request = selection->request;
    const struct cluster *cluster = selection->cluster;
    const struct node_type *owner = selection->home->owner;
    for (size_t i = 0; (request->constraint || request->prefer) && i < cluster->type_count; i++) {
        const struct node_type *type = &cluster->types[i];
        if (names_type(request->constraint, type)) {
            selection->named = type;
            selection->features = request->constraint;
            return;
        }
        if (!selection->named && names_type(request->prefer, type)) {
            selection->named = type;
            selection->features = request->prefer;
        }
    }
    if (!selection->named && owner != cluster->standard)
        selection->named = owner;
}

static bool is_named(const struct selection *selection, const struct node_type *type)
{
    if (selection->features)
        return names_type(selection->features, type);
    return !selection->named || type->host == selection->named;
}

static struct offer offer_on(const struct selection *selection, const struct node_type *type)
{
    const struct partition *there = node_type_reach(type, selection->home);
    return offer_of(there ? there : selection->home, type, selection->terms, selection->request);
}

static bool has_hardware(const struct selection *selection, const struct node_type *type)
{
    return !shape_has_gpus(selection->shape) || offer_on(selection, type).gpus > 0;
}

static bool could_serve(const struct selection *selection, const struct node_type *type)
{
    return is_named(selection, type) && has_hardware(selection, type);
}

/* Under --exclusive, --mem-per-cpu counts for all the node's CPUs, so no raise makes up for it. */
static bool could_serve_in_full(const struct selection *selection, const struct node_type *type)
{
    const struct request *request = selection->request;
    return could_serve(selection, type) &&
           request->mem_per_cpu_mib <= ratio_for(type->mem_per_cpu_mib, type, request);
}

static bool is_redirect_target(const struct selection *selection, const struct node_type *type)
{
    const struct node_type *standard = selection->cluster->standard;
    if (type->role != ROLE_HIGH_MEMORY || !node_type_reach(type, selection->home))
        return false;
    return is_set(selection->request->mem_mib) ? type->memory_mib > standard->memory_mib
                                               : type->mem_per_cpu_mib > standard->mem_per_cpu_mib;
}

static struct sizing size_on(const struct selection *selection, const struct node_type *type,
                             struct choices choices)
{
    struct offer offer = offer_on(selection, type);
    return size_job(selection->shape, &offer, choices);
}

static struct sizing settle_on(const struct selection *selection, const struct node_type *type)
{
    return size_on(selection, type, selection->terms->choices);
}

static struct sizing size_adding_cpus(const struct selection *selection,
                                      const struct node_type *type)
{
    struct choices choices = selection->terms->choices;
    choices.above_ratio = ABOVE_ADD_CPUS;
    return size_on(selection, type, choices);
}

/* How the type would hold the job if CPUs were added as needed. */
static enum fit try_type(const struct selection *selection, const struct node_type *type)
{
    struct sizing sizing = size_adding_cpus(selection, type);
    /* That refusal is of the way the job was typed, and would follow it to any type. */
    if (sizing.fit == FIT_NONE && sizing.notes[0].code == NOTE_NEEDS_TASK_COUNT)
        return FIT_AS_ASKED;
    return sizing.fit < FIT_CAPPED && needs_spare_cores(&sizing.layout) ? FIT_CAPPED : sizing.fit;
}

/* The memory by which types are compared: a node's for --mem, else a CPU's. */
static int64_t memory_offered(const struct selection *selection, const struct node_type *type)
{
    return is_set(selection->request->mem_mib)
               ? type->memory_mib
               : ratio_for(type->mem_per_cpu_mib, type, selection->request);
}

static int64_t memory_asked(const struct selection *selection)
{
    return value_or(selection->request->mem_mib, selection->request->mem_per_cpu_mib);
}

/* The smallest that serves, else the largest. GPU kinds go by the policy's order, not by memory. */
static bool is_better(const struct selection *selection, const struct node_type *type,
                      const struct node_type *best)
{
    if (!best)
        return true;
    if (type->role != ROLE_HIGH_MEMORY || best->role != ROLE_HIGH_MEMORY)
        return type == selection->home->owner;
    int64_t offered = memory_offered(selection, type);
    int64_t to_beat = memory_offered(selection, best);
    int64_t asked = memory_asked(selection);
    return to_beat >= asked ? offered >= asked && offered < to_beat : offered > to_beat;
}

static bool is_larger(const struct node_type *type, const struct node_type *other)
{
    return !other || type->gpus > other->gpus ||
           (type->gpus == other->gpus && type->memory_mib > other->memory_mib);
}

/* The best of the types that pass the filter and hold the job no worse than `worst`, or NULL. */
static const struct node_type *best_type(struct selection *selection, type_filter *filter,
                                         enum fit worst)
{
    const struct node_type *best = NULL;
    selection->closest = NULL;
    for (size_t i = 0; i < selection->cluster->type_count; i++) {
        const struct node_type *type = &selection->cluster->types[i];
        if (!filter(selection, type))
            continue;
        if (is_larger(type, selection->closest))
            selection->closest = type;
        if (is_better(selection, type, best) && node_type_reach(type, selection->home) &&
            try_type(selection, type) <= worst)
            best = type;
    }
    return best;
}

/* Rule 2. */
static struct sizing select_by_request(struct selection *selection)
{
    const struct node_type *type = selection->request->exclusive
                                       ? best_type(selection, could_serve_in_full, FIT_MORE_NODES)
                                       : NULL;
    type = type ? type : best_type(selection, could_serve, FIT_MORE_NODES);
    type = type ? type : best_type(selection, could_serve, FIT_SHORT_NODES);
    const struct node_type *named = selection->named;
    if (type && selection->features && selection->features == selection->request->prefer &&
        type != selection->home->owner)
        return sizing_because(NOTE(NOTE_PREFER_REQUIRED, type, type->feature, 0),
                              settle_on(selection, type));
    if (type || selection->closest)
        return settle_on(selection, type ? type : selection->closest);
    if (!named)
        return sizing_refusal(NOTE(NOTE_NO_GPUS, NULL, selection->cluster->title, 0));
    return sizing_refusal(NOTE(named->gpus ? NOTE_TYPE_LACKS_MODEL : NOTE_TYPE_HAS_NO_GPUS, named,
                               selection->features ? named->feature : selection->home->name, 0));
}

static struct sizing redirect(const struct selection *selection, const struct node_type *type)
{
    const struct node_type *standard = selection->cluster->standard;
    enum note_code code =
        is_set(selection->request->mem_mib) ? NOTE_REDIRECT_PER_NODE : NOTE_REDIRECT_PER_CPU;
    return sizing_because(
        NOTE(code, standard, NULL, memory_asked(selection), memory_offered(selection, standard)),
        settle_on(selection, type));
}

/* Rule 3. A reservation holds a job as -w does, unless no standard node could run it. */
static struct sizing select_by_memory(struct selection *selection)
{
    const struct request *request = selection->request;
    const struct node_type *standard = selection->cluster->standard;
    struct choices choices = selection->terms->choices;
    bool per_cpu = !is_set(request->mem_mib);
    if (memory_asked(selection) <= memory_offered(selection, standard))
        return settle_on(selection, standard);
    if (per_cpu && choices.large_mem_per_cpu == LARGE_ADD_CPUS &&
        try_type(selection, standard) == FIT_AS_ASKED)
        return size_adding_cpus(selection, standard);

    const struct node_type *type = best_type(selection, is_redirect_target, FIT_CAPPED);
    const struct node_type *closest = selection->closest;
    if (closest && (request->nodelist || (request->reservation && per_cpu))) {
        const char *option = request->nodelist ? "--nodelist" : "--reservation";
        return sizing_because(NOTE(NOTE_STAYS_NAMED_NODES, standard, option, 0),
                              settle_on(selection, standard));
    }
    if (type || (closest && !per_cpu))
        return redirect(selection, type ? type : closest);
    if (closest) {
        return sizing_because(NOTE(NOTE_STAYS_NO_FIT, closest, NULL, closest->nodes, closest->cpus),
                              settle_on(selection, standard));
    }
    return settle_on(selection, standard);
}

struct sizing select_type(const struct cluster *cluster, const struct shape *shape,
                          const struct partition *home, const struct terms *terms)
{
    struct selection selection = {
        .cluster = cluster,
        .shape = shape,
        .request = shape->request,
        .terms = terms,
        .home = home,
    };
    find_named_type(&selection);
    if (selection.named || shape_has_gpus(shape) ||
        lacking_resource(&terms->gres, cluster->standard))
        return select_by_request(&selection);
    return select_by_memory(&selection);
}
