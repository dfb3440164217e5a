/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The keys that a policy file has for a cluster, a partition or a node type. All are in the pool.
 */
#ifndef RESPLAN_CLI_CMD_INIT_ENTRIES_H
#define RESPLAN_CLI_CMD_INIT_ENTRIES_H

#include "cli/cmd/init/draft.h"

/* A key that mirrors a setting of Slurm. */
struct setting {
    const char *section; /* NULL for a flag, which stands by itself */
    const char *key;
    size_t offset; /* in struct partition */
};

/* Ends with a NULL key. */
extern const struct setting mirrored_settings[];

/* NULL where it is not set. */
json_t *setting_value(const struct setting *setting, const struct partition *partition);

json_t *type_entry(const struct node_type *type);

/* A list where the partition has all the nodes of its types, else a map of counts. */
json_t *members_entry(const struct partition *partition, bool always_counts);

/* Of a draft's partition. */
json_t *partition_entry(const struct draft *draft, const struct partition *partition);

/* NULL where Slurm has no default partition. */
json_t *default_partition_value(const struct draft *draft);

json_t *cluster_entry(const struct draft *draft);

#endif
