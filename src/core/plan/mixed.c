/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/plan/mixed.h"

#include "core/plan/doubt.h"
#include "core/plan/partition_list.h"
#include "core/plan/size.h"
#include "core/plan/totals.h"

static int64_t ratio_of(const struct candidate *candidate)
{
    return candidate->member.type->mem_per_cpu_mib;
}

static bool holds_all(const struct candidate *candidate)
{
    return candidate->typed.extent == HOLDS_ALL;
}

/* Each partition's ratio is brought within the range of its candidates, and the leanest holds. */
static int64_t ratio_to_pay(const struct candidates *candidates)
{
    int64_t ratio_mib = INT64_MAX;
    const struct candidate *end = candidates->items + candidates->count;
    for (const struct candidate *each = candidates->items; each < end;) {
        const struct partition *partition = each->partition;
        int64_t leanest = INT64_MAX;
        int64_t richest = 0;
        for (; each < end && each->partition == partition; each++) {
            leanest = holds_all(each) ? count_min(leanest, ratio_of(each)) : leanest;
            richest = holds_all(each) ? count_max(richest, ratio_of(each)) : richest;
        }
        int64_t own = partition_lists_types(partition) ? partition->mem_per_cpu_mib
                                                       : partition->owner->mem_per_cpu_mib;
        own = candidates->terms->pooled ? leanest : own;
        ratio_mib = count_min(ratio_mib, count_max(leanest, count_min(own, richest)));
    }
    return ratio_mib;
}

/* The job is sized on the most ordinary type that has the ratio. */
static bool is_more_ordinary(const struct candidate *a, const struct candidate *b,
                             int64_t ratio_mib)
{
    bool rich = ratio_of(a) >= ratio_mib;
    if (rich != (ratio_of(b) >= ratio_mib))
        return rich;
    if (a->partition->whole_nodes != b->partition->whole_nodes)
        return !a->partition->whole_nodes;
    if (!a->member.type->gpus != !b->member.type->gpus)
        return !a->member.type->gpus;
    /* What pays there pays wherever CPUs are rounded up to cores. */
    if (a->member.type->threads_per_core != b->member.type->threads_per_core)
        return a->member.type->threads_per_core < b->member.type->threads_per_core;
    if (ratio_of(a) != ratio_of(b))
        return (ratio_of(a) < ratio_of(b)) == rich;
    return a->member.nodes > b->member.nodes;
}

/* The anchor's offer at that ratio, with no more memory added than every candidate has for it. */
static struct offer offer_on(const struct candidates *candidates, const struct candidate *anchor,
                             int64_t ratio_mib)
{
    const struct request *request = candidates->shape->request;
    struct offer offer =
        offer_of(anchor->partition, anchor->member.type, candidates->terms, request);
    offer.mem_per_cpu_mib = count_min(ratio_mib, offer.mem_per_cpu_mib);
    offer.nodes_vary |= request->nodelist != NULL; /* it may outgrow them */
    for (size_t i = 0; i < candidates->count; i++) {
        const struct candidate *each = &candidates->items[i];
        struct offer other =
            offer_of(each->partition, each->member.type, candidates->terms, request);
        offer.fill_per_cpu_mib = count_min(offer.fill_per_cpu_mib, other.fill_per_cpu_mib);
        offer.fill_mib = count_min(offer.fill_mib, other.fill_mib);
        offer.min_nodes = count_min(offer.min_nodes, other.min_nodes);
        offer.most_threads = count_max(offer.most_threads, other.most_threads);
        offer.most_cpus = count_max(offer.most_cpus, other.cpus);
        offer.least_memory_mib = count_min(offer.least_memory_mib, other.memory_mib);
        offer.least_gpus = count_min(offer.least_gpus, other.gpus);
        offer.cpus_limited |= other.cpus_limited;
        offer.cpus_vary |= other.cpus != offer.cpus;
        offer.nodes_vary |= offer.cpus_vary || other.memory_mib != offer.memory_mib ||
                            other.gpus != offer.gpus ||
                            other.type->threads_per_core != offer.type->threads_per_core;
    }
    return offer;
}

/* Slurm 22.05 may take more tasks than --ntasks-per-socket allows on two sockets, but only as long
 * as they have one CPU. */
