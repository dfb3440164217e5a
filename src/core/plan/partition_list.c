/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/plan/partition_list.h"

#include <string.h>

bool partition_list_next(const struct cluster *cluster, const char **cursor,
                         const struct partition **partition)
{
    const char *name = *cursor;
    while (*name == ',')
        name++;
    *cursor = strchrnul(name, ',');
    if (*cursor == name)
        return false;
    *partition = cluster_find_partition(cluster, name, (size_t)(*cursor - name));
    return true;
}

const struct partition *partition_list_home(const struct cluster *cluster, const char *partitions)
{
    const struct partition *partition = NULL;
    while (!partition && partition_list_next(cluster, &partitions, &partition))
        ;
    return partition;
}

bool partition_list_has(const struct cluster *cluster, const char *list,
                        const struct partition *wanted)
{
    for (const struct partition *partition; partition_list_next(cluster, &list, &partition);) {
        if (partition == wanted)
            return true;
    }
    return false;
}
