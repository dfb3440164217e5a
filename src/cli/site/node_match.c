/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/site/node_match.h"

#include "cli/util/list.h"
#include "cli/util/memory.h"
#include "core/syntax/gres.h"
#include "core/syntax/hostlist.h"

#include <stdlib.h>

/* Above what firmware and a site's rounding take, and below the step from 192G to 256G. */
#define ALIKE_PERCENT 120

bool memory_is_alike(int64_t a_mib, int64_t b_mib)
{
    return count_max(a_mib, b_mib) * 100 <= count_min(a_mib, b_mib) * ALIKE_PERCENT;
}

/* Whether the type lists no models, or one that the node has. */
static bool node_has_model(const struct live_node *node, const struct node_type *type)
{
    for (size_t i = 0; i < type->gpu_models.count; i++) {
        if (live_gres_count(node->gres, GRES_GPU, type->gpu_models.names[i]) > 0)
            return true;
    }
    return type->gpu_models.count == 0;
}

static bool is_like(const struct live_node *node, const struct node_type *type)
{
    return node->cpus == type->cpus && node->threads_per_core == type->threads_per_core &&
           memory_is_alike(node->memory_mib, type->memory_mib) &&
           (node->gpus > 0) == (type->gpus > 0) && node_has_model(node, type);
}

bool node_is_named(const struct live_node *node, const struct node_type *type)
{
    for (size_t i = 0; i < type->node_names.count; i++) {
        if (hostlist_has(type->node_names.names[i], node->name))
            return true;
    }
    return false;
}

/* Each sign outweighs all those after it. */
static unsigned likeness(const struct live_node *node, const struct node_type *type)
{
    const bool signs[] = {
        true,
        node_is_named(node, type),
        type->feature && list_has(node->features, type->feature),
        is_like(node, type),
        (node->gpus > 0) == (type->gpus > 0),
        node_has_model(node, type),
        type->gpu_models.count > 0,
        node->memory_mib >= type->memory_mib,
        node->gpus <= type->gpus,
        type->host == type,
        node->gpus == type->gpus,
    };
    unsigned score = 0;
    for (size_t i = 0; i < ARRAY_LENGTH(signs); i++)
        score = 2 * score + signs[i];
    return score;
}

static const struct node_type *nearest_type(const struct cluster *cluster,
                                            const struct live_node *node)
{
    const struct node_type *nearest = NULL;
    const struct member *tried = NULL;
    unsigned best = 0;
    const char *names = node->partitions;
    for (struct item name; list_next_item(&names, &name);) {
        const struct partition *partition = cluster_find_partition(cluster, name.text, name.length);
        if (!partition || partition->members == tried)
            continue;
        tried = partition->members;
        for (size_t i = 0; i < partition->member_count; i++) {
            const struct node_type *type = partition->members[i].type;
            unsigned score = likeness(node, type);
            if (!nearest || score > best ||
                (score == best && llabs(node->memory_mib - type->memory_mib) <
                                      llabs(node->memory_mib - nearest->memory_mib))) {
                best = score;
                nearest = type;
            }
        }
    }
    return nearest;
}

struct node_match *nodes_match_types(const struct cluster *cluster, const struct snapshot *snapshot)
{
    struct node_match *matches = allocate(snapshot->node_count, sizeof(*matches));
    bool *matched = allocate(cluster->type_count, sizeof(*matched));
    for (size_t i = 0; i < snapshot->node_count; i++) {
        const struct node_type *type = nearest_type(cluster, &snapshot->nodes[i]);
        matches[i].nearest = type;
        if (type &&
            (is_like(&snapshot->nodes[i], type) || node_is_named(&snapshot->nodes[i], type))) {
            matches[i].type = type;
            matched[type - cluster->types] = true;
        }
    }
    for (size_t i = 0; i < snapshot->node_count; i++) {
        const struct node_type *type = matches[i].nearest;
        if (type && !matched[type - cluster->types])
            matches[i].type = type;
    }
    return matches;
}
