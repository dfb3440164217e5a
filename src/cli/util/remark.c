/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/util/remark.h"

#include "cli/util/memory.h"

#include <string.h>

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

const char *note_level_name(enum note_level level)
{
    static const char *const names[] = {
        [LEVEL_CHANGE] = "change",
        [LEVEL_WARNING] = "warning",
        [LEVEL_ADVICE] = "advice",
        [LEVEL_ERROR] = "error",
    };
    return names[level];
}

int64_t remarks_count(const struct remarks *remarks, enum note_level level)
{
    int64_t count = 0;
    for (size_t i = 0; i < remarks->count; i++)
        count += remarks->items[i].level == level;
    return count;
}

static bool are_like_warnings(const struct remark *a, const struct remark *b)
{
    return a->level == LEVEL_WARNING && b->level == LEVEL_WARNING && a->line && b->line &&
           strcmp(a->text, b->text) == 0;
}

void remarks_gather_like(struct remarks *remarks, size_t first, size_t lines_max)
{
    struct remark *items = remarks->items;
    struct string lines = {0};
    size_t kept = first + 1;
    size_t like = 0;
    int last_line = items[first].line;
    for (size_t i = kept; i < remarks->count; i++) {
        if (!are_like_warnings(&items[first], &items[i])) {
            items[kept++] = items[i];
            continue;
        }
        if (items[i].line != last_line && like++ < lines_max)
            string_join(&lines, ", ", "%d", items[i].line);
        last_line = items[i].line;
    }
    remarks->count = kept;
    if (like > lines_max)
        string_add(&lines, " and %zu more", like - lines_max);
    const char *list = string_end(&lines);
    if (like)
        items[first].text = string_printf("%s The same goes for line%s %s.", items[first].text,
                                          like > 1 ? "s" : "", list);
}