static bool crowds_sockets(const struct sizing *sizing)
{
    const struct request *job = &sizing->job;
    return job->ntasks_per_socket > 0 &&
           job->cpus_per_task != sizing_request(sizing)->cpus_per_task &&
           layout_even_units(&sizing->layout) > count_times(job->ntasks_per_socket, 2);
}

/* Other than by the site's choice of a cap. A job that is free to spread may not get the spare
 * threads that would make up for less memory a CPU. */
static bool loses_memory(const struct sizing *sizing)
{
    const struct layout *layout = &sizing->layout;
    int64_t asked_mib = sizing_request(sizing)->mem_per_cpu_mib;
    if (sizing->fit >= FIT_CAPPED)
        return true;
    if (layout->exclusive || layout->offer.terms->choices.above_ratio == ABOVE_CAP ||
        asked_mib <= sizing->job.mem_per_cpu_mib)
        return false;
    return sizing_total(sizing).memory_mib < count_times(sizing->cpus_typed, asked_mib) ||
           (asked_mib <= layout->ratio_mib && !layout_nodes_fixed(layout));
}

static bool finds_its_nodes(struct candidates *candidates, const struct sizing *sizing)
{
    struct shape shape = shape_of(&sizing->job);
    for (size_t i = 0; i < candidates->count; i++) {
        struct layout layout;
        struct note refusal;
        struct candidate *each = &candidates->items[i];
        each->planned = candidate_hold(candidates, each, &shape, &layout, &refusal);
    }
    return candidates_suffice(candidates);
}

static int64_t least_memory_a_cpu(const struct candidates *candidates)
{
    int64_t mib = INT64_MAX;
    for (size_t i = 0; i < candidates->count; i++) {
        const struct candidate *each = &candidates->items[i];
        struct offer offer = offer_of(each->partition, each->member.type, candidates->terms,
                                      candidates->shape->request);
        mib = count_min(mib, count_max(offer.memory_mib / offer.cpus, 1));
    }
    return mib;
}

/* Where no rewrite is sure to leave the job its nodes. It still needs an amount of memory. */
static struct sizing size_as_typed(struct candidates *candidates, const struct candidate *anchor,
                                   int64_t ratio_mib)
{
    const struct shape *shape = candidates->shape;
    struct sizing sizing = {.job = *shape->request};
    struct offer offer = offer_on(candidates, anchor, ratio_mib);
    struct note refusal;
    candidate_hold(candidates, anchor, shape, &sizing.layout, &refusal);
    sizing.layout.offer = offer;
    sizing.asked = sizing_total(&sizing);
    sizing.cpus_typed = layout_typed_cpus(&sizing.layout);
    sizing.inexact = sizing.layout.unit_is_gpu || sizing.layout.exclusive;
    if (request_names_memory(shape->request))
        sizing_note(&sizing, NOTE(NOTE_KEEPS_ITS_NODES, NULL, NULL, 0));
    else
        sizing.job.mem_per_cpu_mib =
            count_min(count_min(offer.fill_per_cpu_mib, sizing.layout.ratio_mib),
                      least_memory_a_cpu(candidates));
    for (size_t i = 0; i < candidates->count; i++)
        candidates->items[i].planned = candidates->items[i].typed;
    admit_doubt(&sizing);
    return sizing;
}

static struct sizing size_on_candidates(struct candidates *candidates)
{
    int64_t ratio_mib = ratio_to_pay(candidates);
    bool tried[PLAN_TYPES_MAX] = {0};
    const struct candidate *first = NULL;
    int64_t too_many_cpus = INT64_MAX;
    for (;;) {
        const struct candidate *anchor = NULL;
        for (size_t i = 0; i < candidates->count; i++) {
            const struct candidate *each = &candidates->items[i];
            if (!tried[i] && holds_all(each) && each->member.type->cpus <= too_many_cpus &&
                (!first || each->partition->whole_nodes == first->partition->whole_nodes) &&
                (!anchor || is_more_ordinary(each, anchor, ratio_mib)))
                anchor = each;
        }
        if (!anchor)
            return first ? size_as_typed(candidates, first, ratio_mib)
                         : sizing_refusal(candidates->refusal);
        first = first ? first : anchor;
        tried[anchor - candidates->items] = true;
        struct offer offer = offer_on(candidates, anchor, ratio_mib);
        struct sizing sizing = size_job(candidates->shape, &offer, candidates->terms->choices);
        if (sizing.fit == FIT_NONE || (!loses_memory(&sizing) && !crowds_sockets(&sizing) &&
                                       finds_its_nodes(candidates, &sizing)))
            return sizing;
        if (candidates->keep_all)
            too_many_cpus = anchor->member.type->cpus;
    }
}

