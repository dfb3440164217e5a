/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/policy/index.h"

#include <stdlib.h>
#include <string.h>

bool index_init(struct reader *reader, struct index *index, size_t capacity)
{
    index->count = 0;
    index->mentions = reader_alloc(reader, reader->scratch, capacity, sizeof(struct mention));
    return index->mentions != NULL;
}

void index_add(struct index *index, const char *name, const struct value *at, void *item)
{
    index->mentions[index->count] = (struct mention){name, at, item, index->count};
    index->count++;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const struct mention *)left)->name, ((const struct mention *)right)->name);
}

static int compare_mentions(const void *left, const void *right)
{
    const struct mention *a = left;
    const struct mention *b = right;
    int by_name = compare_names(a, b);
    return by_name ? by_name : (a->order > b->order) - (a->order < b->order);
}

const struct mention *index_sort(struct index *index)
{
    qsort(index->mentions, index->count, sizeof(struct mention), compare_mentions);
    for (size_t i = 1; i < index->count; i++) {
        if (compare_names(&index->mentions[i - 1], &index->mentions[i]) == 0)
            return &index->mentions[i];
    }
    return NULL;
}

const struct mention *index_require(struct reader *reader, const struct index *index,
                                    const char *name, const struct value *at, const char *noun)
{
    const struct mention wanted = {.name = name};
    const struct mention *found =
        bsearch(&wanted, index->mentions, index->count, sizeof(wanted), compare_names);
    if (found)
        return found;
    const char **names = reader_alloc(reader, reader->scratch, index->count, sizeof(char *));
    if (!names)
        return NULL;
    for (size_t i = 0; i < index->count; i++)
        names[i] = index->mentions[i].name;
    reader_fail_unknown(reader, at, noun, name, names, index->count);
    return NULL;
}
