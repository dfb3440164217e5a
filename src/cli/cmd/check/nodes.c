/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Are the nodes what the policy's types say? */
#include "cli/cmd/check/audit.h"
#include "cli/util/json.h"
#include "cli/util/list.h"
#include "cli/util/phrase.h"
#include "core/policy/bounds.h"
#include "core/syntax/gres.h"
#include "core/syntax/hostlist.h"

#include <inttypes.h>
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
    findings_add(
        audit->findings, LEVEL_ERROR, "node_cpus",
        "The type %s has %s with %s a core, unlike %s: %s has %" PRId64 " with %" PRId64 ".",
        type->name, count_phrase(type->cpus, "CPU"), count_phrase(type->threads_per_core, "thread"),
        names_of(&found), found.first->name, found.first->cpus, found.first->threads_per_core);
    findings_fix(audit->findings,
                 "In the type on line %d, write 'cpus: %" PRId64 "' and 'threads_per_core: %" PRId64
                 "'.",
                 type->line, found.first->cpus, found.first->threads_per_core);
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
    int64_t least = found.least_memory_mib;
    int64_t promised = type->cpus * type->mem_per_cpu_mib;
    if (!found.first)
        return;
    if (some_have_it || type->memory_mib == promised) {
        findings_add(audit->findings, LEVEL_ERROR, "ratio_too_high",
                     "The type %s promises %" PRId64 " x %s = %s a node, but jobs can have only %s "
                     "of %s, so the largest would never start there.",
                     type->name, type->cpus, size_phrase(type->mem_per_cpu_mib),
                     size_phrase(promised), size_phrase(least), names_of(&found));
        findings_fix(audit->findings,
                     "In the type on line %d, write 'mem_per_cpu: %s', or keep the ratio and write "
                     "'memory: %s'.",
                     type->line, size_phrase(divide_down(least, found.first->cpus)),
                     size_phrase(least));
        return;
    }
    findings_add(audit->findings, LEVEL_ERROR, "node_memory",
                 "The type %s has %s a node, but jobs can have only %s of %s.", type->name,
                 size_phrase(type->memory_mib), size_phrase(least), names_of(&found));
    findings_fix(audit->findings, "In the type on line %d, write 'memory: %s'.", type->line,
                 size_phrase(least));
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
    findings_add(audit->findings, LEVEL_ERROR, "node_gres",
                 "The type %s has %" PRId64 " of the GRES %s, but its nodes have at most %" PRId64
                 ".",
                 type->name, count, name, most);
    if (most > 0)
        findings_fix(audit->findings, "In the type on line %d, write '%s: %" PRId64 "'.",
                     type->line, key, most);
    else
        findings_fix(audit->findings,
                     "Remove '%s' from the type on line %d, or set the nodes' Gres.", key,
                     type->line);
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
        findings_add(audit->findings, most ? LEVEL_WARNING : LEVEL_ERROR, "gpu_model",
                     "The type %s has %s of model %s, but its nodes have at most %" PRId64 ".",
                     type->name, count_phrase(type->gpu_model_counts[i], "GPU"), model, most);
        findings_fix(audit->findings,
                     "In the type on line %d, give 'gpus' as a count for each model, such as "
                     "{a100: 4}. %s has Gres=%s.",
                     type->line, first->name, first->gres ? first->gres : "(null)");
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
    findings_add(audit->findings, LEVEL_ERROR, "missing_feature",
                 "The feature %s selects the type %s, but is missing from %s.", type->feature,
                 type->name, names_of(&found));
    findings_fix(
        audit->findings,
        "Add %s to their Features in slurm.conf, or correct 'feature' in the type on line %d.",
        type->feature, type->line);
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
    if (!found.first)
        return;
    findings_add(audit->findings, LEVEL_WARNING, "stray_feature",
                 "The feature %s selects the type %s, but is also on %s, so jobs planned for that "
                 "type can land there.",
                 type->feature, type->name, names_of(&found));
    findings_fix(audit->findings,
                 "In the type on line %d, name a feature that only its nodes have.", type->line);
}

static bool states_feature(const struct node_type *type, const char *feature)
{
    for (size_t i = 0; i < type->features.count; i++) {
        if (strcmp(type->features.names[i], feature) == 0)
            return true;
    }
    return false;
}

