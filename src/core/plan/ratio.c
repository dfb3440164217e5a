/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Step 3: the ratio that a job pays by, and the one type on which it is sized. The job may land on
 * any candidate, so the others bound how far it is raised and filled. */
#include "core/plan/steps.h"

static int64_t ratio_of(const struct candidate *candidate)
{
    return candidate->node.type->mem_per_cpu_mib;
}

/* Each partition's ratio is brought within the range of its candidates, and the leanest holds. */
static int64_t ratio_to_pay(const struct candidates *candidates)
{
    int64_t ratio_mib = INT64_MAX;
    const struct candidate *end = candidates->items + candidates->count;
    for (const struct candidate *each = candidates->items; each < end;) {
        const struct partition *partition = each->node.partition;
        int64_t leanest = INT64_MAX;
        int64_t richest = 0;
        for (; each < end && each->node.partition == partition; each++) {
            if (candidate_holds(candidates, each)) {
                leanest = count_min(leanest, ratio_of(each));
                richest = count_max(richest, ratio_of(each));
            }
        }
        ratio_mib = count_min(ratio_mib,
                              count_max(leanest, count_min(partition->mem_per_cpu_mib, richest)));
    }
    return ratio_mib;
}

static bool is_more_ordinary(const struct candidate *a, const struct candidate *b,
                             int64_t ratio_mib)
{
    bool rich = ratio_of(a) >= ratio_mib;
    if (rich != (ratio_of(b) >= ratio_mib))
        return rich;
    if (a->node.partition->whole_nodes != b->node.partition->whole_nodes)
        return !a->node.partition->whole_nodes;
    if (a->node.min_nodes != b->node.min_nodes)
        return a->node.min_nodes < b->node.min_nodes;
    if (!a->node.type->gpus != !b->node.type->gpus)
        return !a->node.type->gpus;
    /* What pays there pays wherever CPUs are rounded up to cores. */
    if (a->node.type->threads_per_core != b->node.type->threads_per_core)
        return a->node.type->threads_per_core < b->node.type->threads_per_core;
    if (ratio_of(a) != ratio_of(b))
        return (ratio_of(a) < ratio_of(b)) == rich;
    return a->count > b->count;
}

static const struct candidate *most_ordinary(const struct candidates *candidates, int64_t ratio_mib)
{
    const struct candidate *best = candidates->items;
    for (const struct candidate *each = best + 1; each < candidates->items + candidates->count;
         each++) {
        if (candidate_holds(candidates, each) &&
            (!candidate_holds(candidates, best) || is_more_ordinary(each, best, ratio_mib)))
            best = each;
    }
    return best;
}

/* The most CPUs, up to `cpus`, that enough of the candidates' nodes have. */
static int64_t cpus_within_reach(const struct candidates *candidates, int64_t cpus)
{
    for (;;) {
        int64_t room = 0;
        int64_t fewer = 0;
        for (size_t i = 0; i < candidates->count; i++) {
            const struct candidate *each = &candidates->items[i];
            if (candidate_holds(candidates, each) && each->node.cpus >= cpus)
                room += candidate_room(each);
            else if (candidate_holds(candidates, each))
                fewer = count_max(fewer, each->node.cpus);
        }
        if (fewer == 0 || (room >= WHOLE_JOB && !candidates->keep_all))
            return cpus;
        cpus = fewer;
    }
}

static void bound_by(struct basis *basis, const struct layout *layout)
{
    const struct node *other = &layout->node;
    struct node *node = &basis->typed.node;
    /* Unless the policy has the nodes exactly, a type's memory is that of its largest node. */
    int64_t ratio_mib = node_ratio(other, other->type->mem_per_cpu_mib);
    int64_t memory_mib = count_min(other->cpus * ratio_mib, other->memory_mib);
    if (other->partition->exact_nodes && !other->cpus_limited) {
        memory_mib = other->memory_mib;
        ratio_mib = count_max(ratio_mib, memory_mib / other->cpus);
    } else if (layout->exclusive) {
        ratio_mib = count_min(ratio_mib, node_ratio(other, other->memory_mib / other->type->cpus));
    }
    basis->least_ratio_mib = count_min(basis->least_ratio_mib, count_max(ratio_mib, 1));
    basis->least_memory_mib = count_min(basis->least_memory_mib, memory_mib);
    basis->least_gpus = count_min(basis->least_gpus, other->gpus);
    basis->most_threads = count_max(basis->most_threads, other->type->threads_per_core);
    basis->typed.largest_node_cpus = count_max(basis->typed.largest_node_cpus, other->cpus);
    node->cpus_limited |= other->cpus_limited;
    basis->cpus_vary |= other->cpus != node->cpus;
    basis->typed.nodes_vary |= basis->cpus_vary || other->memory_mib != node->memory_mib ||
                               other->gpus != node->gpus ||
                               other->type->threads_per_core != node->type->threads_per_core;
}

struct basis basis_of(const struct candidates *candidates)
{
    int64_t thread_mib = ratio_to_pay(candidates);
    const struct node *node = &most_ordinary(candidates, thread_mib)->node;
    struct basis basis = {
        .typed = layout_of(candidates->shape, node),
        .name = thread_mib == node->type->mem_per_cpu_mib ? node->type->name : NULL,
        .thread_mib = thread_mib,
        .ratio_mib = node_ratio(node, thread_mib),
        .most_cpus = cpus_within_reach(candidates, node->cpus),
        .least_ratio_mib = INT64_MAX,
        .least_memory_mib = INT64_MAX,
        .least_gpus = INT64_MAX,
    };
    for (size_t i = 0; i < candidates->count; i++) {
        const struct candidate *each = &candidates->items[i];
        if (!candidate_holds(candidates, each) && (each->stray || each->fit != FIT_PART))
            continue;
        struct layout layout = layout_of(candidates->shape, &each->node);
        bound_by(&basis, &layout);
        if (each->node.type != node->type)
            basis.name = NULL;
    }
    return basis;
}
