/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Are the nodes what the policy's types say? */
#include "cli/cmd/check/audit.h"
#include "cli/util/list.h"
#include "cli/util/phrase.h"
#include "cli/util/short_list.h"
#include "core/syntax/gres.h"

#include <inttypes.h>

/* The nodes that fail one test, and the first of them. */
struct found_nodes {
    struct short_list names;
    const struct live_node *first;
    int64_t least_memory_mib;
};

typedef bool node_test(const struct live_node *node, const struct node_type *type);

static void add_found(struct found_nodes *found, const struct live_node *node)
{
    if (!found->first || node->memory_mib < found->least_memory_mib)
        found->least_memory_mib = node->memory_mib;
    if (!found->first)
        found->first = node;
    short_list_add(&found->names, node->name);
}

/* The type's nodes for which `test` holds; all of them for NULL. */
static struct found_nodes find(const struct audit *audit, const struct node_type *type,
                               node_test *test)
{
    struct found_nodes found = {0};
    for (size_t i = 0; i < audit->snapshot->node_count; i++) {
        const struct live_node *node = &audit->snapshot->nodes[i];
        if (audit->matches[i].type == type && (!test || test(node, type)))
            add_found(&found, node);
    }
    return found;
}

static struct short_list_phrase names_of(const struct found_nodes *found)
{
    return short_list_phrase(&found->names, "node");
}

static bool has_other_cpus(const struct live_node *node, const struct node_type *type)
{
    return node->cpus != type->cpus || node->threads_per_core != type->threads_per_core;
}

static void check_cpus(struct audit *audit, const struct node_type *type)
{
    struct found_nodes found = find(audit, type, has_other_cpus);
    if (!found.first)
        return;
    audit_find(audit, LEVEL_ERROR, "node_cpus",
               "The type %s has %s with %s a core, unlike %s: %s has %" PRId64 " with %" PRId64 ".",
               type->name, count_phrase(type->cpus, "CPU").text,
               count_phrase(type->threads_per_core, "thread").text, names_of(&found).text,
               found.first->name, found.first->cpus, found.first->threads_per_core);
    audit_fix(audit,
              "In the type on line %d, write 'cpus: %" PRId64 "' and 'threads_per_core: %" PRId64
              "'.",
              type->line, found.first->cpus, found.first->threads_per_core);
}

static bool has_less_memory(const struct live_node *node, const struct node_type *type)
{
    return node->memory_mib < type->memory_mib;
}

static bool has_far_more_memory(const struct live_node *node, const struct node_type *type)
{
    return node->memory_mib > type->memory_mib &&
           !memory_is_alike(node->memory_mib, type->memory_mib);
}

static void check_memory(struct audit *audit, const struct node_type *type)
{
    struct found_nodes found = find(audit, type, has_less_memory);
    int64_t least = found.least_memory_mib;
    if (found.first && type->memory_mib == type->cpus * type->mem_per_cpu_mib) {
        audit_find(audit, LEVEL_ERROR, "ratio_too_high",
                   "The type %s promises %" PRId64 " x %s = %s a node, but jobs can have only %s "
                   "of %s, so the largest would never start there.",
                   type->name, type->cpus, size_phrase(type->mem_per_cpu_mib).text,
                   size_phrase(type->memory_mib).text, size_phrase(least).text,
                   names_of(&found).text);
        audit_fix(audit,
                  "In the type on line %d, write 'mem_per_cpu: %s', or keep the ratio and write "
                  "'memory: %s'.",
                  type->line, size_phrase(divide_down(least, found.first->cpus)).text,
                  size_phrase(least).text);
        return;
    }
    bool short_of = found.first != NULL;
    if (!short_of)
        found = find(audit, type, has_far_more_memory);
    if (!found.first)
        return;
    audit_find(audit, short_of ? LEVEL_ERROR : LEVEL_WARNING, "node_memory",
               "The type %s has %s a node, but jobs can have %s %s of %s.", type->name,
               size_phrase(type->memory_mib).text, short_of ? "only" : "at least",
               size_phrase(found.least_memory_mib).text, names_of(&found).text);
    audit_fix(audit, "In the type on line %d, write 'memory: %s'%s.", type->line,
              size_phrase(found.least_memory_mib).text,
              short_of ? "" : ", and consider a higher mem_per_cpu");
}

static int64_t most_gres(const struct audit *audit, const struct node_type *type, const char *name,
                         const char *model)
{
    int64_t most = 0;
    for (size_t i = 0; i < audit->snapshot->node_count; i++) {
        if (audit->matches[i].type == type)
            most = count_max(most, live_gres_count(audit->snapshot->nodes[i].gres, name, model));
    }
    return most;
}

