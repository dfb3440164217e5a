/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/util/json.h"

#include "cli/util/memory.h"
#include "core/count.h"

#include <stdlib.h>

static void *allocate_for_json(size_t size)
{
    return allocated(malloc(size));
}

void json_start(void)
{
    json_set_alloc_funcs(allocate_for_json, free);
}

static void destroy_json(void *value)
{
    json_decref(value);
}

json_t *keep_json(json_t *value)
{
    return keep(value, destroy_json);
}

json_t *count_json(int64_t count)
{
    return is_set(count) ? json_integer(count) : json_null();
}

json_t *string_json(const char *string)
{
    json_t *value = string ? json_string(string) : json_null();
    return value ? value : json_string(string_safe(string));
}

json_t *string_list_json(const struct string_list *list)
{
    json_t *array = json_array();
    for (size_t i = 0; i < list->count; i++)
        append(array, string_json(list->items[i]));
    return array;
}

json_t *hours_json(int64_t minutes)
{
    if (!is_set(minutes))
        return json_null();
    if (minutes % 60 == 0)
        return count_json(minutes / 60);
    int64_t whole = minutes / 60;
    int64_t hundredths = (minutes % 60 * 100 + 30) / 60;
    return json_real((double)whole + (double)hundredths / 100);
}

void put(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
}

void append(json_t *array, json_t *value)
{
    json_array_append_new(array, value);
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
