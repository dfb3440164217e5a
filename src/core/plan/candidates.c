/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/plan/candidates.h"

#include "core/plan/partition_list.h"
#include "core/plan/quirks.h"
#include "core/plan/wishes.h"
#include "core/syntax/hostlist.h"

static bool lay_out(struct layout *layout, const struct shape *shape, const struct offer *offer,
                    struct note *refusal)
{
    return layout_start(layout, shape, offer, refusal) && layout_fit_cpu_memory(layout, refusal);
}

struct hold candidate_hold(const struct candidates *candidates, const struct candidate *candidate,
                           const struct shape *shape, struct layout *layout, struct note *refusal)
{
    struct offer offer =
        offer_of(candidate->partition, candidate->member.type, candidates->terms, shape->request);
    struct hold hold = {.extent = HOLDS_ALL};
    struct shape spread = *shape;
    if (!lay_out(layout, shape, &offer, refusal)) {
        struct note ignored;
        bool may_share = count_min(shape->max_nodes, offer.max_nodes) > 1;
        spread.max_nodes = offer.max_nodes = INT64_MAX;
        if (!may_share || !lay_out(layout, &spread, &offer, &ignored))
            return (struct hold){.extent = HOLDS_NONE};
        hold.extent = HOLDS_PART;
    }
    hold.nodes = layout->nodes;
    hold.cpus = layout_threads(layout, layout_total_cpus(layout));
    hold.memory_a_thread_mib = layout_memory_a_thread(layout, shape->request);
    hold.whole_nodes = layout_is_whole(layout);
    hold.rounds_to_cores = layout->unit_cpus % layout->core_cpus != 0 && !layout->exclusive;
    layout->shape = shape;
    return hold;
}

/* A type that lacks the job's GPUs is furthest from running it. The others are refused for memory,
 * GRES, a task's CPUs and their nodes in that order, so a later subject is closer. */
static int64_t closeness(const struct note *refusal)
{
    enum note_subject subject = note_subject(refusal);
    if (subject == SUBJECT_GRES && refusal->figures[1] == 0)
        return refusal->code != NOTE_NO_GPUS;
    if (refusal->code == NOTE_TOO_MANY_TASKS || refusal->code == NOTE_TOO_MANY_NODES)
        return 5;
    return subject == SUBJECT_MEMORY ? 2 : subject == SUBJECT_GRES ? 3 : 4;
}

/* A refusal's limit is its second figure, or its third where it is about so many CPUs or GPUs. */
static int64_t limit_of(const struct note *refusal)
{
    bool third =
        refusal->code == NOTE_TOO_MUCH_CPU_MEMORY || refusal->code == NOTE_TOO_MUCH_GPU_MEMORY;
    return refusal->figures[third ? 2 : 1];
}

struct note closer_refusal(const struct note *first, const struct note *second)
{
    bool closer = closeness(second) > closeness(first) ||
                  (second->code == first->code && limit_of(second) > limit_of(first));
    return closer ? *second : *first;
}

static void consider(struct candidates *candidates, const struct partition *partition,
                     struct member member)
{
    struct candidate candidate = {.partition = partition, .member = member};
    struct layout layout;
    struct note refusal;
    candidate.typed = candidate_hold(candidates, &candidate, candidates->shape, &layout, &refusal);
    if (candidate.typed.extent != HOLDS_ALL)
        candidates->refusal = closer_refusal(&candidates->refusal, &refusal);
    if (candidate.typed.extent == HOLDS_NONE)
        return;
    const struct request *request = candidates->shape->request;
    int64_t whole_mib = count_max(count_times(request->mem_per_cpu_mib, layout.node_cpus),
                                  count_times(request->mem_per_gpu_mib, member.type->gpus));
    candidate.lacks_memory = layout.exclusive && whole_mib > layout.offer.memory_mib;
    if (candidates->count < candidates->capacity)
        candidates->items[candidates->count++] = candidate;
    else
        candidates->keep_all = true;
}

/* Returns how many types the wishes admit. Takes NULL for none. */
static size_t consider_all(struct candidates *candidates, const struct cluster *cluster,
                           const char *list, const struct wishes *wishes)
{
    const struct request *request = candidates->shape->request;
    /* A reservation may have a partition of its own, which a plugin cannot look up. */
    bool anywhere = request->reservation && !request->partition;
    const struct partition *seen[PLAN_TYPES_MAX];
    size_t seen_count = 0;
    size_t admitted = 0;
    for (const struct partition *partition;
         seen_count < PLAN_TYPES_MAX && partition_list_next(cluster, &list, &partition);) {
        size_t i = 0;
        while (i < seen_count && seen[i] != partition)
            i++;
        candidates->has_ungoverned |= !partition;
        if (!partition || i < seen_count)
            continue;
        seen[seen_count++] = partition;
        for (i = 0; i < (anywhere ? cluster->type_count : partition->member_count); i++) {
            struct member member =
                anywhere ? (struct member){&cluster->types[i], 1} : partition->members[i];
            if (wishes && !wishes_admit(wishes, member.type))
                continue;
            admitted++;
            consider(candidates, partition, member);
        }
    }
    return admitted;
}

