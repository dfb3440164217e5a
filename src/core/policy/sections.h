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
    struct index names; /* each item is a type */
    /* The cluster's `partitions`, or NULL, and whether one of them lists each type. */
    const struct value *entries;
    bool *listed;
    struct node_type *standard;
    const struct value *standard_at;
};

/* Fills all of *policy but its arena. */
bool policy_read_root(struct reader *reader, const struct value *root, struct policy *policy);

/* Sets all that a type has except its host and routes. */
bool policy_read_node_types(struct reader *reader, const struct value *map,
                            struct type_table *table);

/* Whether the type is in no partition but those that list it. */
bool type_is_only_listed(const struct type_table *table, const struct value *entry,
                         const struct node_type *type);

/* Sets each type's host and shares_partitions. */
bool policy_link_hosts(struct reader *reader, const struct type_table *table);

/* Sets the types' routes and the cluster's partitions. */
bool policy_link_partitions(struct reader *reader, const struct type_table *table,
                            struct cluster *cluster);

/* Completes the partitions that types name, once the routes are set. */
bool policy_make_overflows(struct reader *reader, const struct type_table *table,
                           struct partition *partitions, size_t count);

/* Reads the settings that a cluster gives for all its partitions. */
bool policy_read_inherited(struct reader *reader, const struct value *cluster,
                           struct partition *partition);

/* Reads one of the cluster's `partitions`. The partition has an owner if a type names it. */
bool policy_read_entry(struct reader *reader, const struct value *entry,
                       const struct type_table *table, const struct index *all,
                       struct partition *partition);

field_reader policy_read_shares; /* const struct shares * */

#endif
