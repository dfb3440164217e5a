/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan table: each cluster's ratios and node sizes. */
#include "cli/cmd/command.h"
#include "cli/site/in_force.h"
#include "cli/site/membership.h"
#include "cli/site/site.h"
#include "cli/util/grid.h"
#include "cli/util/json.h"
#include "cli/util/phrase.h"
#include "core/count.h"
#include "core/policy/bounds.h"

#include <inttypes.h>
#include <string.h>

static int64_t known_nodes(const struct node_type *type)
{
    return type->nodes < POLICY_NODES_MAX || type->node_names.count ? node_type_count(type) : UNSET;
}

static json_t *partitions_json(const struct cluster *cluster, const struct node_type *type)
{
    json_t *names = json_array();
    for (size_t i = 0; i < cluster->partition_count; i++) {
        if (partition_holds(&cluster->partitions[i], type))
            append(names, string_json(cluster->partitions[i].name));
    }
    return names;
}

static json_t *type_json(const struct cluster *cluster, const struct node_type *type)
{
    json_t *resources = json_object();
    for (size_t i = 0; i < type->resource_count; i++)
        put(resources, type->resources[i].name, count_json(type->resources[i].count));
    json_t *models = json_object();
    for (size_t i = 0; i < type->gpu_models.count; i++)
        put(models, type->gpu_models.names[i], count_json(type->gpu_model_counts[i]));
    json_t *object = json_object();
    put(object, "name", string_json(type->name));
    put(object, "mem_per_cpu_mib", count_json(type->mem_per_cpu_mib));
    put(object, "cpus", count_json(type->cpus));
    put(object, "threads_per_core", count_json(type->threads_per_core));
    put(object, "memory_mib", count_json(type->memory_mib));
    put(object, "nodes", count_json(known_nodes(type)));
    put(object, "gpus", count_json(type->gpus));
    put(object, "gpu_models", models);
    put(object, "resources", resources);
    put(object, "feature", string_json(type->feature));
    put(object, "partitions", partitions_json(cluster, type));
    return object;
}

static json_t *setting_json(int64_t value)
{
    return count_json(value > 0 ? value : UNSET);
}

static json_t *partition_json(const struct partition *partition)
{
    json_t *types = json_array();
    for (size_t i = 0; i < partition->member_count; i++)
        append(types, string_json(partition->members[i].type->name));
    json_t *overflow = json_array();
    for (size_t i = 0; partition_lists_types(partition) && i < partition->overflow_count; i++)
        append(overflow, string_json(partition->overflows[i].to->name));
    json_t *defaults = json_object();
    put(defaults, "mem_per_cpu_mib", setting_json(partition->defaults.mem_per_cpu_mib));
    put(defaults, "mem_per_node_mib", setting_json(partition->defaults.mem_per_node_mib));
    put(defaults, "mem_per_gpu_mib", setting_json(partition->defaults.mem_per_gpu_mib));
    put(defaults, "cpus_per_gpu", setting_json(partition->defaults.cpus_per_gpu));
    json_t *limits = json_object();
    put(limits, "cpus_per_node", setting_json(partition->limits.cpus_per_node));
    put(limits, "mem_per_node_mib", setting_json(partition->limits.mem_per_node_mib));
    put(limits, "min_nodes", setting_json(partition->limits.min_nodes));
    put(limits, "max_nodes", setting_json(partition->limits.max_nodes));
    put(limits, "cpus_per_gpu", setting_json(partition->limits.cpus_per_gpu));
    json_t *object = json_object();
    put(object, "name", string_json(partition->name));
    put(object, "mem_per_cpu_mib", count_json(partition->mem_per_cpu_mib));
    put(object, "node_types", types);
    put(object, "overflow", overflow);
    put(object, "defaults", defaults);
    put(object, "limits", limits);
    put(object, "whole_nodes", json_boolean(partition->whole_nodes));
    put(object, "mode", string_json(policy_mode_words[partition->mode]));
    return object;
}

