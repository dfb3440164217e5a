/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The steps that turn a document into a policy, from the outside in. */
#ifndef RESPLAN_CORE_POLICY_SECTIONS_H
#define RESPLAN_CORE_POLICY_SECTIONS_H

#include "core/policy/fields.h"
#include "core/policy/index.h"

/* A cluster's node types while they may still change. */
struct type_table {
    struct node_type *types; /* in the order of the map's entries */
    const struct value *map;
    struct node_type *standard;
    const struct value *standard_at;
};

/* Fills all of *policy but its arena. */
bool policy_read_root(struct reader *reader, const struct value *root, struct policy *policy);

/* Sets all that a type has except its host and routes. */
bool policy_read_node_types(struct reader *reader, const struct value *map,
                            struct type_table *table);

/* Sets each type's host and shares_partitions. */
bool policy_link_hosts(struct reader *reader, const struct type_table *table);

/* Sets the types' routes and the cluster's partitions. free_list may be NULL. */
bool policy_link_partitions(struct reader *reader, const struct type_table *table,
                            const struct value *free_list, struct cluster *cluster);

field_reader policy_read_shares; /* const struct shares * */

#endif
