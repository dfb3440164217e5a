/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Counts what is free on the nodes of a snapshot: first as sums, and then as room for a given
 * job. */
#include "cli/cmd/pool/pool.h"
#include "cli/limits/job.h"
#include "cli/print/cost.h"
#include "cli/site/node_match.h"
#include "cli/util/list.h"
#include "cli/util/memory.h"
#include "cli/util/name_index.h"
#include "core/syntax/constraint.h"
#include "core/syntax/gres.h"
#include "core/syntax/hostlist.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_BAND_MIB 1024
#define BAND_GROWTH 4

/* Slurm divides a node's GPUs in one of two ways. */
static const char *shard_name(const struct live_node *node)
{
    return live_gres_count(node->gres, "mps", NULL) > 0 ? "mps" : "shard";
}

/* As node_free_gres(), but a GPU and its shards exclude each other. Shards in use are taken to
 * be on as few GPUs as can be. */
static int64_t unshared_gres(const struct live_node *node, const char *name, const char *model)
{
    const char *shard = shard_name(node);
    int64_t count = node_free_gres(node, name, model);
    int64_t each = divide_up(live_gres_count(node->gres, shard, NULL), node->gpus);
    if (!is_set(count) || node->gpus == 0 || each == 0)
        return count;
    int64_t gpus = node_free_gres(node, GRES_GPU, NULL);
    int64_t shards = live_gres_count(node->gres_used, shard, NULL);
    if (strcmp(name, GRES_GPU) == 0)
        count = count_min(count, gpus - count_max(divide_up(shards, each), node->shared_gpus));
    else if (strcmp(name, shard) == 0)
        count = count_min(count, count_times(gpus, each) - shards);
    return count_max(count, 0);
}

/* Whether the shards in use could be on more GPUs than that. */
static bool shards_may_spread(const struct live_node *node)
{
    return live_gres_count(node->gres_used, shard_name(node), NULL) > 1 &&
           unshared_gres(node, GRES_GPU, NULL) > 0;
}

/* What one node adds to each sum that it is part of. */
static struct node_sum sum_of(const struct live_node *node, const struct node_type *type)
{
    struct node_sum sum = {.nodes = 1};
    sum.in_state[node->state] = 1;
    if (node->state != NODE_USABLE)
        return sum;
    sum.idle_nodes = node->free_cpus == node->cpus;
    sum.cpus = node->cpus;
    sum.memory_mib = node->memory_mib;
    sum.free_cpus = node->free_cpus;
    sum.free_memory_mib = node->free_memory_mib;
    sum.gpus = node->gpus;
    sum.free_gpus = unshared_gres(node, GRES_GPU, NULL);

    /* Memory beyond the ratio for all the node's CPUs is never stranded, since no job pays for it.
     */
    int64_t ratio_mib = node_ratio_mib(node->cpus, node->memory_mib, type);
    int64_t surplus_mib = node->memory_mib - node->cpus * ratio_mib;
    sum.stranded_cpus = stranded_cpus(node->free_cpus, node->free_memory_mib, ratio_mib);
    sum.stranded_memory_mib =
        count_max(node->free_memory_mib - surplus_mib - node->free_cpus * ratio_mib, 0);
    return sum;
}

static int64_t known_sum(int64_t a, int64_t b)
{
    return is_set(a) && is_set(b) ? count_plus(a, b) : UNSET;
}

static void add(struct node_sum *sum, const struct node_sum *part)
{
    sum->nodes += part->nodes;
    for (size_t i = 0; i < NODE_STATE_COUNT; i++)
        sum->in_state[i] += part->in_state[i];
    sum->idle_nodes += part->idle_nodes;
    sum->cpus += part->cpus;
    sum->memory_mib += part->memory_mib;
    sum->free_cpus += part->free_cpus;
    sum->free_memory_mib += part->free_memory_mib;
    sum->gpus += part->gpus;
    sum->free_gpus = known_sum(sum->free_gpus, part->free_gpus);
    sum->stranded_cpus += part->stranded_cpus;
    sum->stranded_memory_mib += part->stranded_memory_mib;
}

