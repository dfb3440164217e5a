/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Figures as people read them. */
#ifndef RESPLAN_CLI_UTIL_PHRASE_H
#define RESPLAN_CLI_UTIL_PHRASE_H

#include "core/policy.h"

/* "-" for UNSET. */
const char *number_phrase(int64_t number);

/* "1 CPU", "2 CPUs". */
const char *count_phrase(int64_t count, const char *noun);

/* As sbatch reads it back: "50G", "3840M". */
const char *option_size_phrase(int64_t mib);

/* Exact: "50G", "3.75G", "5121M"; "-" for UNSET. sbatch takes no such decimals. */
const char *size_phrase(int64_t mib);

/* "8", "0.33". */
const char *hours_phrase(int64_t minutes);

/* "1 CPU-hour", "2.5 CPU-hours". */
const char *cost_phrase(int64_t cpu_minutes);

/* A type is spelled as the policy spells it, so that what is read can be searched for there. */
const char *type_phrase(const struct node_type *type);

/* A plan's node_name, for a table: the type's name, or "several". */
const char *node_phrase(const char *name);

/* The same for a sentence: "2 standard nodes", or "2 nodes". */
const char *nodes_phrase(int64_t count, const char *name);

/* "[###.......]" with `cells` cells. Only nothing looks empty, and only the whole looks full. */
const char *bar_phrase(int64_t part, int64_t whole, int cells);

#define SHORT_LIST_MAX 3

/* Nodes or partitions to name in a message, however many they are. Start from all zeros. */
struct short_list {
    int64_t count;
    const char *names[SHORT_LIST_MAX];
};

void short_list_add(struct short_list *list, const char *name);

/* "node n1", "nodes n1, n2, n3 and 5 more". */
const char *short_list_phrase(const struct short_list *list, const char *noun);

#endif