static void check_gres(struct audit *audit, const struct node_type *type, const char *name,
                       const char *key, int64_t count)
{
    int64_t most = most_gres(audit, type, name, NULL);
    if (most == count)
        return;
    audit_find(audit, LEVEL_ERROR, "node_gres",
               "The type %s has %" PRId64 " of the GRES %s, but its nodes have at most %" PRId64
               ".",
               type->name, count, name, most);
    if (most > 0)
        audit_fix(audit, "In the type on line %d, write '%s: %" PRId64 "'.", type->line, key, most);
    else
        audit_fix(audit, "Remove '%s' from the type on line %d, or set the nodes' Gres.", key,
                  type->line);
}

static void check_hardware(struct audit *audit, const struct node_type *type)
{
    check_gres(audit, type, GRES_GPU, "gpus", type->gpus);
    for (size_t i = 0; i < type->resource_count; i++) {
        const struct resource *resource = &type->resources[i];
        check_gres(audit, type, resource->name, resource->name, resource->count);
    }
    for (size_t i = 0; i < type->gpu_models.count; i++) {
        const char *model = type->gpu_models.names[i];
        if (most_gres(audit, type, GRES_GPU, model) > 0)
            continue;
        audit_find(audit, LEVEL_ERROR, "gpu_model", "No node of the type %s has a GPU of model %s.",
                   type->name, model);
        audit_fix(audit, "In the type on line %d, list the models that the nodes' Gres names.",
                  type->line);
    }
}

static bool lacks_feature(const struct live_node *node, const struct node_type *type)
{
    return type->feature && !list_has(node->features, type->feature);
}

static void check_feature(struct audit *audit, const struct node_type *type)
{
    struct found_nodes found = find(audit, type, lacks_feature);
    if (!found.first)
        return;
    audit_find(audit, LEVEL_ERROR, "missing_feature",
               "The feature %s selects the type %s, but is missing from %s.", type->feature,
               type->name, names_of(&found).text);
    audit_fix(audit,
              "Add %s to their Features in slurm.conf, or correct 'feature' in the type on line "
              "%d.",
              type->feature, type->line);
}

static void check_count(struct audit *audit, const struct node_type *type, int64_t count)
{
    if (count == type->nodes)
        return;
    audit_find(audit, LEVEL_WARNING, "node_count", "The type %s has %s, but Slurm has %" PRId64 ".",
               type->name, count_phrase(type->nodes, "node").text, count);
    audit_fix(audit, "In the type on line %d, write 'nodes: %" PRId64 "'.", type->line, count);
}

static void check_untyped_nodes(struct audit *audit, const struct node_type *type)
{
    struct found_nodes found = {0};
    for (size_t i = 0; i < audit->snapshot->node_count; i++) {
        if (audit->matches[i].nearest == type && !audit->matches[i].type)
            add_found(&found, &audit->snapshot->nodes[i]);
    }
    const struct live_node *node = found.first;
    if (!node)
        return;
    audit_find(audit, LEVEL_WARNING, "untyped_nodes",
               "No type describes %s, yet jobs planned for %s can land there. That type has %s, "
               "%s and %s; %s, in %s, has %" PRId64 ", %s and %" PRId64 ".",
               names_of(&found).text, type->name, count_phrase(type->cpus, "CPU").text,
               size_phrase(type->memory_mib).text, count_phrase(type->gpus, "GPU").text, node->name,
               node->partitions, node->cpus, size_phrase(node->memory_mib).text, node->gpus);
    audit_fix(audit, "Give such nodes a type with a feature or partitions of its own, or take them "
                     "out of the governed partitions.");
}

static void report_no_nodes(struct audit *audit, const struct node_type *type)
{
    audit_find(audit, LEVEL_ERROR, "no_nodes", "No node is of the type %s%s%s.", type->name,
               type->feature ? ": none in its partitions has its size or the feature " : "",
               type->feature ? type->feature : "");
    audit_fix(audit, "Put its nodes into %s, or remove the type on line %d.",
              type->host->routes[0].to->name, type->line);
}

void audit_nodes(struct audit *audit)
{
    for (size_t i = 0; i < audit->cluster->type_count; i++) {
        const struct node_type *type = &audit->cluster->types[i];
        int64_t count = find(audit, type, NULL).names.count;
        if (count == 0) {
            report_no_nodes(audit, type);
            continue;
        }
        check_cpus(audit, type);
        check_memory(audit, type);
        check_hardware(audit, type);
        check_feature(audit, type);
        check_count(audit, type, count);
        check_untyped_nodes(audit, type);
    }
}
