/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/plan/offer.h"

#include "core/policy/bounds.h"

#include <strings.h>

static int64_t model_count(const struct node_type *type, const struct gres *entry)
{
    for (size_t i = 0; i < type->gpu_models.count; i++) {
        const char *model = type->gpu_models.names[i];
        if (strncasecmp(model, entry->model, entry->model_length) == 0 &&
            model[entry->model_length] == '\0')
            return type->gpu_model_counts[i];
    }
    return 0;
}

static bool lists_model(const struct cluster *cluster, const struct gres *entry)
{
    for (size_t i = 0; i < cluster->type_count; i++) {
        if (model_count(&cluster->types[i], entry))
            return true;
    }
    return false;
}

static const char *listed_resource(const struct cluster *cluster, const struct gres *entry)
{
    for (size_t t = 0; t < cluster->type_count; t++) {
        for (size_t i = 0; i < cluster->types[t].resource_count; i++) {
            if (gres_is(entry, cluster->types[t].resources[i].name))
                return cluster->types[t].resources[i].name;
        }
    }
    return NULL;
}

static void name_model(struct named_gres *named, struct gres entry)
{
    size_t i = 0;
    while (i < named->model_count &&
           (named->models[i].model_length != entry.model_length ||
            strncasecmp(named->models[i].model, entry.model, entry.model_length) != 0))
        i++;
    if (i < NAMED_GRES_MAX)
        named->models[i == named->model_count ? named->model_count++ : i] = entry;
}

struct named_gres named_gres_of(const struct cluster *cluster, const struct request *request)
{
    struct named_gres named = {0};
    const char *lists[] = {request->gres_per_job, request->gres_per_task, request->gres_per_socket,
                           request->gres_per_node};
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
        bool per_node = i == ARRAY_LENGTH(lists) - 1;
        struct gres entry;
        for (int read = 0; read < 4 * NAMED_GRES_MAX && gres_next(&lists[i], &entry); read++) {
            bool is_gpu = gres_is(&entry, GRES_GPU);
            const char *name = per_node && !is_gpu ? listed_resource(cluster, &entry) : NULL;
            if (name && named.resource_count < NAMED_GRES_MAX)
                named.resources[named.resource_count++] =
                    (struct resource){name, gres_count(request->gres_per_node, name)};
            if (is_gpu && entry.model && entry.count > 0 && lists_model(cluster, &entry)) {
                entry.count = per_node ? entry.count : 1;
                name_model(&named, entry);
            }
        }
    }
    return named;
}

int64_t node_type_resources(const struct node_type *type, const char *name)
{
    for (size_t i = 0; i < type->resource_count; i++) {
        if (strcmp(type->resources[i].name, name) == 0)
            return type->resources[i].count;
    }
    return 0;
}

const struct resource *lacking_resource(const struct named_gres *gres, const struct node_type *type)
{
    for (size_t i = 0; i < gres->resource_count; i++) {
        if (gres->resources[i].count > node_type_resources(type, gres->resources[i].name))
            return &gres->resources[i];
    }
    return NULL;
}

/* Where a model falls short, only its own count, so that the job is refused. */
static int64_t gpus_of_models(const struct node_type *type, const struct named_gres *gres)
{
    int64_t gpus = 0;
    for (size_t i = 0; i < gres->model_count; i++) {
        int64_t count = model_count(type, &gres->models[i]);
        if (count < gres->models[i].count)
            return count;
        gpus += count;
    }
    return gres->model_count ? count_min(gpus, type->gpus) : type->gpus;
}

int64_t usable_threads(const struct node_type *type, const struct request *request)
{
    return request->threads_per_core > 0
               ? count_min(request->threads_per_core, type->threads_per_core)
               : type->threads_per_core;
}

int64_t ratio_for(int64_t mib, const struct node_type *type, const struct request *request)
{
    return divide_down(mib * type->threads_per_core, usable_threads(type, request));
}

bool has_one_task_a_core(const struct partition *partition, const struct request *request)
{
    bool by_default = partition->one_task_per_core && !request->multithread;
    return value_or(request->ntasks_per_core, by_default) == 1 && !request->overcommit;
}

/* The cores that MaxCPUsPerNode leaves a job. Slurm does not count the threads that it idles. Where
 * a raise would put those to use, only the tasks as they stand may go beyond the limit. */
static int64_t cores_allowed(const struct partition *partition, const struct node_type *type,
                             const struct request *request)
{
    int64_t limit = within(type->cpus, partition->limits.cpus_per_node);
    int64_t threads = usable_threads(type, request);
    int64_t cores = limit / threads;
    if (has_one_task_a_core(partition, request) && request->cpus_per_gpu <= 0) {
        int64_t cpus = count_max(request->cpus_per_task, 1);
        int64_t tasks = value_or(request->ntasks_per_node, count_max(request->ntasks, 1));
        cores = count_max(cores, count_min(tasks, limit / cpus) * divide_up(cpus, threads));
    }
    if (type->cores > 0 && request->threads_per_core == 1)
        cores = count_min(cores, type->cores);
    return count_max(count_min(cores, type->cpus / type->threads_per_core), 1);
}

struct offer offer_of(const struct partition *partition, const struct node_type *type,
                      const struct terms *terms, const struct request *request)
{
    struct partition_limits limits = partition->limits;
    if (terms->beyond_limits)
        limits.mem_per_node_mib = limits.min_nodes = limits.max_nodes = 0;
    /* Slurm holds against that limit only what a node is sure to get, and no memory by the GPU. */
    if (request->mem_per_gpu_mib > 0)
        limits.mem_per_node_mib = 0;
    bool mixes = partition_lists_types(partition) || terms->pooled;
    struct offer offer = {
        .type = type,
        .partition = partition,
        .terms = terms,
        .mixes = mixes,
        .mem_per_cpu_mib = type->mem_per_cpu_mib,
        .cpus = cores_allowed(partition, type, request) * type->threads_per_core,
        .memory_mib = within(type->memory_mib, limits.mem_per_node_mib),
        .gpus = gpus_of_models(type, &terms->gres),
        .min_nodes = count_max(limits.min_nodes, 1),
        .max_nodes = within(INT64_MAX, limits.max_nodes),
        .nodes = mixes ? POLICY_NODES_MAX : type->nodes,
        .fill_per_cpu_mib = INT64_MAX,
        .fill_mib = INT64_MAX,
        .most_threads = type->threads_per_core,
    };
    offer.most_cpus = offer.cpus;
    offer.least_memory_mib = offer.memory_mib;
    offer.least_gpus = offer.gpus;
    offer.cpus_limited = within(offer.cpus, limits.cpus_per_node) < type->cpus;
    offer.nodes_vary = offer.memory_mib < type->memory_mib && request->mem_per_cpu_mib > 0;
    /* A listed type's memory is that of its largest node. */
    if (offer.cpus_limited || mixes) {
        offer.fill_per_cpu_mib = ratio_for(type->mem_per_cpu_mib, type, request);
        /* Slurm holds a whole node's memory against MaxMemPerNode. */
        if (request->exclusive || partition->whole_nodes)
            offer.fill_per_cpu_mib = count_min(
                offer.fill_per_cpu_mib, ratio_for(offer.memory_mib / type->cpus, type, request));
        offer.fill_mib = count_min(offer.cpus * type->mem_per_cpu_mib, offer.memory_mib);
    }
    return offer;
}
