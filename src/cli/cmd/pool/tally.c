/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/pool/tally.h"

#include "cli/site/node_match.h"
#include "cli/util/list.h"
#include "cli/util/memory.h"
#include "cli/util/name_index.h"
#include "core/syntax/gres.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_BAND_MIB 1024
#define BAND_GROWTH 4

/* Slurm divides a node's GPUs in one of two ways. */
static const char *shard_name(const struct live_node *node)
{
    return live_gres_count(node->gres, "mps", NULL) > 0 ? "mps" : "shard";
}

int64_t pool_free_gres(const struct live_node *node, const char *name, const char *model)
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

bool pool_shards_may_spread(const struct live_node *node)
{
    return live_gres_count(node->gres_used, shard_name(node), NULL) > 1 &&
           pool_free_gres(node, GRES_GPU, NULL) > 0;
}

/* What one node adds to each sum that it is part of. */
static struct tally tally_of(const struct live_node *node, const struct node_type *type)
{
    struct tally tally = {.nodes = 1};
    tally.in_state[node->state] = 1;
    if (node->state != NODE_USABLE)
        return tally;
    tally.idle_nodes = node->free_cpus == node->cpus;
    tally.cpus = node->cpus;
    tally.memory_mib = node->memory_mib;
    tally.free_cpus = node->free_cpus;
    tally.free_memory_mib = node->free_memory_mib;
    tally.gpus = node->gpus;
    tally.free_gpus = pool_free_gres(node, GRES_GPU, NULL);

    /* Memory that no CPU of the node comes with is not stranded by any job. */
    int64_t ratio_mib = divide_down(node->memory_mib, node->cpus);
    if (type)
        ratio_mib = count_min(ratio_mib, type->mem_per_cpu_mib);
    int64_t surplus_mib = node->memory_mib - node->cpus * ratio_mib;
    tally.stranded_cpus =
        count_max(node->free_cpus - divide_down(node->free_memory_mib, ratio_mib), 0);
    tally.stranded_memory_mib =
        count_max(node->free_memory_mib - surplus_mib - node->free_cpus * ratio_mib, 0);
    return tally;
}

static int64_t known_sum(int64_t a, int64_t b)
{
    return is_set(a) && is_set(b) ? count_plus(a, b) : UNSET;
}

static void add(struct tally *sum, const struct tally *part)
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
                         const struct tally *part)
{
    for (struct item item; list_next_item(&features, &item);) {
        char *name = string_copy(item.text, item.length);
        bool is_new;
        size_t index = name_index_find(places, name, &is_new);
        if (is_new) {
            pool->features = array_grow(pool->features, index, sizeof(*pool->features));
            pool->features[pool->feature_count++] = (struct tally){.name = name};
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
            pool->models[pool->model_count++] = (struct model_tally){.name = name};
        }
        if (node->state != NODE_USABLE)
            continue;
        struct model_tally *sum = &pool->models[index];
        sum->gpus = count_plus(sum->gpus, live_gres_count(node->gres, GRES_GPU, name));
        sum->free_gpus = known_sum(sum->free_gpus, pool_free_gres(node, GRES_GPU, name));
    }
}

static int compare_features(const void *left, const void *right)
{
    const struct tally *a = left;
    const struct tally *b = right;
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
    *pool = (struct pool){.types = allocate(cluster->type_count + 1, sizeof(struct tally))};
    for (size_t i = 0; i < cluster->type_count; i++)
        pool->types[i].name = cluster->types[i].name;
    struct tally *untyped = &pool->types[cluster->type_count];
    lay_out_memory_bands(pool->memory_bands);

    struct node_match *matches = nodes_match_types(cluster, snapshot);
    struct name_index places = {0};
    struct name_index model_places = {0};
    for (size_t i = 0; i < snapshot->node_count; i++) {
        const struct live_node *node = &snapshot->nodes[i];
        const struct node_type *type = matches[i].type;
        struct tally part = tally_of(node, type);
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
