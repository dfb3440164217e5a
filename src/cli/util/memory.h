/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A command is short-lived, so one pool owns what it allocates, and main() empties that. Unless a
 * header says otherwise, whatever a function of the CLI returns is in the pool. */
#ifndef RESPLAN_CLI_UTIL_MEMORY_H
#define RESPLAN_CLI_UTIL_MEMORY_H

#include <stddef.h>

/* The exit status when resplan could not work, as when memory runs out. */
#define EXIT_CANNOT_WORK 3

/* Returns the result of an allocation unless it is NULL. The caller still owns it. */
void *allocated(void *pointer) __attribute__((returns_nonnull));

/* The same, but the pool owns it, and will hand it to `destroy`. */
void *keep(void *pointer, void (*destroy)(void *)) __attribute__((returns_nonnull));

/* `count` zeroed items in the pool. A count of 0 is fine. */
void *allocate(size_t count, size_t item_size) __attribute__((returns_nonnull));

/* Makes room for one more item after the `count` that `items` holds, which may move. */
void *array_grow(void *items, size_t count, size_t item_size) __attribute__((returns_nonnull));

/* For a loop over input of any length: frees all that the pool has gained since the mark. */
size_t memory_mark(void);
void memory_release(size_t mark);

#endif
