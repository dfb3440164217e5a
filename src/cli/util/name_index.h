/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Numbers names from 0 in the order in which they first come, however many there are. */
#ifndef RESPLAN_CLI_UTIL_NAME_INDEX_H
#define RESPLAN_CLI_UTIL_NAME_INDEX_H

#include <jansson.h>
#include <stdbool.h>

/* Start from all zeros. */
struct name_index {
    json_t *numbers;
    size_t count;
};

/* The name's number. A new name gets the next, so *is_new says to add it to the caller's array. */
size_t name_index_find(struct name_index *index, const char *name, bool *is_new);

#endif