/* For each CPU that the request can use. */
static int64_t richest_ratio(const struct candidates *candidates)
{
    int64_t mib = 0;
    for (size_t i = 0; i < candidates->count; i++) {
        const struct candidate *each = &candidates->items[i];
        if (holds_all(each))
            mib = count_max(
                mib, ratio_for(ratio_of(each), each->member.type, candidates->shape->request));
    }
    return mib;
}

/* The first overflow of the list that can run the job and is richer than `ratio_mib`, or NULL. A
 * job that could stay moves only if none of its partitions would have kept it. */
static const struct partition *find_overflow(struct candidates *candidates,
                                             const struct cluster *cluster, const char *list,
                                             int64_t ratio_mib, struct note *refusal)
{
    const struct partition *from;
    for (const char *rest = list; ratio_mib > 0 && partition_list_next(cluster, &rest, &from);) {
        if (!from || from->overflow_count == 0)
            return NULL;
    }
    for (int read = 0; read < PLAN_TYPES_MAX && partition_list_next(cluster, &list, &from);
         read++) {
        for (size_t i = 0; from && i < from->overflow_count; i++) {
            if (!candidates_gather(candidates, cluster, from->overflow[i]->name, candidates->shape,
                                   candidates->terms))
                *refusal = closer_refusal(refusal, &candidates->refusal);
            else if (candidates_have_room(candidates) && richest_ratio(candidates) > ratio_mib)
                return from->overflow[i];
        }
    }
    return NULL;
}

/* A job without the GPUs is told where they are. */
static struct note explain_refusal(const struct candidates *candidates,
                                   const struct cluster *cluster, const char *partitions,
                                   struct note refusal)
{
    bool about_gpus = refusal.code == NOTE_TOO_MANY_GPUS || refusal.code == NOTE_TOO_MANY_OF_MODEL;
    if (!about_gpus || refusal.figures[1] > 0)
        return refusal;
    for (size_t p = 0; p < cluster->partition_count; p++) {
        const struct partition *partition = &cluster->partitions[p];
        for (size_t i = 0; i < partition->member_count; i++) {
            if (offer_of(partition, partition->members[i].type, candidates->terms,
                         candidates->shape->request)
                    .gpus == 0)
                continue;
            if (partition_list_has(cluster, partitions, partition))
                return refusal;
            refusal = NOTE(NOTE_PARTITION_LACKS_GPUS, NULL, partition->name, 0);
            refusal.node_name = partition_list_home(cluster, partitions)->name;
            return refusal;
        }
    }
    return NOTE(NOTE_NO_GPUS, NULL, cluster->title, 0);
}

struct sizing size_mixed(struct candidates *candidates, const struct cluster *cluster,
                         const char *partitions, const struct shape *shape,
                         const struct terms *terms)
{
    const struct request *request = shape->request;
    bool runs = candidates_gather(candidates, cluster, partitions, shape, terms);
    struct note refusal = candidates->refusal;
    int64_t richest_mib = richest_ratio(candidates);
    bool placed = request->nodelist || request->reservation || terms->default_memory;
    if (runs && (placed || request->mem_per_cpu_mib <= richest_mib ||
                 terms->choices.large_mem_per_cpu == LARGE_ADD_CPUS))
        return size_on_candidates(candidates);

    const struct partition *overflow =
        placed ? NULL : find_overflow(candidates, cluster, partitions, richest_mib, &refusal);
    if (!overflow && !runs)
        return sizing_refusal(explain_refusal(candidates, cluster, partitions, refusal));
    if (!overflow) {
        candidates_gather(candidates, cluster, partitions, shape, terms);
        return size_on_candidates(candidates);
    }
    struct note why =
        runs ? NOTE(NOTE_REDIRECT_PER_CPU, NULL, NULL, request->mem_per_cpu_mib, richest_mib)
             : NOTE(NOTE_OVERFLOWED, NULL, partitions, 0);
    why.node_name = partition_list_home(cluster, partitions)->name;
    struct sizing sizing = sizing_because(why, size_on_candidates(candidates));
    sizing.job.partition = overflow->name;
    return sizing;
}
