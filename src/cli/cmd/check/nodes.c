/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Are the nodes what the policy's types say? */
#include "cli/cmd/check/audit.h"
#include "cli/util/list.h"
#include "cli/util/names.h"
#include "cli/util/phrase.h"
#include "core/policy/bounds.h"
#include "core/syntax/gres.h"
#include "core/syntax/hostlist.h"

#include <string.h>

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

/* Adds nothing where no node was found. */
static void report(struct audit *audit, enum mismatch_kind kind, const struct node_type *type,
                   struct found_nodes found)
{
    if (found.first)
        audit_add(audit, (struct mismatch){kind, .type = type, .names = found.names,
                                           .node = found.first, .actual = found.least_memory_mib});
}

static bool has_other_cpus(const struct live_node *node, const struct node_type *type)
{
    return node->cpus != type->cpus || node->threads_per_core != type->threads_per_core;
}

static bool has_less_memory(const struct live_node *node, const struct node_type *type)
{
    return node->memory_mib < type->memory_mib;
}

static bool has_less_than_ratio(const struct live_node *node, const struct node_type *type)
{
    return has_less_memory(node, type) && node->memory_mib < type->cpus * type->mem_per_cpu_mib;
}

/* The probes find nodes with more. A listed type may state the memory of its largest node. */
static void check_memory(struct audit *audit, const struct node_type *type, int64_t count)
{
    struct found_nodes found = find(audit, type, has_less_memory);
    bool some_have_it = found.names.count < count && type_is_listed(audit->cluster, type);
    if (some_have_it)
        found = find(audit, type, has_less_than_ratio);
    bool by_ratio = some_have_it || type->memory_mib == type->cpus * type->mem_per_cpu_mib;
    report(audit, by_ratio ? TYPE_RATIO : TYPE_MEMORY, type, found);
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
    audit_add(audit, (struct mismatch){TYPE_GRES, .type = type, .name = name, .key = key,
                                       .stated = count, .actual = most});
}

static void check_hardware(struct audit *audit, const struct node_type *type,
                           const struct live_node *first)
{
    check_gres(audit, type, GRES_GPU, "gpus", type->gpus);
    for (size_t i = 0; i < type->resource_count; i++) {
        const struct resource *resource = &type->resources[i];
        check_gres(audit, type, resource->name, resource->name, resource->count);
    }
    for (size_t i = 0; i < type->gpu_models.count; i++) {
        const char *model = type->gpu_models.names[i];
        int64_t most = most_gres(audit, type, GRES_GPU, model);
        bool is_all = type->gpu_models.count == 1 && most == most_gres(audit, type, GRES_GPU, NULL);
        if (most == type->gpu_model_counts[i] || (most > 0 && is_all))
            continue;
        audit_add(audit,
                  (struct mismatch){TYPE_GPU_MODEL, .type = type, .node = first, .name = model,
                                    .stated = type->gpu_model_counts[i], .actual = most});
    }
}

static bool lacks_feature(const struct live_node *node, const struct node_type *type)
{
    return type->feature && !list_has(node->features, type->feature);
}

static void check_stray_feature(struct audit *audit, const struct node_type *type)
{
    struct found_nodes found = {0};
    for (size_t p = 0; type->feature && !found.first && p < audit->partition_count; p++) {
        const struct governed *partition = &audit->partitions[p];
        for (size_t i = 0; i < partition->node_count; i++) {
            const struct live_node *node = &audit->snapshot->nodes[partition->nodes[i]];
            if (audit->matches[partition->nodes[i]].type != type &&
                list_has(node->features, type->feature) && partition_holds(partition->policy, type))
                add_found(&found, node);
        }
    }
    report(audit, TYPE_STRAY_FEATURE, type, found);
}

/* Only the features that the policy knows can mislead the planner. */
static void check_features(struct audit *audit, const struct node_type *type)
{
    const struct cluster *cluster = audit->cluster;
    struct name_set had = {0};
    for (size_t i = 0; i < audit->snapshot->node_count; i++) {
        if (audit->matches[i].type == type)
            name_set_add_list(&had, audit->snapshot->nodes[i].features);
    }
    for (const struct node_type *other = cluster->types;
         other < cluster->types + cluster->type_count; other++) {
        for (size_t i = 0; i < other->features.count; i++) {
            const char *feature = other->features.names[i];
            bool has = name_set_has(&had, feature);
            if (has == name_list_has(&type->features, feature) || feature == type->feature)
                continue;
            audit_add(audit, (struct mismatch){TYPE_FEATURES, .type = type, .name = feature,
                                               .actual = has});
            return;
        }
    }
}

static bool is_unnamed(const struct live_node *node, const struct node_type *type)
{
    return type->node_names.count > 0 && !node_is_named(node, type);
}

static void check_names(struct audit *audit, const struct node_type *type, int64_t count)
{
    struct found_nodes found = find(audit, type, is_unnamed);
    int64_t named = 0;
    for (size_t i = 0; i < type->node_names.count; i++)
        named = count_plus(named, hostlist_count(type->node_names.names[i]));
    report(audit, TYPE_UNNAMED_NODES, type, found);
    if (!found.first && named > count)
        audit_add(audit, (struct mismatch){TYPE_NAMES_TOO_MANY, .type = type, .stated = named,
                                           .actual = count});
}

static void check_untyped_nodes(struct audit *audit, const struct node_type *type)
{
    struct found_nodes found = {0};
    for (size_t i = 0; i < audit->snapshot->node_count; i++) {
        if (audit->matches[i].nearest == type && !audit->matches[i].type)
            add_found(&found, &audit->snapshot->nodes[i]);
    }
    report(audit, TYPE_UNLIKE_NODES, type, found);
}

static bool may_be_hidden(const struct audit *audit, const struct node_type *type)
{
    for (size_t i = 0; i < audit->partition_count; i++) {
        if (audit->partitions[i].hides_nodes && partition_holds(audit->partitions[i].policy, type))
            return true;
    }
    return false;
}

void audit_nodes(struct audit *audit)
{
    for (size_t i = 0; i < audit->cluster->type_count; i++) {
        const struct node_type *type = &audit->cluster->types[i];
        audit_turn_to(audit, "type", type->name);
        struct found_nodes all = find(audit, type, NULL);
        bool countable = !may_be_hidden(audit, type);
        if (!all.first) {
            if (countable)
                audit_add(audit, (struct mismatch){TYPE_NO_NODES, .type = type});
            continue;
        }
        report(audit, TYPE_CPUS, type, find(audit, type, has_other_cpus));
        check_memory(audit, type, all.names.count);
        check_hardware(audit, type, all.first);
        if (audit->rewrites) {
            report(audit, TYPE_LACKS_FEATURE, type, find(audit, type, lacks_feature));
            check_stray_feature(audit, type);
        }
        if (type_is_listed(audit->cluster, type))
            check_features(audit, type);
        check_names(audit, type, countable ? all.names.count : INT64_MAX);
        if (countable && all.names.count != type->nodes && type->nodes != POLICY_NODES_MAX)
            audit_add(audit,
                      (struct mismatch){TYPE_COUNT, .type = type, .actual = all.names.count});
        check_untyped_nodes(audit, type);
    }
}
