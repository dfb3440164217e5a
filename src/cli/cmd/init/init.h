/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the files of `resplan init` share. init.c describes the command. */
#ifndef RESPLAN_CLI_CMD_INIT_INIT_H
#define RESPLAN_CLI_CMD_INIT_INIT_H

#include "cli/site/default_memory.h"
#include "cli/slurm/snapshot.h"
#include "cli/util/remark.h"
#include "core/policy.h"
#include "core/policy/reader.h"

#include <jansson.h>
#include <stdbool.h>

struct node_set {
    const struct live_node **nodes;
    size_t count;
};

/* Nodes with the same hardware, on which Slurm allows the same memory a CPU. */
struct kind {
    struct node_type type; /* first, so that a member's type leads to its kind */
    struct node_set set;   /* empty where a known type has lost its nodes */
    int64_t least_memory_mib;
    int64_t most_ratio_mib; /* what the site allows a CPU, by MaxMemPerCPU or the known type */
    const struct node_type *known; /* the same type in the policy that exists, or NULL */
};

/* The node types and partitions of a running cluster, as a policy would state them. */
struct draft {
    const struct snapshot *snapshot;
    const struct cluster *known; /* in the policy that exists, or NULL */
    struct name_list ungoverned; /* by that policy's choice */
    struct kind *kinds;          /* the known types in their order, then the new ones */
    size_t kind_count;
    struct partition *partitions; /* those that can be governed, in Slurm's order */
    size_t partition_count;
};

/* Fills a draft of which the first three members are set. Adds what an admin should know. */
void draft_make(struct draft *draft, struct remarks *remarks);

/* The steps of draft_make(): sorting the nodes into kinds, and naming the new kinds. */
void draft_sort_nodes(struct draft *draft, struct node_set nodes);
void draft_name_kinds(struct draft *draft);

void node_set_add(struct node_set *set, const struct live_node *node);

/* As host lists of about `length` bytes at most. */
struct name_list node_set_names(struct node_set set, size_t length);

/* The same for a message: one list, which may be cut short. */
const char *node_set_phrase(struct node_set set);

/* Whether it is in a partition that a node type names, rather than in one that lists its types. */
bool type_is_hosted(const struct node_type *type);

/* A key that mirrors a setting of Slurm. */
struct mirrored_key {
    const char *section; /* NULL for a flag, which stands by itself */
    const char *key;
    size_t offset; /* in struct partition */
};

/* Ends with a NULL key. */
extern const struct mirrored_key mirrored_settings[];

/* NULL where it is not set. */
json_t *setting_value(const struct mirrored_key *setting, const struct partition *partition);

/* An entry holds the keys that a policy file has for a type, a partition or a cluster. */
json_t *type_entry(const struct node_type *type);

/* A list where the partition has all the nodes of its types, else a map of counts. */
json_t *members_entry(const struct partition *partition, bool always_counts);

json_t *partition_entry(const struct draft *draft, const struct partition *partition);

/* NULL where Slurm has no default partition. */
json_t *default_partition_value(const struct draft *draft);

json_t *cluster_entry(const struct draft *draft);

/* A value as YAML, on one line however long. */
const char *yaml_value(json_t *value);

/* "key: value" for a line that has `column` bytes already. Further lines are indented below
 * `indent`. Where `block` allows, a cluster and its two tables get a line for each of their keys.
 */
const char *yaml_entry(const char *key, json_t *value, int column, int indent, bool block);

/* Changes single keys in the text of a policy, and keeps the rest byte for byte. Start with the
 * text alone. After the first obstacle nothing more is edited. */
struct editor {
    const char *text; /* UTF-8 */
    const char *obstacle;
};

/* A reader for calls into the policy's loader, which frees nothing until the command ends. */
struct reader *yaml_reader(void);

/* Sets the key at the end of the path, which ends with NULL, and adds any maps that lead to it. A
 * NULL value removes the key: its lines become comments, where it has lines of its own. */
void editor_set(struct editor *editor, const char *const *path, json_t *value);

/* Edits the editor's text, from which `policy` was loaded. Each difference becomes a remark: of
 * LEVEL_CHANGE if it is taken in, and a warning if that is left to the admin. The result may fail
 * to load. */
void merge_cluster(struct editor *editor, const struct policy *policy, const struct value *root,
                   const struct snapshot *snapshot, struct remarks *remarks);

#endif
