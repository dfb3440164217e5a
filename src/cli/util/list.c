/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/util/list.h"

#include <string.h>

bool list_next_item(const char **cursor, struct item *item)
{
    if (!*cursor)
        return false;
    while (**cursor == ',')
        ++*cursor;
    item->text = *cursor;
    *cursor = strchrnul(*cursor, ',');
    item->length = (size_t)(*cursor - item->text);
    return item->length > 0;
}

bool list_has_item(const char *list, struct item item)
{
    for (struct item other; list_next_item(&list, &other);) {
        if (other.length == item.length && memcmp(other.text, item.text, item.length) == 0)
            return true;
    }
    return false;
}

bool list_has(const char *list, const char *name)
{
    return list_has_item(list, (struct item){name, strlen(name)});
}

bool list_within(const char *part, const char *whole)
{
    for (struct item item; list_next_item(&part, &item);) {
        if (!list_has_item(whole, item))
            return false;
    }
    return true;
}
