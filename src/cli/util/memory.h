/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Allocation for a short-lived command: running out of memory ends it with exit status 3. */
#ifndef RESPLAN_CLI_UTIL_MEMORY_H
#define RESPLAN_CLI_UTIL_MEMORY_H

#include <stdarg.h>
#include <stddef.h>

/* Returns the result of an allocation unless it is NULL. */
void *allocated(void *pointer) __attribute__((returns_nonnull));

/* Makes room for one more item after the `count` that `items` holds, which may move. */
void *array_grow(void *items, size_t count, size_t item_size);

/* The caller frees the result. */
char *string_vprintf(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));
char *string_printf(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A copy of what a user typed, made safe to print by text_add_safe(). The caller frees it. */
char *string_safe(const char *string);

#endif
