/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sorts nodes into kinds of hardware, and gives each kind the figures of a node type. Where a
 * policy exists, a node stays with the known type that still fits it, and only the rest make new
 * kinds. */
#include "cli/cmd/init/init.h"
#include "cli/site/node_match.h"
#include "cli/util/json.h"
#include "cli/util/list.h"
#include "cli/util/memory.h"
#include "cli/util/names.h"
#include "cli/util/phrase.h"
#include "core/policy/bounds.h"
#include "core/syntax/gres.h"

#include <stdlib.h>
#include <string.h>

/* Nodes with the same modules differ in memory by less than this, which is what their firmware and
 * kernels take. */
#define SAME_MEMORY_PERCENT 103
#define NODE_NAMES_BYTES 72

static bool is_same_memory(int64_t a_mib, int64_t b_mib)
{
    return count_max(a_mib, b_mib) * 100 <= count_min(a_mib, b_mib) * SAME_MEMORY_PERCENT;
}

/* Raises the table's count of each GPU model, or else of each other resource, to the node's. */
static json_t *add_gres(json_t *table, const struct live_node *node, bool gpus)
{
    const char *list = node->gres;
    for (struct gres entry; gres_next(&list, &entry);) {
        if (gres_is(&entry, GRES_GPU) != gpus || (gpus && !entry.model))
            continue;
        char *name = gpus ? string_copy(entry.model, entry.model_length)
                          : string_copy(entry.name, entry.name_length);
        int64_t count = live_gres_count(node->gres, gpus ? GRES_GPU : name, gpus ? name : NULL);
        if (count > json_integer_value(json_object_get(table, name)))
            put(table, name, count_json(count));
    }
    return table;
}

struct sorted_node {
    const struct live_node *node;
    const char *hardware;
    int64_t ratio_mib;
    size_t kind; /* an index into the draft's */
};

/* The most memory a CPU that any of its partitions allows. A type has one ratio, and with a lower
 * one some jobs would pay more than they do without the plugin. */
static int64_t allowed_ratio(const struct draft *draft, const int64_t *site_ratios,
                             const struct live_node *node)
{
    int64_t most_mib = 0;
    for (size_t i = 0; most_mib < INT64_MAX && i < draft->partition_count; i++) {
        if (list_has(node->partitions, draft->partitions[i].name))
            most_mib = count_max(most_mib, within(INT64_MAX, site_ratios[i]));
    }
    return most_mib;
}

static const char *hardware_of(const struct live_node *node)
{
    json_t *models = add_gres(keep_json(json_object()), node, true);
    return string_printf("%d %s %s %s %s", node->gpus > 0,
                         (char *)keep(json_dumps(models, JSON_SORT_KEYS), free),
                         number_phrase(node->gpus), number_phrase(node->cpus),
                         number_phrase(node->threads_per_core));
}

static int compare_nodes(const void *left, const void *right)
{
    const struct sorted_node *a = left;
    const struct sorted_node *b = right;
    int order = strverscmp(a->hardware, b->hardware);
    return order ? order
                 : (a->node->memory_mib > b->node->memory_mib) -
                       (a->node->memory_mib < b->node->memory_mib);
}

bool type_is_hosted(const struct node_type *type)
{
    return type->host != type || type->route_count > 0;
}

static bool has_models_of(const struct live_node *node, const struct node_type *type)
{
    int64_t covered = 0;
    for (size_t i = 0; i < type->gpu_models.count; i++)
        covered += count_min(live_gres_count(node->gres, GRES_GPU, type->gpu_models.names[i]),
                             type->gpu_model_counts[i]);
    if (type->gpu_models.count > 0)
        return covered == node->gpus;
    return node_is_named(node, type) || type->node_names.count == 0 ||
           json_object_size(add_gres(keep_json(json_object()), node, true)) == 0;
}

/* Whether the node still belongs to a known type. A hosted type stands for a wider range of
 * memory, but only takes the nodes that are `likeliest` to be its own. An admin may also have
 * put a node into any type whose figures cover it. */
static bool still_fits(const struct live_node *node, const struct node_type *type, bool likeliest)
{
    if (node->cpus != type->cpus || node->threads_per_core != type->threads_per_core)
        return false;
    if (type_is_hosted(type))
        return likeliest && memory_is_alike(node->memory_mib, type->memory_mib);
    bool covered = node->memory_mib >= type->cpus * type->mem_per_cpu_mib &&
                   node->memory_mib <= type->memory_mib && node_is_named(node, type);
    return node->gpus == type->gpus && has_models_of(node, type) &&
           (covered || is_same_memory(node->memory_mib, type->memory_mib));
}

