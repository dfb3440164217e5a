/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Comma lists as scontrol prints them: "standard,windfall". NULL is an empty list. */
#ifndef RESPLAN_CLI_UTIL_LIST_H
#define RESPLAN_CLI_UTIL_LIST_H

#include <stdbool.h>
#include <stddef.h>

/* Points into its list and does not end in NUL. */
struct item {
    const char *text;
    size_t length;
};

/* Reads one item and moves *cursor past it. False at the end. */
bool list_next_item(const char **cursor, struct item *item);

bool list_has_item(const char *list, struct item item);
bool list_has(const char *list, const char *name);

/* Whether each item of `part` is in `whole`. */
bool list_within(const char *part, const char *whole);

#endif
