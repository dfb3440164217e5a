/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct text text_on(char *buffer, size_t capacity)
{
    buffer[0] = '\0';
    return (struct text){.buffer = buffer, .capacity = capacity};
}

static bool is_continuation(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

void text_add_bytes(struct text *text, const char *bytes, size_t length)
{
    if (text->truncated)
        return;
    size_t room = text->capacity - 1 - text->length;
    if (length > room) {
        text->truncated = true;
        length = room;
        while (length > 0 && is_continuation(bytes[length]))
            length--;
    }
    memcpy(text->buffer + text->length, bytes, length);
    text->length += length;
    text->buffer[text->length] = '\0';
}

void text_add(struct text *text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}

void text_add_number(struct text *text, int64_t number)
{
    text_printf(text, "%" PRId64, number);
}

void text_add_count(struct text *text, int64_t number, const char *noun)
{
    text_printf(text, "%" PRId64 " %s%s", number, noun, number == 1 ? "" : "s");
}

void text_add_size(struct text *text, int64_t mib)
{
    if (mib % 1024 != 0)
        text_printf(text, "%" PRId64 "M", mib);
    else
        text_printf(text, "%" PRId64 "%s", mib / 1024, mib ? "G" : "");
}

static bool is_printable(uint32_t point)
{
    bool control = point < 0x20 || (point >= 0x7F && point <= 0x9F);
    bool invisible = (point >= 0x200B && point <= 0x200F) || (point >= 0x2028 && point <= 0x202E) ||
                     (point >= 0x2066 && point <= 0x2069) || point == 0xFEFF;
    bool surrogate = point >= 0xD800 && point <= 0xDFFF;
    return !control && !invisible && !surrogate && point <= 0x10FFFF;
}

/* The length of the printable UTF-8 character at bytes, or 0. */
static size_t printable_length(const char *bytes, size_t available)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    uint32_t point = (unsigned char)bytes[0];
    if (point < 0x80)
        return is_printable(point) ? 1 : 0;
    if (point < 0xC0 || point >= 0xF8)
        return 0;
    size_t length = 2 + (size_t)(point >= 0xE0) + (size_t)(point >= 0xF0);
    if (length > available)
        return 0;
    point &= 0x7FU >> length;
    for (size_t i = 1; i < length; i++) {
        if (!is_continuation(bytes[i]))
            return 0;
        point = point << 6 | ((unsigned char)bytes[i] & 0x3FU);
    }
    return point >= least[length] && is_printable(point) ? length : 0;
}

void text_add_safe(struct text *text, const char *bytes, size_t length)
{
    for (size_t at = 0; at < length && !text->truncated;) {
        size_t step = printable_length(bytes + at, length - at);
        if (step)
            text_add_bytes(text, bytes + at, step);
        else
            text_printf(text, "\\x%02x", (unsigned char)bytes[at]);
        at += step ? step : 1;
    }
}

void text_vprintf(struct text *text, const char *format, va_list arguments)
{
    if (text->truncated)
        return;
    char *start = text->buffer + text->length;
    size_t room = text->capacity - text->length;
    int wanted = vsnprintf(start, room, format, arguments);
    size_t written = wanted < 0 ? 0 : (size_t)wanted;
    if (written >= room) {
        text->truncated = true;
        written = room - 1;
        /* Leave no half of a UTF-8 character. */
        while (written > 0 && (unsigned char)start[written - 1] >= 0x80)
            written--;
    }
    text->length += written;
    start[written] = '\0';
}

void text_printf(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}
