/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/replay/nodes.h"

#include "cli/site/membership.h"
#include "cli/site/node_match.h"
#include "cli/util/memory.h"
#include "core/policy/bounds.h"

static struct past_node *add_node(struct past_nodes *nodes)
{
    nodes->items = array_grow(nodes->items, nodes->count, sizeof(*nodes->items));
    nodes->items[nodes->count] =
        (struct past_node){.in = allocate(nodes->cluster->partition_count, sizeof(bool))};
    return &nodes->items[nodes->count++];
}

size_t past_nodes_meet(struct past_nodes *nodes, const char *name,
                       const struct partition *partition)
{
    bool is_new;
    size_t number = nodes->cluster->partition_count + name_index_find(&nodes->index, name, &is_new);
    if (is_new)
        add_node(nodes)->name = string_safe(name);
    if (partition && !nodes->items[number].shown)
        nodes->items[number].in[partition - nodes->cluster->partitions] = true;
    return number;
}

struct past_nodes past_nodes_create(const struct cluster *cluster, const struct snapshot *snapshot)
{
    struct past_nodes nodes = {.cluster = cluster, .shown = snapshot != NULL};
    for (size_t p = 0; p < cluster->partition_count; p++)
        add_node(&nodes)->in[p] = true;
    const struct node_match *matches = snapshot ? nodes_match_types(cluster, snapshot) : NULL;
    for (size_t i = 0; snapshot && i < snapshot->node_count; i++) {
        const struct live_node *live = &snapshot->nodes[i];
        size_t number = past_nodes_meet(&nodes, live->name, NULL);
        struct past_node *node = &nodes.items[number];
        node->shown = true;
        node->size = (struct share){live->cpus, live->memory_mib, live->gpus};
        node->type = matches[i].type;
        for (size_t p = 0; p < cluster->partition_count; p++)
            node->in[p] = list_has(live->partitions, cluster->partitions[p].name);
    }
    return nodes;
}

static bool has_all_of_type(const struct partition *partition, const struct node_type *type)
{
    return partition_nodes_of(partition, type) >= node_type_count(type);
}

/* Whether partition `whole` has every node of `part`. */
static bool includes(const struct past_nodes *nodes, size_t whole, size_t part)
{
    if (whole == part)
        return true;
    const struct partition *partitions = nodes->cluster->partitions;
    bool any = false;
    for (size_t i = 0; !nodes->shown && i < partitions[part].member_count; i++) {
        if (!has_all_of_type(&partitions[whole], partitions[part].members[i].type))
            return false;
        any = true;
    }
    for (size_t i = 0; nodes->shown && i < nodes->count; i++) {
        const struct past_node *node = &nodes->items[i];
        if (node->shown && node->in[part] && !node->in[whole])
            return false;
        any |= node->shown && node->in[part];
    }
    return any;
}

static const struct node_type *only_type(const struct cluster *cluster,
                                         const struct past_node *node)
{
    const struct node_type *found = NULL;
    int candidates = 0;
    for (size_t t = 0; t < cluster->type_count; t++) {
        const struct node_type *type = &cluster->types[t];
        if (node_is_named(&(struct live_node){.name = node->name}, type))
            return type;
        bool in_any = false;
        bool in_all = true;
        for (size_t p = 0; p < cluster->partition_count; p++) {
            in_any |= node->in[p];
            in_all &= !node->in[p] || partition_holds(&cluster->partitions[p], type);
        }
        if (in_any && in_all) {
            found = type;
            candidates++;
        }
    }
    return candidates == 1 ? found : NULL;
}

void past_nodes_settle(struct past_nodes *nodes)
{
    const struct cluster *cluster = nodes->cluster;
    size_t count = cluster->partition_count;
    for (size_t part = 0; part < count; part++) {
        for (size_t whole = 0; whole < count; whole++)
            nodes->items[part].in[whole] = includes(nodes, whole, part);
    }
    for (size_t i = count; i < nodes->count; i++) {
        struct past_node *node = &nodes->items[i];
        if (node->shown)
            continue;
        const struct node_type *type = node->type = only_type(cluster, node);
        if (type)
            node->size = (struct share){type->cpus, type->memory_mib, type->gpus};
        for (size_t part = 0; part < count; part++) {
            for (size_t whole = 0; node->in[part] && whole < count; whole++)
                node->in[whole] |= nodes->items[part].in[whole];
        }
        for (size_t p = 0; type && p < count; p++)
            node->in[p] |= has_all_of_type(&cluster->partitions[p], type);
    }
}

static void add_nodes(struct share *sum, struct share size, int64_t count)
{
    sum->cpus = count_plus(sum->cpus, count_times(size.cpus, count));
    sum->gpus = count_plus(sum->gpus, count_times(size.gpus, count));
}

struct share past_nodes_capacity(const struct past_nodes *nodes, size_t partition, bool *guessed)
{
    struct share sum = {0};
    for (size_t i = 0; i < nodes->count; i++)
        add_nodes(&sum, nodes->items[i].size,
                  nodes->items[i].shown && nodes->items[i].in[partition]);
    const struct partition *own = &nodes->cluster->partitions[partition];
    for (size_t m = 0; !nodes->shown && m < own->member_count; m++) {
        const struct node_type *type = own->members[m].type;
        int64_t count = own->members[m].nodes;
        if (type->nodes == POLICY_NODES_MAX && type->node_names.count == 0 && count == 1) {
            *guessed = true;
            count = 0;
            for (size_t i = 0; i < nodes->count; i++)
                count += nodes->items[i].type == type && nodes->items[i].in[partition];
        }
        add_nodes(&sum, (struct share){type->cpus, type->memory_mib, type->gpus}, count);
    }
    return sum;
}
