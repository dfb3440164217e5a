/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/util/memory.h"

#include "cli/util/outcome.h"
#include "core/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *allocated(void *pointer)
{
    if (pointer)
        return pointer;
    fputs("resplan: out of memory\n", stderr);
    exit(outcome_exit_status(OUTCOME_ERROR));
}

void *array_grow(void *items, size_t count, size_t item_size)
{
    /* The capacity is the next power of two, so it need not be stored. */
    if (count & (count - 1))
        return items;
    return allocated(reallocarray(items, count ? 2 * count : 1, item_size));
}

char *string_vprintf(const char *format, va_list arguments)
{
    char *string;
    return allocated(vasprintf(&string, format, arguments) < 0 ? NULL : string);
}

char *string_printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *string = string_vprintf(format, arguments);
    va_end(arguments);
    return string;
}

char *string_safe(const char *string)
{
    size_t length = strlen(string);
    size_t capacity = length * strlen("\\xNN") + 1;
    struct text text = text_on(allocated(malloc(capacity)), capacity);
    text_add_safe(&text, string, length);
    return text.buffer;
}
