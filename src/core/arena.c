/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/arena.h"

#include <stdint.h>
#include <stdlib.h>

/* One allocation a piece, so that ASan and valgrind see where each piece ends. */
struct piece {
    struct piece *previous;
    max_align_t bytes[];
};

struct arena {
    struct piece *last;
};

struct arena *arena_create(void)
{
    return calloc(1, sizeof(struct arena));
}

void arena_destroy(struct arena *arena)
{
    if (!arena)
        return;
    while (arena->last) {
        struct piece *piece = arena->last;
        arena->last = piece->previous;
        free(piece);
    }
    free(arena);
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total) || total > PTRDIFF_MAX - sizeof(struct piece))
        return NULL;
    struct piece *piece = calloc(1, sizeof(struct piece) + total);
    if (!piece)
        return NULL;
    piece->previous = arena->last;
    arena->last = piece;
    return piece->bytes;
}
