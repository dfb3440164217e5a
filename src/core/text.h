/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Builds a string in the caller's buffer. What does not fit is cut; the string always ends in NUL.
 */
#ifndef RESPLAN_CORE_TEXT_H
#define RESPLAN_CORE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct text {
    char *buffer;
    size_t capacity;
    size_t length;
    bool truncated;
};

/* capacity is at least 1. */
struct text text_on(char *buffer, size_t capacity);

void text_add(struct text *text, const char *string);
void text_add_bytes(struct text *text, const char *bytes, size_t length);
void text_add_number(struct text *text, int64_t number);

/* "1 CPU", "2 CPUs". */
void text_add_count(struct text *text, int64_t number, const char *noun);

/* As sbatch reads it back: "50G", or "5121M" where it is not whole G. */
void text_add_size(struct text *text, int64_t mib);

/* For whatever a user typed. Control characters, direction overrides and bytes that are not UTF-8
 * become \xNN, so the result is safe on a terminal and stays one line in a log. */
void text_add_safe(struct text *text, const char *bytes, size_t length);

void text_printf(struct text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void text_vprintf(struct text *text, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

#endif
