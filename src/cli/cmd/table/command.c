/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan table: each cluster's ratios and node sizes. */
#include "cli/answer/command.h"
#include "cli/answer/site.h"
#include "cli/util/grid.h"
#include "cli/util/json.h"
#include "cli/util/phrase.h"
#include "core/count.h"

#include <inttypes.h>
#include <stdlib.h>

static json_t *partitions_json(const struct cluster *cluster, const struct node_type *type)
{
    json_t *names = json_array();
    for (size_t i = 0; i < cluster->partition_count; i++) {
        if (cluster->partitions[i].owner == type->host)
            append(names, string_json(cluster->partitions[i].name));
    }
    return names;
}

static json_t *type_json(const struct cluster *cluster, const struct node_type *type)
{
    json_t *resources = json_object();
    for (size_t i = 0; i < type->resource_count; i++)
        put(resources, type->resources[i].name, count_json(type->resources[i].count));
    json_t *object = json_object();
    put(object, "name", string_json(type->name));
    put(object, "mem_per_cpu_mib", count_json(type->mem_per_cpu_mib));
    put(object, "cpus", count_json(type->cpus));
    put(object, "threads_per_core", count_json(type->threads_per_core));
    put(object, "memory_mib", count_json(type->memory_mib));
    put(object, "nodes", count_json(type->nodes));
    put(object, "gpus", count_json(type->gpus));
    put(object, "resources", resources);
    put(object, "feature", string_json(type->feature));
    put(object, "partitions", partitions_json(cluster, type));
    return object;
}

static json_t *cluster_json(const struct site *site, const struct cluster *cluster)
{
    json_t *types = json_array();
    for (size_t i = 0; i < cluster->type_count; i++)
        append(types, type_json(cluster, &cluster->types[i]));
    json_t *free_partitions = json_array();
    for (size_t i = 0; i < cluster->partition_count; i++) {
        if (cluster->partitions[i].free)
            append(free_partitions, string_json(cluster->partitions[i].name));
    }
    json_t *object = json_object();
    put(object, "name", string_json(cluster->name));
    put(object, "title", string_json(cluster->title));
    put(object, "default", json_boolean(cluster == site->policy->default_cluster));
    put(object, "default_partition", string_json(cluster->default_partition));
    put(object, "free_partitions", free_partitions);
    put(object, "node_types", types);
    return object;
}

static void print_as_json(const struct site *site, const struct cluster_list *list)
{
    json_t *clusters = json_array();
    for (size_t i = 0; i < list->count; i++)
        append(clusters, cluster_json(site, list->clusters[i]));
    json_t *object = outcome_json(OUTCOME_OK);
    put(object, "clusters", clusters);
    site_add_to_json(site, object);
    print_json(object);
}

/* The shortest way to ask for a type. */
static void add_selector(struct grid *grid, const struct cluster *cluster,
                         const struct node_type *type)
{
    if (type->gpus > 0 && type->role == ROLE_GPU && type->gpu_models.count > 0)
        grid_cell(grid, "--gres=gpu:%s:1", type->gpu_models.names[0]);
    else if (type->role == ROLE_GPU)
        grid_cell(grid, "--gres=gpu:1");
    else if (type != cluster->standard && type->feature)
        grid_cell(grid, "-C %s", type->feature);
    else if (type->route_count > 0)
        grid_cell(grid, "-p %s", type->routes[0].to->name);
}

static void print_as_text(const struct site *site, const struct cluster_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        const struct cluster *cluster = list->clusters[i];
        print_paragraph(stdout, STYLE_BOLD, "%s (-M %s)", cluster->title, cluster->name);
        struct grid *grid = grid_create("lrrrrrl");
        grid_headings(grid, "node type|memory a CPU|CPUs|memory|GPUs|nodes|ask with");
        for (size_t j = 0; j < cluster->type_count; j++) {
            const struct node_type *type = &cluster->types[j];
            grid_row(grid, STYLE_PLAIN);
            grid_cell(grid, "%s", type_phrase(type));
            grid_cell(grid, "%s", size_phrase(type->mem_per_cpu_mib));
            grid_cell(grid, "%" PRId64, type->cpus);
            grid_cell(grid, "%s", size_phrase(type->memory_mib));
            grid_cell(grid, "%s", number_phrase(type->gpus > 0 ? type->gpus : UNSET));
            grid_cell(grid, "%s", number_phrase(type->nodes));
            add_selector(grid, cluster, type);
        }
        grid_print(grid);
        putchar('\n');
    }
    puts("CPUs, memory and GPUs are those of one node.");
    site_print_fallback(site);
}

static bool run(struct call *call)
{
    struct site site;
    struct cluster_list list;
    if (!site_open(&site, call->policy, &call->failure) ||
        !site_clusters(&site, call->clusters ? call->clusters : "all", &list, &call->failure))
        return false;
    if (call->json)
        print_as_json(&site, &list);
    else
        print_as_text(&site, &list);
    return true;
}

const struct command table_command = {
    .name = "table",
    .summary = "show the memory a CPU and the size of each kind of node",
    .help = "Usage: resplan table [-M NAME[,NAME]] [--policy FILE] [--json]\n"
            "\n"
            "Shows the node types of every cluster in the policy, or of those named: the\n"
            "memory that comes with a CPU, the size of a node, and how to ask for one.\n",
    .run = run,
};