/* Only the features that the policy knows can mislead the planner. */
static void check_features(struct audit *audit, const struct node_type *type)
{
    const struct cluster *cluster = audit->cluster;
    json_t *had = keep_json(json_object());
    for (size_t i = 0; i < audit->snapshot->node_count; i++) {
        const char *list =
            audit->matches[i].type == type ? audit->snapshot->nodes[i].features : NULL;
        for (struct item item; list_next_item(&list, &item);)
            json_object_setn_new_nocheck(had, item.text, item.length, json_true());
    }
    for (const struct node_type *other = cluster->types;
         other < cluster->types + cluster->type_count; other++) {
        for (size_t i = 0; i < other->features.count; i++) {
            const char *feature = other->features.names[i];
            bool has = json_object_get(had, feature) != NULL;
            if (has == states_feature(type, feature) || feature == type->feature)
                continue;
            findings_add(audit->findings, LEVEL_WARNING, "node_features",
                         "Nodes of the type %s %s the feature %s, unlike the policy, so a job that "
                         "asks for it is planned for the wrong nodes.",
                         type->name, has ? "have" : "lack", feature);
            findings_fix(audit->findings, "%s 'features' in the type on line %d" OR_MERGE ".",
                         has ? "Add it to" : "Take it out of", type->line);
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
    if (found.first)
        findings_add(audit->findings, LEVEL_WARNING, "node_names",
                     "The node_names of the type %s lack %s, so a job that names one can be "
                     "planned for other nodes.",
                     type->name, names_of(&found));
    else if (named > count)
        findings_add(audit->findings, LEVEL_WARNING, "node_names",
                     "The type %s names %s, but its partitions have %" PRId64 " of them.",
                     type->name, count_phrase(named, "node"), count);
    else
        return;
    findings_fix(audit->findings, "Correct 'node_names' in the type on line %d" OR_MERGE ".",
                 type->line);
}

static void check_count(struct audit *audit, const struct node_type *type, int64_t count)
{
    if (count == type->nodes || type->nodes == POLICY_NODES_MAX)
        return;
    findings_add(audit->findings, LEVEL_WARNING, "node_count",
                 "The type %s has %s, but Slurm has %" PRId64 ".", type->name,
                 count_phrase(type->nodes, "node"), count);
    findings_fix(audit->findings, "In the type on line %d, write 'nodes: %" PRId64 "'.", type->line,
                 count);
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
    findings_add(audit->findings, LEVEL_WARNING, "untyped_nodes",
                 "No type describes %s, yet jobs planned for %s can land there. That type has %s, "
                 "%s and %s; %s, in %s, has %" PRId64 ", %s and %" PRId64 ".",
                 names_of(&found), type->name, count_phrase(type->cpus, "CPU"),
                 size_phrase(type->memory_mib), count_phrase(type->gpus, "GPU"), node->name,
                 node->partitions, node->cpus, size_phrase(node->memory_mib), node->gpus);
    findings_fix(audit->findings, "Give such nodes a type of their own%s.",
                 type_is_listed(audit->cluster, type)
                     ? OR_MERGE
                     : ", with a feature, or take them out of the governed partitions");
}

static void report_no_nodes(struct audit *audit, const struct node_type *type)
{
    findings_add(audit->findings, LEVEL_ERROR, "no_nodes", "No node is of the type %s%s%s.",
                 type->name,
                 type->feature ? ": none in its partitions has its size or the feature " : "",
                 type->feature ? type->feature : "");
    findings_fix(audit->findings,
                 "Put its nodes into its partitions, or remove the type on line %d.", type->line);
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
        findings_turn_to(audit->findings, "type", type->name);
        struct found_nodes all = find(audit, type, NULL);
        bool countable = !may_be_hidden(audit, type);
        if (!all.first) {
            if (countable)
                report_no_nodes(audit, type);
            continue;
        }
        check_cpus(audit, type);
        check_memory(audit, type, all.names.count);
        check_hardware(audit, type, all.first);
        check_feature(audit, type);
        check_stray_feature(audit, type);
        if (type_is_listed(audit->cluster, type))
            check_features(audit, type);
        check_names(audit, type, countable ? all.names.count : INT64_MAX);
        if (countable)
            check_count(audit, type, all.names.count);
        check_untyped_nodes(audit, type);
    }
}
