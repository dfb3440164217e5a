/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/util/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct kept {
    void *pointer;
    void (*destroy)(void *);
};

static struct kept *pool;
static size_t pool_count;
static size_t pool_capacity;

void *allocated(void *pointer)
{
    if (pointer)
        return pointer;
    fputs("resplan: out of memory\n", stderr);
    exit(EXIT_CANNOT_WORK);
}

void *keep(void *pointer, void (*destroy)(void *))
{
    if (pool_count == pool_capacity) {
        pool_capacity = 2 * pool_capacity + 1;
        pool = allocated(reallocarray(pool, pool_capacity, sizeof(*pool)));
    }
    pool[pool_count++] = (struct kept){allocated(pointer), destroy};
    return pointer;
}

void *allocate(size_t count, size_t item_size)
{
    return keep(calloc(count ? count : 1, item_size), free);
}

void *array_grow(void *items, size_t count, size_t item_size)
{
    /* The capacity is the next power of two, so it need not be stored. */
    if (count & (count - 1))
        return items;
    void *larger = allocate(2 * count, item_size);
    return count ? memcpy(larger, items, count * item_size) : larger;
}

size_t memory_mark(void)
{
    return pool_count;
}

void memory_release(size_t mark)
{
    for (; pool_count > mark; pool_count--)
        pool[pool_count - 1].destroy(pool[pool_count - 1].pointer);
}
