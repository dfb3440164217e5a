/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lists of names: searching one, keeping one free of repeats, and putting one into words. */
#ifndef RESPLAN_CLI_UTIL_NAMES_H
#define RESPLAN_CLI_UTIL_NAMES_H

#include "cli/util/format.h"
#include "cli/util/name_index.h"
#include "core/policy.h"

bool name_list_has(const struct name_list *list, const char *name);

/* Each name once, in the order in which they first came. Start from all zeros. */
struct name_set {
    struct string_list list;
    struct name_index index;
};

void name_set_add(struct name_set *set, const char *name);
bool name_set_has(const struct name_set *set, const char *name);

/* Adds the items of a comma list, which may be NULL. */
void name_set_add_list(struct name_set *set, const char *list);

char *string_list_join(const struct string_list *list, const char *separator);

/* As short_list_phrase(): "nodes n1, n2, n3 and 5 more". */
const char *string_list_phrase(const struct string_list *list, const char *noun);

#endif
