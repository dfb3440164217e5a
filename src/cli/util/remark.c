/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/util/remark.h"

#include "cli/util/memory.h"

#include <stdlib.h>
#include <string.h>

static char *copy(const char *string)
{
    return string ? allocated(strdup(string)) : NULL;
}

struct remark *remarks_add(struct remarks *remarks, enum note_level level, const char *code,
                           const char *text)
{
    remarks->items = array_grow(remarks->items, remarks->count, sizeof(*remarks->items));
    struct remark *remark = &remarks->items[remarks->count++];
    *remark = (struct remark){.level = level, .code = code, .text = copy(text)};
    return remark;
}

void remarks_printf(struct remarks *remarks, enum note_level level, const char *code,
                    const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = string_vprintf(format, arguments);
    va_end(arguments);
    remarks_add(remarks, level, code, text);
    free(text);
}

void remarks_add_note(struct remarks *remarks, const struct note *note)
{
    char buffer[NOTE_TEXT_MAX];
    struct text text = text_on(buffer, sizeof(buffer));
    note_describe(note, &text);
    remarks_add(remarks, note_level(note), note_code_name(note), buffer);
}

bool remarks_have(const struct remarks *remarks, enum note_level level)
{
    for (size_t i = 0; i < remarks->count; i++) {
        if (remarks->items[i].level == level)
            return true;
    }
    return false;
}

void remarks_clear(struct remarks *remarks)
{
    for (size_t i = 0; i < remarks->count; i++) {
        free(remarks->items[i].text);
        free(remarks->items[i].source);
        free(remarks->items[i].fix);
        free(remarks->items[i].suggestion);
    }
    free(remarks->items);
    *remarks = (struct remarks){0};
}
