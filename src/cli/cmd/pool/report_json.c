/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/pool/report.h"
#include "cli/util/json.h"

static json_t *add_tally(json_t *object, const struct tally *tally)
{
    put(object, "nodes", count_json(tally->nodes));
    put(object, "usable_nodes", count_json(tally->in_state[NODE_USABLE]));
    put(object, "idle_nodes", count_json(tally->idle_nodes));
    put(object, "down_nodes", count_json(tally->in_state[NODE_DOWN]));
    put(object, "drained_nodes", count_json(tally->in_state[NODE_DRAINED]));
    put(object, "reserved_nodes", count_json(tally->in_state[NODE_RESERVED]));
    put(object, "cpus", count_json(tally->cpus));
    put(object, "free_cpus", count_json(tally->free_cpus));
    put(object, "memory_mib", count_json(tally->memory_mib));
    put(object, "free_memory_mib", count_json(tally->free_memory_mib));
    put(object, "gpus", count_json(tally->gpus));
    put(object, "free_gpus", count_json(tally->free_gpus));
    put(object, "stranded_cpus", count_json(tally->stranded_cpus));
    put(object, "stranded_memory_mib", count_json(tally->stranded_memory_mib));
    return object;
}

static json_t *tallies_json(const struct tally *tallies, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *object = json_object();
        put(object, "name", string_json(tallies[i].name));
        append(list, add_tally(object, &tallies[i]));
    }
    return list;
}

/* `most_key` is NULL for bands of one value. */
static json_t *bands_json(const struct band *bands, size_t count, const char *least_key,
                          const char *most_key)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *object = json_object();
        put(object, least_key, count_json(bands[i].least));
        if (most_key)
            put(object, most_key, count_json(bands[i].most));
        put(object, "nodes", count_json(bands[i].nodes));
        append(list, object);
    }
    return list;
}

void pool_add_to_json(const struct pool *pool, json_t *object)
{
    put(object, "total", add_tally(json_object(), &pool->total));
    put(object, "node_types", tallies_json(pool->types, pool->type_count));
    put(object, "features", tallies_json(pool->features, pool->feature_count));
    json_t *models = json_array();
    for (size_t i = 0; i < pool->model_count; i++) {
        const struct model_tally *model = &pool->models[i];
        append(models,
               json_pack("{s:o, s:o, s:o}", "name", string_json(model->name), "gpus",
                         count_json(model->gpus), "free_gpus", count_json(model->free_gpus)));
    }
    put(object, "gpu_models", models);
    put(object, "by_free_cpus",
        bands_json(pool->cpu_bands, pool->cpu_band_count, "free_cpus", NULL));
    put(object, "by_free_memory",
        bands_json(pool->memory_bands, MEMORY_BANDS, "least_mib", "most_mib"));
}
