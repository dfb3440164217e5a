/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Memory that is allocated piece by piece and freed at once. */
#ifndef RESPLAN_CORE_ARENA_H
#define RESPLAN_CORE_ARENA_H

#include <stddef.h>

struct arena;

/* NULL when memory runs out, as for every function here. */
struct arena *arena_create(void);

/* Frees everything that came from the arena. Takes NULL. */
void arena_destroy(struct arena *arena);

/* count zeroed items, aligned for any type. A count of 0 is fine. */
void *arena_alloc(struct arena *arena, size_t count, size_t size);

#endif
