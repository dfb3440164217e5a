/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/util/json.h"

#include "cli/util/memory.h"
#include "core/count.h"

#include <stdlib.h>

json_t *count_json(int64_t count)
{
    return allocated(is_set(count) ? json_integer(count) : json_null());
}

json_t *string_json(const char *string)
{
    json_t *value = string ? json_string(string) : json_null();
    if (value)
        return value;
    char *safe = string_safe(string);
    value = json_string(safe);
    free(safe);
    return allocated(value);
}

json_t *hours_json(int64_t minutes)
{
    if (!is_set(minutes))
        return json_null();
    if (minutes % 60 == 0)
        return count_json(minutes / 60);
    int64_t whole = minutes / 60;
    int64_t hundredths = (minutes % 60 * 100 + 30) / 60;
    return allocated(json_real((double)whole + (double)hundredths / 100));
}

json_t *note_json(enum note_level level, const char *code, const char *text)
{
    return allocated(json_pack("{s:s, s:s, s:o}", "level", note_level_name(level), "code", code,
                               "text", string_json(text)));
}

void put(json_t *object, const char *key, json_t *value)
{
    allocated(json_object_set_new(object, key, value) == 0 ? object : NULL);
}

void append(json_t *array, json_t *value)
{
    allocated(json_array_append_new(array, value) == 0 ? array : NULL);
}

/* DEL is the one control character that JSON_ENSURE_ASCII lets through to a terminal. */
static int write_without_delete(const char *bytes, size_t length, void *unused)
{
    (void)unused;
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] == '\x7f')
            fputs("\\u007F", stdout);
        else
            putchar_unlocked(bytes[i]);
    }
    return 0;
}

void print_json(json_t *value)
{
    json_dump_callback(value, write_without_delete, NULL,
                       JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(14));
    putchar('\n');
    json_decref(value);
}
