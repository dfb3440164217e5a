/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Some nodes or partitions, named briefly in a message however many they are. */
#ifndef RESPLAN_CLI_UTIL_SHORT_LIST_H
#define RESPLAN_CLI_UTIL_SHORT_LIST_H

#include <stdint.h>

#define SHORT_LIST_MAX 3

/* Starts zeroed. The names are borrowed. */
struct short_list {
    int64_t count;
    const char *names[SHORT_LIST_MAX];
};

struct short_list_phrase {
    char text[320];
};

void short_list_add(struct short_list *list, const char *name);

/* "node n1", "nodes n1, n2, n3 and 5 more". It lasts as those of phrase.h do. */
struct short_list_phrase short_list_phrase(const struct short_list *list, const char *noun);

#endif
