/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/plan/candidates.h"

#include "core/plan/partition_list.h"

size_t candidates_most(const struct cluster *cluster, const char *partitions)
{
    size_t most = cluster->type_count;
    for (const char *at = partitions; most < PLAN_TYPES_MAX && (at = strchr(at, ',')); at++)
        most += cluster->type_count;
    return most < PLAN_TYPES_MAX ? most : PLAN_TYPES_MAX;
}

struct candidates candidates_in(struct candidate *items, size_t capacity,
                                const struct cluster *cluster, const struct shape *shape)
{
    return (struct candidates){cluster,
                               shape,
                               named_gres_of(cluster, shape->request),
                               filter_of(cluster, shape),
                               .items = items,
                               .capacity = capacity};
}

static struct candidate judge(const struct candidates *candidates, struct candidate candidate,
                              const struct layout *layout, struct note *why)
{
    candidate.fit = fit_of(layout, &candidates->gres, why);
    int64_t unit_mib = candidate.fit == FIT_CAPPED ? 0 : layout_typed_unit_memory(layout);
    candidate.nodes_needed = layout_with_units(*layout, layout->unit_cpus, unit_mib).nodes;
    return candidate;
}

struct candidate candidate_for(const struct candidates *candidates, struct candidate candidate,
                               const struct shape *shape, struct layout *layout)
{
    struct note why;
    *layout = layout_of(shape, &candidate.node);
    return judge(candidates, candidate, layout, &why);
}

/* Where the policy has a partition's nodes exactly, a job can have no more than those. */
static int64_t most_nodes(const struct partition *partition, const struct node_type *only)
{
    int64_t nodes = 0;
    for (size_t i = 0; i < partition->member_count; i++) {
        if (!only || partition->members[i].type == only)
            nodes += partition->members[i].type->nodes;
    }
    return partition->exact_nodes ? nodes : INT64_MAX;
}

/* Returns whether the filter, which may be NULL, left the job a type that it is meant for. */
static bool consider(struct candidates *candidates, const struct partition *partition,
                     const struct filter *filter)
{
    const struct request *request = candidates->shape->request;
    const struct overflow *overflow = candidates->place.overflow;
    bool anywhere = request_follows_reservation(request);
    const struct node_type *only = anywhere ? NULL : overflow ? overflow->type : partition->usual;
    int64_t most = most_nodes(partition, only);
    bool admitted = false;
    for (size_t i = 0; i < (anywhere ? candidates->cluster->type_count : partition->member_count);
         i++) {
        const struct node_type *type =
            anywhere ? &candidates->cluster->types[i] : partition->members[i].type;
        int64_t count =
            anywhere || partition->exact_nodes ? type->nodes : partition->members[i].nodes;
        struct candidate each = {.count = filter ? filter_nodes(filter, type, count) : count,
                                 .stray = only && type != only};
        if (each.count == 0)
            continue;
        each.node =
            node_of(partition, type, request, &candidates->gres, candidates->place.with_limits);
        each.node.max_nodes = count_min(each.node.max_nodes, most);
        struct layout layout = layout_of(candidates->shape, &each.node);
        struct note why;
        each = judge(candidates, each, &layout, &why);
        admitted |= !each.stray;
        if (each.fit < FIT_SHORT && !each.stray)
            candidates->misfit = closer_misfit(candidates->misfit, why);
        candidates->keep_all |= candidates->count == candidates->capacity;
        if (each.fit != FIT_NONE && candidates->count < candidates->capacity)
            candidates->items[candidates->count++] = each;
    }
    return admitted;
}

static bool consider_all(struct candidates *candidates, const struct filter *filter)
{
    const struct partition *partitions[PARTITION_LIST_MAX];
    size_t count =
        partition_list_read(candidates->cluster, candidates->place.partitions, partitions);
    bool admitted = false;
    candidates->count = 0;
    candidates->has_ungoverned = false;
    candidates->misfit = NOTE(NOTE_NO_FIT);
    for (size_t i = 0; i < count; i++) {
        candidates->has_ungoverned |= !partitions[i];
        admitted |= partitions[i] && consider(candidates, partitions[i], filter);
    }
    return admitted;
}

int64_t candidate_room(const struct candidate *candidate)
{
    bool counts = candidate->fit > FIT_PART && !candidate->stray;
    return counts ? divide_up(candidate->count * WHOLE_JOB, candidate->nodes_needed) : 0;
}

static void choose_fit(struct candidates *candidates)
{
    int64_t room = 0;
    candidates->fit = FIT_NONE;
    for (enum fit fit = FIT_ALL; fit > FIT_PART && room < WHOLE_JOB; fit--) {
        for (size_t i = 0; i < candidates->count; i++) {
            const struct candidate *each = &candidates->items[i];
            if (each->fit == fit && !each->stray) {
                room += candidate_room(each);
                candidates->fit = fit;
            }
        }
    }
    candidates->have_room = room >= WHOLE_JOB;
}

bool candidates_gather(struct candidates *candidates, struct destination place)
{
    candidates->place = place;
    candidates->keep_all = candidates->filter.uncertain;
    /* Features come and go, so it is for Slurm to say that no node has them. */
    if (!consider_all(candidates, &candidates->filter)) {
        candidates->keep_all = true;
        consider_all(candidates, NULL);
    }
    choose_fit(candidates);
    return candidates->fit != FIT_NONE;
}

bool candidates_suffice(const struct candidates *candidates, const struct candidate *planned)
{
    const struct candidate *typed = candidates->items;
    for (size_t i = 0; i < candidates->count;) {
        const struct partition *partition = typed[i].node.partition;
        int64_t room_typed = 0;
        int64_t room_planned = 0;
        bool lost = false;
        /* MaxMemPerNode may not bind memory by the CPU, so such a job may have more room as typed.
         */
        bool thinner = partition->limits.mem_per_node_mib > 0 &&
                       candidates->shape->request->mem_per_cpu_mib > 0;
        for (; i < candidates->count && typed[i].node.partition == partition; i++) {
            room_typed += candidate_room(&typed[i]);
            room_planned += candidate_room(&planned[i]);
            lost |= !typed[i].stray && planned[i].fit < count_min(typed[i].fit, FIT_CAPPED);
            thinner |= planned[i].nodes_needed > typed[i].nodes_needed;
        }
        /* A job that the count has no room for relies on every type that holds a part of it. */
        lost |= room_typed < WHOLE_JOB && thinner;
        if (room_planned >= WHOLE_JOB ? lost && candidates->keep_all
                                      : lost || room_planned < room_typed)
            return false;
    }
    return true;
}
