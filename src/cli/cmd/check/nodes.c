/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Are the nodes what the policy's types say? */
#include "cli/cmd/check/audit.h"
#include "cli/util/list.h"
#include "cli/util/phrase.h"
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

static const char *names_of(const struct found_nodes *found)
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
    remarks_add(
        audit->remarks, LEVEL_ERROR, "node_cpus",
        "The type %s has %s with %s a core, unlike %s: %s has %" PRId64 " with %" PRId64 ".",
        type->name, count_phrase(type->cpus, "CPU"), count_phrase(type->threads_per_core, "thread"),
        names_of(&found), found.first->name, found.first->cpus, found.first->threads_per_core);
    remarks_remedy(audit->remarks,
                   "In the type on line %d, write 'cpus: %" PRId64
                   "' and 'threads_per_core: %" PRId64 "'.",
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
        remarks_add(audit->remarks, LEVEL_ERROR, "ratio_too_high",
                    "The type %s promises %" PRId64 " x %s = %s a node, but jobs can have only %s "
                    "of %s, so the largest would never start there.",
                    type->name, type->cpus, size_phrase(type->mem_per_cpu_mib),
                    size_phrase(type->memory_mib), size_phrase(least), names_of(&found));
        remarks_remedy(
            audit->remarks,
            "In the type on line %d, write 'mem_per_cpu: %s', or keep the ratio and write "
            "'memory: %s'.",
            type->line, size_phrase(divide_down(least, found.first->cpus)), size_phrase(least));
        return;
    }
    bool short_of = found.first != NULL;
    if (!short_of)
        found = find(audit, type, has_far_more_memory);
    if (!found.first)
        return;
    remarks_add(audit->remarks, short_of ? LEVEL_ERROR : LEVEL_WARNING, "node_memory",
                "The type %s has %s a node, but jobs can have %s %s of %s.", type->name,
                size_phrase(type->memory_mib), short_of ? "only" : "at least",
                size_phrase(found.least_memory_mib), names_of(&found));
    remarks_remedy(audit->remarks, "In the type on line %d, write 'memory: %s'%s.", type->line,
                   size_phrase(found.least_memory_mib),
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
    remarks_add(audit->remarks, LEVEL_ERROR, "node_gres",
                "The type %s has %" PRId64 " of the GRES %s, but its nodes have at most %" PRId64
                ".",
                type->name, count, name, most);
    if (most > 0)
        remarks_remedy(audit->remarks, "In the type on line %d, write '%s: %" PRId64 "'.",
                       type->line, key, most);
    else
        remarks_remedy(audit->remarks,
                       "Remove '%s' from the type on line %d, or set the nodes' Gres.", key,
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
        remarks_add(audit->remarks, LEVEL_ERROR, "gpu_model",
                    "No node of the type %s has a GPU of model %s.", type->name, model);
        remarks_remedy(audit->remarks,
                       "In the type on line %d, list the models that the nodes' Gres names.",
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
    remarks_add(audit->remarks, LEVEL_ERROR, "missing_feature",
                "The feature %s selects the type %s, but is missing from %s.", type->feature,
                type->name, names_of(&found));
    remarks_remedy(
        audit->remarks,
        "Add %s to their Features in slurm.conf, or correct 'feature' in the type on line %d.",
        type->feature, type->line);
}

static void check_count(struct audit *audit, const struct node_type *type, int64_t count)
{
    if (count == type->nodes)
        return;
    remarks_add(audit->remarks, LEVEL_WARNING, "node_count",
                "The type %s has %s, but Slurm has %" PRId64 ".", type->name,
                count_phrase(type->nodes, "node"), count);
    remarks_remedy(audit->remarks, "In the type on line %d, write 'nodes: %" PRId64 "'.",
                   type->line, count);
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
    remarks_add(audit->remarks, LEVEL_WARNING, "untyped_nodes",
                "No type describes %s, yet jobs planned for %s can land there. That type has %s, "
                "%s and %s; %s, in %s, has %" PRId64 ", %s and %" PRId64 ".",
                names_of(&found), type->name, count_phrase(type->cpus, "CPU"),
                size_phrase(type->memory_mib), count_phrase(type->gpus, "GPU"), node->name,
                node->partitions, node->cpus, size_phrase(node->memory_mib), node->gpus);
    remarks_remedy(audit->remarks,
                   "Give such nodes a type with a feature or partitions of its own, or take them "
                   "out of the governed partitions.");
}

static void report_no_nodes(struct audit *audit, const struct node_type *type)
{
    remarks_add(audit->remarks, LEVEL_ERROR, "no_nodes", "No node is of the type %s%s%s.",
                type->name,
                type->feature ? ": none in its partitions has its size or the feature " : "",
                type->feature ? type->feature : "");
    remarks_remedy(audit->remarks, "Put its nodes into %s, or remove the type on line %d.",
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
