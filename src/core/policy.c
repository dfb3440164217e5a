/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Questions to a loaded policy. The loader is in policy/. */
#include "core/policy.h"

#include "core/policy/bounds.h"
#include "core/syntax/hostlist.h"

#include <stdlib.h>
#include <string.h>

const char *const notices_words[] = {"all", "warnings", "refusals", NULL};

/* Skips what policy_find_cluster ignores, and returns the next letter in lower case, or NUL. */
static char next_letter(const char **name)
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
        char letter = next_letter(&a);
        if (letter != next_letter(&b))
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

int64_t node_type_count(const struct node_type *type)
{
    int64_t named = 0;
    for (size_t i = 0; i < type->node_names.count; i++)
        named = count_plus(named, hostlist_count(type->node_names.names[i]));
    return count_min(type->nodes < POLICY_NODES_MAX ? type->nodes : count_max(named, 1),
                     POLICY_NODES_MAX);
}

static int compare_ratios(const void *left, const void *right)
{
    const struct node_type *a = ((const struct member *)left)->type;
    const struct node_type *b = ((const struct member *)right)->type;
    if (a->mem_per_cpu_mib != b->mem_per_cpu_mib)
        return a->mem_per_cpu_mib > b->mem_per_cpu_mib ? 1 : -1;
    return (a > b) - (a < b);
}

const struct node_type *members_median(struct member *members, size_t count)
{
    qsort(members, count, sizeof(*members), compare_ratios);
    int64_t richer = 0;
    for (size_t i = 0; i < count; i++)
        richer += members[i].nodes * members[i].type->cpus;
    for (int64_t leaner = 0;; members++) {
        leaner += members->nodes * members->type->cpus;
        richer -= members->nodes * members->type->cpus;
        if (leaner >= richer)
            return members->type;
    }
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