static struct kind *known_kind(const struct draft *draft, const struct live_node *node,
                               const struct node_match *match)
{
    const struct node_type *nearest = match->nearest;
    if (nearest && still_fits(node, nearest, match->type))
        return &draft->kinds[nearest - draft->known->types];
    struct kind *found = NULL;
    for (struct kind *kind = draft->kinds; kind < draft->kinds + draft->known->type_count; kind++) {
        if (still_fits(node, kind->known, !nearest) && (!found || node_is_named(node, kind->known)))
            found = kind;
    }
    return found;
}

static struct kind *add_kind(struct draft *draft, const struct node_type *known)
{
    draft->kinds = array_grow(draft->kinds, draft->kind_count, sizeof(*draft->kinds));
    draft->kinds[draft->kind_count] =
        (struct kind){.type.name = known ? known->name : NULL,
                      .known = known,
                      .most_ratio_mib = known ? known->mem_per_cpu_mib : 0};
    return &draft->kinds[draft->kind_count++];
}

/* The kind for a node that fits no known type. If its old type has kept no node, the hardware
 * was changed, and the type takes the new figures. Otherwise the kind is new. */
static struct kind *kind_for(struct draft *draft, const struct live_node *node,
                             const struct node_match *match)
{
    const struct node_type *type = match ? match->type : NULL;
    struct kind *kind = type ? &draft->kinds[type - draft->known->types] : NULL;
    if (kind && kind->set.count == 0 && (type->node_names.count == 0 || node_is_named(node, type)))
        return kind;
    return add_kind(draft, NULL);
}

/* Whether the feature picks out this kind: all its nodes have it active, and no others have it. */
static bool is_steering(const struct draft *draft, const struct kind *kind, const char *feature)
{
    size_t holders = 0;
    for (size_t i = 0; i < kind->set.count; i++) {
        const struct live_node *node = kind->set.nodes[i];
        if (!list_has(node->active_features ? node->active_features : node->features, feature))
            return false;
    }
    for (size_t i = 0; i < draft->snapshot->node_count; i++)
        holders += list_has(draft->snapshot->nodes[i].features, feature);
    return holders == kind->set.count && policy_is_name(feature);
}

/* Keeps the known feature if it still picks out the kind. Of several others, one that speaks of
 * memory or GPUs is likelier to stay true than a CPU's model. */
static const char *choose_feature(const struct draft *draft, const struct kind *kind)
{
    const char *chosen = kind->known ? kind->known->feature : NULL;
    if (chosen && is_steering(draft, kind, chosen))
        return chosen;
    chosen = NULL;
    for (size_t i = 0; i < kind->type.features.count; i++) {
        const char *name = kind->type.features.names[i];
        bool telling = strcasestr(name, "mem") || strcasestr(name, GRES_GPU);
        if ((telling || !chosen) && is_steering(draft, kind, name))
            chosen = name;
    }
    return chosen;
}

static void measure_gpus(struct node_type *type, json_t *models)
{
    const char **names = allocate(json_object_size(models), sizeof(*names));
    int64_t *counts = allocate(json_object_size(models), sizeof(*counts));
    size_t listed = 0;
    const char *name;
    json_t *count;
    json_object_foreach(models, name, count) {
        if (!policy_is_label(name))
            return;
        names[listed] = name;
        counts[listed++] = json_integer_value(count);
    }
    type->gpu_models = (struct name_list){names, listed};
    type->gpu_model_counts = counts;
}

/* `most` has the highest count of each resource on any node. One that is too high for a policy
 * is left out of every type, so that no job is refused for it. */
static void measure_resources(struct node_type *type, json_t *own, json_t *most)
{
    struct resource *resources = allocate(json_object_size(own), sizeof(*resources));
    type->resources = resources;
    const char *name;
    json_t *count;
    json_object_foreach(own, name, count) {
        if (policy_is_name(name) &&
            json_integer_value(json_object_get(most, name)) <= POLICY_RESOURCE_MAX)
            resources[type->resource_count++] = (struct resource){name, json_integer_value(count)};
    }
}

static void add_features(struct name_list *list, const char *features)
{
    for (struct item item; list_next_item(&features, &item);) {
        char *name = string_copy(item.text, item.length);
        if (name_list_has(list, name) || !policy_is_label(name))
            continue;
        list->names = array_grow(list->names, list->count, sizeof(*list->names));
        list->names[list->count++] = name;
    }
}

