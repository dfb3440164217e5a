/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job's comma list of partitions. */
#ifndef RESPLAN_CORE_PLAN_PARTITION_LIST_H
#define RESPLAN_CORE_PLAN_PARTITION_LIST_H

#include "core/policy.h"

/* Reads one name of a comma list; *partition is NULL if the policy does not have it. */
bool partition_list_next(const struct cluster *cluster, const char **cursor,
                         const struct partition **partition);
bool partition_list_has(const struct cluster *cluster, const char *list,
                        const struct partition *wanted);

/* The first partition of the list that the policy names, or NULL (rule 1). */
const struct partition *partition_list_home(const struct cluster *cluster, const char *partitions);

#endif
