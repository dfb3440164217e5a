/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Strings of any length, in the pool of memory.h. */
#ifndef RESPLAN_CLI_UTIL_FORMAT_H
#define RESPLAN_CLI_UTIL_FORMAT_H

#include <stdarg.h>
#include <stdio.h>

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

char *string_printf(const char *format, ...) PRINTF_LIKE(1);
char *string_vprintf(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));

/* A copy that ends in NUL. */
char *string_copy(const char *bytes, size_t length);

/* What a user typed, made safe to print by text_add_safe(). NULL for NULL. */
char *string_safe(const char *string);

/* A string that is being built. Start from all zeros, do not copy it, and always end it. */
struct string {
    FILE *stream;
    char *bytes;
    size_t length;
};

void string_add(struct string *string, const char *format, ...) PRINTF_LIKE(2);
void string_add_bytes(struct string *string, const char *bytes, size_t length);

/* Adds an item of a list: after the separator, unless the string is empty. */
void string_join(struct string *string, const char *separator, const char *format, ...)
    PRINTF_LIKE(3);

char *string_end(struct string *string);

/* Start from all zeros. */
struct string_list {
    char **items;
    size_t count;
};

void string_list_add(struct string_list *list, const char *format, ...) PRINTF_LIKE(2);

#endif