static void measure(const struct draft *draft, struct kind *kind, json_t *most_resources)
{
    struct node_type *type = &kind->type;
    json_t *models = keep_json(json_object());
    json_t *resources = keep_json(json_object());
    bool nameable = true;
    kind->least_memory_mib = INT64_MAX;
    for (size_t i = 0; i < kind->set.count; i++) {
        const struct live_node *node = kind->set.nodes[i];
        type->cpus = node->cpus;
        type->threads_per_core = node->threads_per_core;
        type->cores = count_max(type->cores, node->cores);
        type->gpus = count_max(type->gpus, node->gpus);
        type->memory_mib = count_max(type->memory_mib, node->memory_mib);
        kind->least_memory_mib = count_min(kind->least_memory_mib, node->memory_mib);
        nameable &= policy_is_name(node->name);
        add_gres(models, node, true);
        add_gres(resources, node, false);
        add_features(&type->features, node->features);
    }
    type->mem_per_cpu_mib =
        count_min(divide_down(kind->least_memory_mib, type->cpus), kind->most_ratio_mib);
    type->nodes = (int64_t)kind->set.count;
    if (nameable)
        type->node_names = node_set_names(kind->set, NODE_NAMES_BYTES);
    measure_gpus(type, models);
    measure_resources(type, resources, most_resources);
    type->feature = choose_feature(draft, kind);
}

/* A cluster's first type is its standard one, which forms and tables start from. */
static void lead_with_commonest(struct draft *draft)
{
    const struct live_partition *home = snapshot_default_partition(draft->snapshot);
    size_t best = 0;
    int64_t most = 0;
    for (size_t k = 0; k < draft->kind_count; k++) {
        int64_t cpus = 0;
        for (size_t i = 0; i < draft->kinds[k].set.count; i++) {
            const struct live_node *node = draft->kinds[k].set.nodes[i];
            if (node->gpus == 0 && (!home || list_has(node->partitions, home->name)))
                cpus += node->cpus;
        }
        best = cpus > most ? k : best;
        most = count_max(most, cpus);
    }
    if (best == 0)
        return;
    struct kind leader = draft->kinds[best];
    memmove(draft->kinds + 1, draft->kinds, best * sizeof(leader));
    draft->kinds[0] = leader;
}

/* Sorts the nodes that fit no known type by their hardware, and then by the ratio that they are
 * allowed. `matches` may be NULL. */
static void sort_new_nodes(struct draft *draft, struct sorted_node *nodes, size_t count,
                           const struct node_match *matches)
{
    int64_t *site_ratios = allocate(draft->partition_count, sizeof(*site_ratios));
    for (size_t i = 0; i < draft->partition_count; i++)
        site_ratios[i] = max_mem_per_cpu_mib(draft->snapshot, draft->partitions[i].name);
    qsort(nodes, count, sizeof(*nodes), compare_nodes);
    for (struct sorted_node *first = nodes, *at = nodes; at < nodes + count; at++) {
        if (strcmp(first->hardware, at->hardware) != 0 ||
            !is_same_memory(first->node->memory_mib, at->node->memory_mib))
            first = at;
        int64_t allowed_mib = allowed_ratio(draft, site_ratios, at->node);
        at->ratio_mib =
            count_min(allowed_mib, divide_down(first->node->memory_mib, first->node->cpus));
        const struct sorted_node *like = first;
        while (like->ratio_mib != at->ratio_mib)
            like++;
        struct kind *kind =
            like < at ? &draft->kinds[like->kind]
                      : kind_for(draft, at->node,
                                 matches ? &matches[at->node - draft->snapshot->nodes] : NULL);
        at->kind = (size_t)(kind - draft->kinds);
        if (!kind->known)
            kind->most_ratio_mib = count_max(kind->most_ratio_mib, allowed_mib);
        node_set_add(&kind->set, at->node);
    }
}

void draft_sort_nodes(struct draft *draft, struct node_set nodes)
{
    const struct live_node *all = draft->snapshot->nodes;
    const struct node_match *matches =
        draft->known ? nodes_match_types(draft->known, draft->snapshot) : NULL;
    for (size_t i = 0; draft->known && i < draft->known->type_count; i++)
        add_kind(draft, &draft->known->types[i]);

    json_t *most_resources = keep_json(json_object());
    struct sorted_node *rest = allocate(nodes.count, sizeof(*rest));
    size_t count = 0;
    for (size_t i = 0; i < nodes.count; i++) {
        const struct live_node *node = nodes.nodes[i];
        struct kind *kind = matches ? known_kind(draft, node, &matches[node - all]) : NULL;
        add_gres(most_resources, node, false);
        if (kind)
            node_set_add(&kind->set, node);
        else
            rest[count++] = (struct sorted_node){.node = node, .hardware = hardware_of(node)};
    }
    sort_new_nodes(draft, rest, count, matches);
    if (!draft->known)
        lead_with_commonest(draft);
    for (size_t i = 0; i < draft->kind_count; i++) {
        if (draft->kinds[i].set.count > 0)
            measure(draft, &draft->kinds[i], most_resources);
    }
}
