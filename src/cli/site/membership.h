/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which partitions hold a node type, and how a job picks it out there. */
#ifndef RESPLAN_CLI_SITE_MEMBERSHIP_H
#define RESPLAN_CLI_SITE_MEMBERSHIP_H

#include "core/policy.h"

/* NULL where the name is NULL, a list, or not in the policy. */
const struct partition *partition_named(const struct cluster *cluster, const char *name);

/* A NULL partition holds none. */
int64_t partition_nodes_of(const struct partition *partition, const struct node_type *type);
bool partition_holds(const struct partition *partition, const struct node_type *type);

/* Of the partitions that list the type: the default one if a job can pick it out there, else the
 * first with the fewest types. NULL if there is none. */
const struct partition *type_listing_partition(const struct cluster *cluster,
                                               const struct node_type *type);
bool type_is_listed(const struct cluster *cluster, const struct node_type *type);

/* A GPU model that no other type of the partition has, or NULL. */
const char *type_telling_model(const struct node_type *type, const struct partition *partition);

/* Whether a job there can ask for that type and no other: by a feature, or by GPUs. */
bool type_can_be_picked(const struct node_type *type, const struct partition *partition);

#endif
