/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/util/format.h"

#include "cli/util/memory.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>

char *string_vprintf(const char *format, va_list arguments)
{
    char *string;
    return keep(vasprintf(&string, format, arguments) < 0 ? NULL : string, free);
}

char *string_printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *string = string_vprintf(format, arguments);
    va_end(arguments);
    return string;
}

char *string_copy(const char *bytes, size_t length)
{
    return memcpy(allocate(length + 1, 1), bytes, length);
}

char *string_safe(const char *string)
{
    if (!string)
        return NULL;
    size_t length = strlen(string);
    size_t capacity = length * strlen("\\xNN") + 1;
    struct text text = text_on(allocate(capacity, 1), capacity);
    text_add_safe(&text, string, length);
    return text.buffer;
}

static FILE *stream_of(struct string *string)
{
    if (!string->stream)
        string->stream = allocated(open_memstream(&string->bytes, &string->length));
    return string->stream;
}

/* Brings the length up to date. Such a stream fails only for lack of memory. */
static void flush(struct string *string)
{
    allocated(fflush(string->stream) == 0 && !ferror(string->stream) ? string : NULL);
}

void string_add(struct string *string, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stream_of(string), format, arguments);
    va_end(arguments);
    flush(string);
}

void string_add_bytes(struct string *string, const char *bytes, size_t length)
{
    fwrite(bytes, 1, length, stream_of(string));
    flush(string);
}

void string_join(struct string *string, const char *separator, const char *format, ...)
{
    string_add(string, "%s", string->length ? separator : "");
    va_list arguments;
    va_start(arguments, format);
    vfprintf(string->stream, format, arguments);
    va_end(arguments);
    flush(string);
}

char *string_end(struct string *string)
{
    fclose(stream_of(string));
    return keep(string->bytes, free);
}

void string_list_add(struct string_list *list, const char *format, ...)
{
    list->items = array_grow(list->items, list->count, sizeof(*list->items));
    va_list arguments;
    va_start(arguments, format);
    list->items[list->count++] = string_vprintf(format, arguments);
    va_end(arguments);
}
