/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Names with the place where the file gives them, sorted to find repeats and to look one up. */
#ifndef RESPLAN_CORE_POLICY_INDEX_H
#define RESPLAN_CORE_POLICY_INDEX_H

#include "core/policy/reader.h"

struct mention {
    const char *name;
    const struct value *at;
    void *item;   /* the caller's */
    size_t order; /* how many were added before */
};

struct index {
    struct mention *mentions;
    size_t count;
};

/* Makes room for `capacity` calls of index_add, in scratch memory. */
bool index_init(struct reader *reader, struct index *index, size_t capacity);
void index_add(struct index *index, const char *name, const struct value *at, void *item);

/* Sorts by name, then by order. Returns the first mention that repeats the one before it in the
 * array, or NULL. */
const struct mention *index_sort(struct index *index);

/* Looks in a sorted index, and reports an unknown `noun` at `at` if the name is not there. */
const struct mention *index_require(struct reader *reader, const struct index *index,
                                    const char *name, const struct value *at, const char *noun);

#endif