/* `places` maps a feature to its index: a site may give every rack or node one of its own. */
static void add_features(struct pool *pool, struct name_index *places, const char *features,
                         const struct node_sum *part)
{
    for (struct item item; list_next_item(&features, &item);) {
        char *name = string_copy(item.text, item.length);
        bool is_new;
        size_t index = name_index_find(places, name, &is_new);
        if (is_new) {
            pool->features = array_grow(pool->features, index, sizeof(*pool->features));
            pool->features[pool->feature_count++] = (struct node_sum){.name = name};
        }
        add(&pool->features[index], part);
    }
}

static void add_models(struct pool *pool, struct name_index *places, const struct live_node *node)
{
    const char *list = node->gres;
    struct name_index seen = {0};
    for (struct gres entry; gres_next(&list, &entry);) {
        if (!entry.model || !gres_is(&entry, GRES_GPU))
            continue;
        char *name = string_copy(entry.model, entry.model_length);
        bool is_new;
        /* A model may have an entry for each socket. */
        name_index_find(&seen, name, &is_new);
        if (!is_new)
            continue;
        size_t index = name_index_find(places, name, &is_new);
        if (is_new) {
            pool->models = array_grow(pool->models, index, sizeof(*pool->models));
            pool->models[pool->model_count++] = (struct model_sum){.name = name};
        }
        if (node->state != NODE_USABLE)
            continue;
        struct model_sum *sum = &pool->models[index];
        sum->gpus = count_plus(sum->gpus, live_gres_count(node->gres, GRES_GPU, name));
        sum->free_gpus = known_sum(sum->free_gpus, unshared_gres(node, GRES_GPU, name));
    }
}

static int compare_features(const void *left, const void *right)
{
    const struct node_sum *a = left;
    const struct node_sum *b = right;
    return a->nodes == b->nodes ? strverscmp(a->name, b->name) : a->nodes < b->nodes ? 1 : -1;
}

static void add_to_cpu_bands(struct pool *pool, int64_t free_cpus)
{
    size_t at = 0;
    while (at < pool->cpu_band_count && pool->cpu_bands[at].least < free_cpus)
        at++;
    if (at == pool->cpu_band_count || pool->cpu_bands[at].least != free_cpus) {
        struct band *bands = array_grow(pool->cpu_bands, pool->cpu_band_count, sizeof(*bands));
        memmove(bands + at + 1, bands + at, (pool->cpu_band_count++ - at) * sizeof(*bands));
        bands[at] = (struct band){free_cpus, free_cpus, 0};
        pool->cpu_bands = bands;
    }
    pool->cpu_bands[at].nodes++;
}

static void lay_out_memory_bands(struct band *bands)
{
    int64_t least = 0;
    for (size_t i = 0; i < MEMORY_BANDS; i++) {
        int64_t next = count_max(least * BAND_GROWTH, FIRST_BAND_MIB);
        bands[i] = (struct band){least, i + 1 < MEMORY_BANDS ? next - 1 : UNSET, 0};
        least = next;
    }
}

static void add_to_memory_bands(struct band *bands, int64_t free_mib)
{
    while (is_set(bands->most) && free_mib > bands->most)
        bands++;
    bands->nodes++;
}

void pool_count(struct pool *pool, const struct cluster *cluster, const struct snapshot *snapshot)
{
    *pool = (struct pool){.types = allocate(cluster->type_count + 1, sizeof(struct node_sum))};
    for (size_t i = 0; i < cluster->type_count; i++)
        pool->types[i].name = cluster->types[i].name;
    struct node_sum *untyped = &pool->types[cluster->type_count];
    lay_out_memory_bands(pool->memory_bands);

    struct node_match *matches = nodes_match_types(cluster, snapshot);
    struct name_index places = {0};
    struct name_index model_places = {0};
    for (size_t i = 0; i < snapshot->node_count; i++) {
        const struct live_node *node = &snapshot->nodes[i];
        const struct node_type *type = matches[i].type;
        struct node_sum part = sum_of(node, type);
        add(&pool->total, &part);
        add(type ? &pool->types[type - cluster->types] : untyped, &part);
        add_features(pool, &places, node->features, &part);
        add_models(pool, &model_places, node);
        if (node->state == NODE_USABLE)
            add_to_cpu_bands(pool, node->free_cpus);
        if (part.free_cpus > 0)
            add_to_memory_bands(pool->memory_bands, node->free_memory_mib);
    }
    pool->type_count = cluster->type_count + (untyped->nodes > 0);
    if (pool->feature_count > 0)
        qsort(pool->features, pool->feature_count, sizeof(*pool->features), compare_features);
}

