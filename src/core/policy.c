/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Questions to a loaded policy. The loader is in policy/. */
#include "core/policy.h"

#include <string.h>

const char *const notices_words[] = {"all", "warnings", "refusals", NULL};

char cluster_name_next(const char **name)
{
    *name += strspn(*name, " _-");
    char letter = **name;
    if (letter)
        ++*name;
    if (letter >= 'A' && letter <= 'Z')
        letter += 'a' - 'A';
    return letter;
}

static bool same_cluster(const char *a, const char *b)
{
    for (;;) {
        char letter = cluster_name_next(&a);
        if (letter != cluster_name_next(&b))
            return false;
        if (!letter)
            return true;
    }
}

const struct cluster *policy_find_cluster(const struct policy *policy, const char *name)
{
    for (size_t i = 0; i < policy->cluster_count; i++) {
        if (same_cluster(policy->clusters[i].name, name))
            return &policy->clusters[i];
    }
    return NULL;
}

const struct partition *cluster_find_partition(const struct cluster *cluster, const char *name,
                                               size_t length)
{
    size_t low = 0;
    size_t high = cluster->partition_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const struct partition *partition = &cluster->partitions[middle];
        int order = strncmp(partition->name, name, length);
        if (order == 0 && strlen(partition->name) == length)
            return partition;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

const struct partition *node_type_reach(const struct node_type *type, const struct partition *from)
{
    const struct node_type *host = type->host;
    if (from->owner == host)
        return from;
    for (size_t i = 0; i < host->route_count; i++) {
        if (!host->routes[i].from || host->routes[i].from == from->queue)
            return host->routes[i].to;
    }
    return NULL;
}
