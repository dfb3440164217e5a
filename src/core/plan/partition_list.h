/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The comma lists of --partition. */
#ifndef RESPLAN_CORE_PLAN_PARTITION_LIST_H
#define RESPLAN_CORE_PLAN_PARTITION_LIST_H

#include "core/policy.h"

#define PARTITION_LIST_MAX 256

/* Fills `partitions` with those of the list, each once, and returns how many. One NULL stands for
 * all that the policy does not name. */
size_t partition_list_read(const struct cluster *cluster, const char *list,
                           const struct partition *partitions[PARTITION_LIST_MAX]);

/* The first that the policy names, or NULL. */
const struct partition *partition_list_home(const struct cluster *cluster, const char *list);

#endif
