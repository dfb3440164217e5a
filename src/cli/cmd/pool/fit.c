/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/pool/fit.h"

#include "cli/cmd/pool/tally.h"
#include "cli/print/packing.h"
#include "cli/util/list.h"
#include "cli/util/memory.h"
#include "core/syntax/constraint.h"
#include "core/syntax/gres.h"
#include "core/syntax/hostlist.h"

/* A job is `count` pieces, each of which must lie within one node. */
struct pieces {
    struct share each;
    int64_t count;
    bool apart;      /* each on a node of its own */
    char *gpu_model; /* that the job names other than by the node, or NULL */
};

static char *gpu_model_of(const struct request *job)
{
    const char *lists[] = {job->gres_per_job, job->gres_per_task, job->gres_per_socket};
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
        for (struct gres entry; gres_next(&lists[i], &entry);) {
            if (entry.model && gres_is(&entry, GRES_GPU))
                return string_copy(entry.model, entry.model_length);
        }
    }
    return NULL;
}

/* Where nothing is asked by the node, Slurm puts each task wherever it finds room. */
static bool spreads_by_task(const struct plan *plan)
{
    const struct request *job = &plan->job;
    return !plan->nodes_fixed && !job->overcommit && !job->nodelist && !is_set(job->min_nodes) &&
           !is_set(job->ntasks_per_node) && !is_set(job->min_cpus_per_node) &&
           !job->gres_per_node && plan->total.gpus == 0 && job->mem_per_cpu_mib > 0 &&
           plan->total.cpus % plan->tasks == 0;
}

static bool takes_whole_nodes(const struct plan *plan)
{
    return plan->job.exclusive || plan->partition->whole_nodes;
}

static struct pieces pieces_of(const struct plan *plan)
{
    /* A whole node of any of its types will do, if it has what was asked. */
    if (takes_whole_nodes(plan) && plan->type_count > 1) {
        struct share each = {divide_up(plan->asked.cpus, plan->nodes),
                             divide_up(count_max(plan->asked.memory_mib, 0), plan->nodes),
                             divide_up(plan->asked.gpus, plan->nodes)};
        return (struct pieces){each, plan->nodes, true, gpu_model_of(&plan->job)};
    }
    if (takes_whole_nodes(plan) || !spreads_by_task(plan))
        return (struct pieces){plan->busiest_node, plan->nodes, true, gpu_model_of(&plan->job)};
    struct share task = {plan->total.cpus / plan->tasks, plan->total.memory_mib / plan->tasks, 0};
    return (struct pieces){task, plan->tasks, false, NULL};
}

/* Saved output may have no partitions, which then count as up. */
static bool in_open_partition(const struct plan *plan, const struct snapshot *snapshot,
                              const struct live_node *node)
{
    const char *names = plan->partitions;
    for (struct item item; list_next_item(&names, &item);) {
        if (!list_has_item(node->partitions, item))
            continue;
        char *name = string_copy(item.text, item.length);
        const struct live_partition *partition = snapshot_partition(snapshot, name);
        if (!partition || list_has(partition->state, "UP"))
            return true;
    }
    return false;
}

static bool is_eligible(const struct plan *plan, const struct snapshot *snapshot,
                        const struct live_node *node)
{
    const struct request *job = &plan->job;
    return node->state == NODE_USABLE && in_open_partition(plan, snapshot, node) &&
           constraint_admits(job->constraint, node->features) &&
           (!job->nodelist || hostlist_has(job->nodelist, node->name));
}

static int64_t free_gres(const struct live_node *node, const char *name, const char *model,
                         int64_t asked, bool *unknown)
{
    /* What is never used up serves any number of jobs, if it is enough for one. */
    if (live_gres_count(node->lasting_gres, name, model) >= asked)
        return INT64_MAX;
    int64_t count = pool_free_gres(node, name, model);
    *unknown |= !is_set(count);
    return is_set(count) ? count : live_gres_count(node->gres, name, model);
}

/* The free part of a node is packed as a smaller node would be. */
static int64_t pieces_on(const struct plan *plan, const struct pieces *pieces,
                         const struct live_node *node, bool *gres_unknown)
{
    if (takes_whole_nodes(plan) && node->free_cpus < node->cpus)
        return 0;
    struct node_type room = {.cpus = node->free_cpus, .memory_mib = node->free_memory_mib};
    /* MaxCPUsPerNode is for all the partition's jobs together. */
    if (!takes_whole_nodes(plan))
        room.cpus = within(room.cpus, plan->partition->limits.cpus_per_node);
    if (pieces->each.gpus > 0)
        room.gpus = free_gres(node, GRES_GPU, pieces->gpu_model, pieces->each.gpus, gres_unknown);
    int64_t count = packing_into(&room, &pieces->each, NULL).jobs_per_node;
    const char *asked = plan->job.gres_per_node;
    for (struct gres entry; gres_next(&asked, &entry);) {
        char *name = string_copy(entry.name, entry.name_length);
        char *model = entry.model ? string_copy(entry.model, entry.model_length) : NULL;
        if (entry.count > 0)
            count = count_min(count, free_gres(node, name, model, entry.count, gres_unknown) /
                                         entry.count);
    }
    return takes_whole_nodes(plan) ? count_min(count, 1) : count;
}

/* A node holds at most one piece of each job, so it is of use to at most that many jobs. */
static int64_t jobs_apart(const int64_t *rooms, size_t count, int64_t pieces, int64_t at_most)
{
    int64_t at_least = 0;
    while (at_least < at_most) {
        int64_t jobs = at_most - (at_most - at_least) / 2;
        int64_t places = 0;
        for (size_t i = 0; i < count; i++)
            places = count_plus(places, count_min(rooms[i], jobs));
        if (places >= count_times(jobs, pieces))
            at_least = jobs;
        else
            at_most = jobs - 1;
    }
    return at_least;
}

struct fit_count fit_count(const struct plan *plan, const struct snapshot *snapshot)
{
    struct pieces pieces = pieces_of(plan);
    struct fit_count fit = {0};
    bool gpus_in_doubt = false;
    int64_t *rooms = allocate(snapshot->node_count, sizeof(*rooms));
    int64_t places = 0;
    for (size_t i = 0; i < snapshot->node_count; i++) {
        if (!is_eligible(plan, snapshot, &snapshot->nodes[i]))
            continue;
        rooms[i] = pieces_on(plan, &pieces, &snapshot->nodes[i], &fit.gres_unknown);
        places = count_plus(places, rooms[i]);
        gpus_in_doubt |= pieces.each.gpus > 0 && pool_shards_may_spread(&snapshot->nodes[i]);
        fit.eligible_nodes++;
        fit.nodes_with_room += rooms[i] > 0;
    }
    fit.jobs = divide_down(places, pieces.count);
    if (pieces.apart)
        fit.jobs = jobs_apart(rooms, snapshot->node_count, pieces.count, fit.jobs);
    bool one_way = plan->nodes_fixed && (plan->nodes == 1 || plan->whole_node);
    fit.exact = plan->exact && (!pieces.apart || one_way) && !fit.gres_unknown && !gpus_in_doubt &&
                constraint_counted_nodes(plan->job.constraint) == 0;
    return fit;
}
