/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/util/remark.h"

#include "cli/util/memory.h"

struct remark *remarks_push(struct remarks *remarks, struct remark remark)
{
    remarks->items = array_grow(remarks->items, remarks->count, sizeof(*remarks->items));
    remarks->items[remarks->count] = remark;
    return &remarks->items[remarks->count++];
}

struct remark *remarks_add(struct remarks *remarks, enum note_level level, const char *code,
                           const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = string_safe(string_vprintf(format, arguments));
    va_end(arguments);
    return remarks_push(remarks, (struct remark){.level = level, .code = code, .text = text});
}

struct remark *remarks_add_note(struct remarks *remarks, const struct note *note)
{
    char buffer[NOTE_TEXT_MAX];
    struct text text = text_on(buffer, sizeof(buffer));
    note_describe(note, &text);
    return remarks_add(remarks, note_level(note), note_code_name(note), "%s", buffer);
}

void remarks_remedy(struct remarks *remarks, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    remarks->items[remarks->count - 1].remedy = string_safe(string_vprintf(format, arguments));
    va_end(arguments);
}

int64_t remarks_count(const struct remarks *remarks, enum note_level level)
{
    int64_t count = 0;
    for (size_t i = 0; i < remarks->count; i++)
        count += remarks->items[i].level == level;
    return count;
}