/* A job is `count` pieces, each of which must lie within one node. */
struct job_pieces {
    struct share each;
    int64_t count;
    bool apart;            /* each on a node of its own */
    const char *gpu_model; /* that the job names other than by the node, or NULL */
};

static const char *gpu_model_of(struct request job)
{
    job.gres_per_node = NULL;
    return request_gpu_model(&job);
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

static struct job_pieces pieces_of(const struct plan *plan)
{
    /* A whole node of any of its types will do, if it has what was asked. */
    if (takes_whole_nodes(plan) && plan->type_count > 1) {
        struct share each = {divide_up(plan->asked.cpus, plan->nodes),
                             divide_up(count_max(plan->asked.memory_mib, 0), plan->nodes),
                             divide_up(plan->asked.gpus, plan->nodes)};
        return (struct job_pieces){each, plan->nodes, true, gpu_model_of(plan->job)};
    }
    if (takes_whole_nodes(plan) || !spreads_by_task(plan))
        return (struct job_pieces){plan->busiest_node, plan->nodes, true, gpu_model_of(plan->job)};
    struct share task = {plan->total.cpus / plan->tasks, plan->total.memory_mib / plan->tasks, 0};
    return (struct job_pieces){task, plan->tasks, false, NULL};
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
    int64_t count = unshared_gres(node, name, model);
    *unknown |= !is_set(count);
    return is_set(count) ? count : live_gres_count(node->gres, name, model);
}

/* The free part of a node is packed as a smaller node would be. */
static int64_t pieces_on(const struct plan *plan, const struct job_pieces *pieces,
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

/* The most jobs, up to `at_most`, whose pieces fit with no two of a job on one node. rooms[i] is
 * how many pieces node i holds. With N jobs a node is of use for at most N pieces, so this
 * searches for the largest N that leaves places enough. */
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

struct fit_count fit_count(const struct answer *answer, const struct snapshot *snapshot)
{
    const struct plan *plan = &answer->parts->plan;
    struct job_pieces pieces = pieces_of(plan);
    struct fit_count fit = {0};
    bool gpus_in_doubt = false;
    int64_t *rooms = allocate(snapshot->node_count, sizeof(*rooms));
    int64_t places = 0;
    for (size_t i = 0; i < snapshot->node_count; i++) {
        if (!is_eligible(plan, snapshot, &snapshot->nodes[i]))
            continue;
        rooms[i] = pieces_on(plan, &pieces, &snapshot->nodes[i], &fit.gres_unknown);
        places = count_plus(places, rooms[i]);
        gpus_in_doubt |= pieces.each.gpus > 0 && shards_may_spread(&snapshot->nodes[i]);
        fit.eligible_nodes++;
        fit.nodes_with_room += rooms[i] > 0;
    }
    fit.jobs = divide_down(places, pieces.count);
    if (pieces.apart)
        fit.jobs = jobs_apart(rooms, snapshot->node_count, pieces.count, fit.jobs);
    bool one_way = plan->nodes_fixed && (plan->nodes == 1 || plan->whole_node);
    fit.exact = plan->exact && (!pieces.apart || one_way) && !fit.gres_unknown && !gpus_in_doubt &&
                constraint_counted_nodes(plan->job.constraint) == 0;
    /* The nodes may have room that the user's limits do not. */
    const struct forecast *forecast = &answer->parts->forecast;
    fit.jobs_on_nodes = fit.jobs;
    if (answer->is_live)
        fit.jobs = count_min(fit.jobs, forecast->verdict >= VERDICT_WAITS ? 0 : forecast->room);
    return fit;
}