size_t candidates_most(const struct cluster *cluster, const char *partitions)
{
    size_t most = cluster->type_count;
    for (const char *at = partitions; most < PLAN_TYPES_MAX && (at = strchr(at, ',')); at++)
        most += cluster->type_count;
    return most < PLAN_TYPES_MAX ? most : PLAN_TYPES_MAX;
}

static bool outgrows(const struct candidates *candidates, int64_t nodes)
{
    for (size_t i = 0; i < candidates->count; i++) {
        if (candidates->items[i].typed.nodes <= nodes)
            return false;
    }
    return candidates->count > 0;
}

#define WHOLE_JOB 1000000

/* The millionths of the job that a type's nodes have room for. */
static int64_t room_for(const struct candidate *candidate, struct hold hold)
{
    return hold.extent == HOLDS_ALL ? divide_up(candidate->member.nodes * WHOLE_JOB, hold.nodes)
                                    : 0;
}

/* Slurm keeps a job off such nodes. Where only they can run it, it gets what memory they have. */
static void drop_those_lacking_memory(struct candidates *candidates)
{
    struct candidate *items = candidates->items;
    int64_t room = 0;
    for (size_t i = 0; i < candidates->count; i++)
        room += items[i].lacks_memory ? 0 : room_for(&items[i], items[i].typed);
    if (room < WHOLE_JOB)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < candidates->count; i++) {
        if (!items[i].lacks_memory)
            items[kept++] = items[i];
    }
    candidates->dropped_lean = kept < candidates->count;
    candidates->count = kept;
}

bool candidates_gather(struct candidates *candidates, const struct cluster *cluster,
                       const char *partitions, const struct shape *shape, const struct terms *terms)
{
    struct wishes wishes = wishes_of(cluster, shape);
    candidates->shape = shape;
    candidates->terms = terms;
    candidates->count = 0;
    candidates->keep_all = wishes.picks_nodes || quirk_needs_every_type(shape);
    candidates->has_ungoverned = candidates->dropped_lean = false;
    candidates->refusal = NOTE(NOTE_NO_GPUS, NULL, cluster->title, 0);
    size_t admitted = consider_all(candidates, cluster, partitions, &wishes);
    if (wishes.nodelist && outgrows(candidates, hostlist_count(wishes.nodelist))) {
        wishes.nodelist = NULL;
        candidates->count = 0;
        admitted = consider_all(candidates, cluster, partitions, &wishes);
    }
    /* Features come and go, so it is for Slurm to say that no node has them. */
    if (admitted == 0) {
        candidates->keep_all = true;
        consider_all(candidates, cluster, partitions, NULL);
    }
    drop_those_lacking_memory(candidates);
    for (size_t i = 0; i < candidates->count; i++) {
        if (candidates->items[i].typed.extent == HOLDS_ALL)
            return true;
    }
    return false;
}

bool candidates_have_room(const struct candidates *candidates)
{
    int64_t room = 0;
    for (size_t i = 0; i < candidates->count; i++)
        room += room_for(&candidates->items[i], candidates->items[i].typed);
    return room >= WHOLE_JOB;
}

bool candidates_need_each_other(const struct candidates *candidates)
{
    for (size_t i = 0; i < candidates->count; i++) {
        int64_t room = room_for(&candidates->items[i], candidates->items[i].typed);
        if (room > 0)
            return room < WHOLE_JOB && candidates_have_room(candidates);
    }
    return false;
}

bool candidates_suffice(const struct candidates *candidates)
{
    const struct candidate *end = candidates->items + candidates->count;
    for (const struct candidate *each = candidates->items; each < end;) {
        const struct partition *partition = each->partition;
        int64_t room_typed = 0;
        int64_t room_planned = 0;
        bool lost = false;
        bool raised = false;
        bool thinner = false;
        for (; each < end && each->partition == partition; each++) {
            room_typed += room_for(each, each->typed);
            room_planned += room_for(each, each->planned);
            lost |= each->planned.extent < each->typed.extent;
            raised |= each->planned.cpus > each->typed.cpus;
            thinner |= each->planned.nodes > each->typed.nodes;
        }
        /* Such a job counts on the types that hold only a part of it. */
        lost |= room_typed < WHOLE_JOB && thinner;
        /* Tasks that have their memory by the CPU may fill a node beyond MaxMemPerNode, so the
         * typed job can have more room than was counted. */
        lost |= room_typed < WHOLE_JOB && raised && partition->limits.mem_per_node_mib > 0 &&
                candidates->shape->request->mem_per_cpu_mib > 0;
        if (room_planned >= WHOLE_JOB ? lost && candidates->keep_all
                                      : lost || room_planned < room_typed)
            return false;
    }
    return true;
}
