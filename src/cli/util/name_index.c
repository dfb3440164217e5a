/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/util/name_index.h"

#include "cli/util/json.h"

size_t name_index_find(struct name_index *index, const char *name, bool *is_new)
{
    if (!index->numbers)
        index->numbers = keep_json(json_object());
    json_t *number = json_object_get(index->numbers, name);
    *is_new = !number;
    if (number)
        return (size_t)json_integer_value(number);
    json_object_set_new_nocheck(index->numbers, name, json_integer((json_int_t)index->count));
    return index->count++;
}
