/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/plan/partition_list.h"

#include <string.h>

size_t partition_list_read(const struct cluster *cluster, const char *list,
                           const struct partition *partitions[PARTITION_LIST_MAX])
{
    size_t count = 0;
    for (list += strspn(list, ","); *list && count < PARTITION_LIST_MAX;
         list += strspn(list, ",")) {
        size_t length = strcspn(list, ",");
        partitions[count] = cluster_find_partition(cluster, list, length);
        size_t first = 0;
        while (partitions[first] != partitions[count])
            first++;
        count += first == count;
        list += length;
    }
    return count;
}

const struct partition *partition_list_home(const struct cluster *cluster, const char *list)
{
    const struct partition *partitions[PARTITION_LIST_MAX];
    size_t count = partition_list_read(cluster, list, partitions);
    return count == 0 || (count == 1 && !partitions[0]) ? NULL : partitions[!partitions[0]];
}
