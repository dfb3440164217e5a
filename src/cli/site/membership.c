/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/site/membership.h"

#include <string.h>

const struct partition *partition_named(const struct cluster *cluster, const char *name)
{
    return name ? cluster_find_partition(cluster, name, strlen(name)) : NULL;
}

int64_t partition_nodes_of(const struct partition *partition, const struct node_type *type)
{
    for (size_t i = 0; partition && i < partition->member_count; i++) {
        if (partition->members[i].type == type)
            return partition->members[i].nodes;
    }
    return 0;
}

bool partition_holds(const struct partition *partition, const struct node_type *type)
{
    return partition_nodes_of(partition, type) > 0;
}

bool type_is_listed(const struct cluster *cluster, const struct node_type *type)
{
    return type_listing_partition(cluster, type) != NULL;
}

const struct partition *type_listing_partition(const struct cluster *cluster,
                                               const struct node_type *type)
{
    const struct partition *best = NULL;
    for (size_t i = 0; i < cluster->partition_count; i++) {
        const struct partition *partition = &cluster->partitions[i];
        if (!partition_lists_types(partition) || !partition_holds(partition, type))
            continue;
        if (strcmp(partition->name, cluster->default_partition) == 0 &&
            type_can_be_picked(type, partition))
            return partition;
        if (!best || partition->member_count < best->member_count ||
            (partition->member_count == best->member_count && partition->line < best->line))
            best = partition;
    }
    return best;
}

/* Counts those with any GPU for NULL. */
static size_t types_with_model(const struct partition *partition, const char *model)
{
    size_t count = 0;
    for (size_t i = 0; i < partition->member_count; i++) {
        const struct node_type *type = partition->members[i].type;
        count += !model && type->gpus > 0;
        for (size_t m = 0; model && m < type->gpu_models.count; m++)
            count += strcmp(type->gpu_models.names[m], model) == 0;
    }
    return count;
}

const char *type_telling_model(const struct node_type *type, const struct partition *partition)
{
    for (size_t i = 0; i < type->gpu_models.count; i++) {
        if (types_with_model(partition, type->gpu_models.names[i]) == 1)
            return type->gpu_models.names[i];
    }
    return NULL;
}

bool type_can_be_picked(const struct node_type *type, const struct partition *partition)
{
    return type->feature || partition->member_count == 1 || type_telling_model(type, partition) ||
           (type->gpus > 0 && types_with_model(partition, NULL) == 1);
}