static json_t *cluster_json(const struct site *site, const struct cluster *cluster)
{
    json_t *types = json_array();
    for (size_t i = 0; i < cluster->type_count; i++)
        append(types, type_json(cluster, &cluster->types[i]));
    json_t *partitions = json_array();
    json_t *free_partitions = json_array();
    for (size_t i = 0; i < cluster->partition_count; i++) {
        append(partitions, partition_json(&cluster->partitions[i]));
        if (cluster->partitions[i].free)
            append(free_partitions, string_json(cluster->partitions[i].name));
    }
    json_t *object = json_object();
    put(object, "name", string_json(cluster->name));
    put(object, "title", string_json(cluster->title));
    put(object, "default", json_boolean(cluster == site->policy->default_cluster));
    put(object, "default_partition", string_json(cluster->default_partition));
    put(object, "free_partitions", free_partitions);
    put(object, "partitions", partitions);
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

/* The option that picks the type out in a partition that lists it, or "". */
static const char *listed_selector(const struct node_type *type, const struct partition *partition)
{
    const char *model = type_telling_model(type, partition);
    if (!model && type->feature)
        return string_printf("--constraint=%s", type->feature);
    if (type->gpu_models.count > 0)
        return string_printf("--gres=gpu:%s:1", model ? model : type->gpu_models.names[0]);
    return type->gpus > 0 ? "--gres=gpu:1" : "";
}

/* The shortest way to ask for a type. */
static void add_selector(struct grid *grid, const struct cluster *cluster,
                         const struct node_type *type)
{
    const struct partition *listing = type_listing_partition(cluster, type);
    if (listing && type->host == type && type->route_count == 0)
        grid_cell(grid, "%s", listed_selector(type, listing));
    else if (type->gpus > 0 && type->role == ROLE_GPU && type->gpu_models.count > 0)
        grid_cell(grid, "--gres=gpu:%s:1", type->gpu_models.names[0]);
    else if (type->role == ROLE_GPU)
        grid_cell(grid, "--gres=gpu:1");
    else if (type != cluster->standard && type->feature)
        grid_cell(grid, "-C %s", type->feature);
    else if (type->route_count > 0)
        grid_cell(grid, "-p %s", type->routes[0].to->name);
}

/* Adds the words with the value in place of their '#', unless it is not set. */
static void add_setting(struct string *text, const char *format, const char *(*phrase)(int64_t),
                        int64_t value)
{
    const char *mark = strchr(format, '#');
    if (value > 0)
        string_add(text, "; %.*s%s%s", (int)(mark - format), format, phrase(value), mark + 1);
}

static const char *partition_phrase(const struct partition *partition)
{
    const struct partition_defaults *defaults = &partition->defaults;
    const struct partition_limits *limits = &partition->limits;
    struct string text = {0};
    for (size_t i = 0; i < partition->member_count; i++)
        string_join(&text, ", ", "%s", partition->members[i].type->name);
    add_setting(&text, "default # a CPU", size_phrase, defaults->mem_per_cpu_mib);
    add_setting(&text, "default # a node", size_phrase, defaults->mem_per_node_mib);
    add_setting(&text, "default # a GPU", size_phrase, defaults->mem_per_gpu_mib);
    add_setting(&text, "default # CPUs a GPU", number_phrase, defaults->cpus_per_gpu);
    add_setting(&text, "up to # CPUs a GPU", number_phrase, limits->cpus_per_gpu);
    add_setting(&text, "up to # CPUs a node", number_phrase, limits->cpus_per_node);
    add_setting(&text, "up to # a node", size_phrase, limits->mem_per_node_mib);
    if (limits->min_nodes > 1)
        string_add(&text, "; at least %s", count_phrase(limits->min_nodes, "node"));
    if (limits->max_nodes > 0)
        string_add(&text, "; up to %s", count_phrase(limits->max_nodes, "node"));
    for (size_t i = 0; partition_lists_types(partition) && i < partition->overflow_count; i++)
        string_add(&text, "%s %s", i ? "," : "; overflow to", partition->overflows[i].to->name);
    string_add(
        &text, "%s%s%s", partition->whole_nodes ? "; whole nodes" : "",
        partition->free ? "; free" : "",
        partition->mode == MODE_ENFORCE ? "" : string_printf("; %s", mode_phrase(partition->mode)));
    return string_end(&text);
}

/* Prints a table of partitions and returns true, unless the types name them all: the table of
 * types then says everything. */
static bool print_partitions(const struct cluster *cluster)
{
    bool any_lists = false;
    struct grid *grid = grid_create("lrl");
    grid_headings(grid, "partition|memory a CPU|node types and settings");
    for (size_t i = 0; i < cluster->partition_count; i++) {
        const struct partition *partition = &cluster->partitions[i];
        any_lists |= partition_lists_types(partition);
        grid_row(grid, STYLE_PLAIN);
        grid_cell(grid, "%s%s", partition->name,
                  strcmp(partition->name, cluster->default_partition) == 0 ? "*" : "");
        grid_cell(grid, "%s", size_phrase(partition->mem_per_cpu_mib));
        grid_cell(grid, "%s", partition_phrase(partition));
    }
    if (any_lists) {
        grid_print(grid);
        putchar('\n');
    }
    return any_lists;
}

static void print_as_text(const struct site *site, const struct cluster_list *list)
{
    bool has_partitions = false;
    for (size_t i = 0; i < list->count; i++) {
        const struct cluster *cluster = list->clusters[i];
        print_paragraph(stdout, STYLE_BOLD, "%s (-M %s)", cluster->title, cluster->name);
        if (modes_phrase(cluster))
            print_paragraph(stdout, STYLE_PLAIN, "The policy %s.", modes_phrase(cluster));
        has_partitions |= print_partitions(cluster);
        struct grid *grid = grid_create("lrrrrrl");
        grid_headings(grid, "node type|memory a CPU|CPUs|memory|GPUs|nodes|ask with");
        for (size_t j = 0; j < cluster->type_count; j++) {
            const struct node_type *type = &cluster->types[j];
            grid_row(grid, STYLE_PLAIN);
            grid_cell(grid, "%s", type->name);
            grid_cell(grid, "%s", size_phrase(type->mem_per_cpu_mib));
            grid_cell(grid, "%" PRId64, type->cpus);
            grid_cell(grid, "%s", size_phrase(type->memory_mib));
            grid_cell(grid, "%s", number_phrase(type->gpus > 0 ? type->gpus : UNSET));
            grid_cell(grid, "%s", number_phrase(known_nodes(type)));
            add_selector(grid, cluster, type);
        }
        grid_print(grid);
        putchar('\n');
    }
    puts("CPUs, memory and GPUs are those of one node.");
    if (has_partitions)
        print_paragraph(
            stdout, STYLE_PLAIN,
            "A job gets any type of its partition (* is the default) that can run it. It pays by "
            "the partition's memory a CPU, or by the nearest that those types have.");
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
            "memory that comes with a CPU, the size of a node, and how to ask for one.\n"
            "Where partitions list their types, it shows each one's ratio and settings too.\n",
    .run = run,
};
