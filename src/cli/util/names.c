/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/util/names.h"

#include "cli/util/list.h"
#include "cli/util/phrase.h"

#include <string.h>

bool name_list_has(const struct name_list *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->names[i], name) == 0)
            return true;
    }
    return false;
}

void name_set_add(struct name_set *set, const char *name)
{
    bool is_new;
    name_index_find(&set->index, name, &is_new);
    if (is_new)
        string_list_add(&set->list, "%s", name);
}

bool name_set_has(const struct name_set *set, const char *name)
{
    return json_object_get(set->index.numbers, name) != NULL;
}

void name_set_add_list(struct name_set *set, const char *list)
{
    for (struct item item; list_next_item(&list, &item);)
        name_set_add(set, string_copy(item.text, item.length));
}

char *string_list_join(const struct string_list *list, const char *separator)
{
    struct string text = {0};
    for (size_t i = 0; i < list->count; i++)
        string_join(&text, separator, "%s", list->items[i]);
    return string_end(&text);
}

const char *string_list_phrase(const struct string_list *list, const char *noun)
{
    struct short_list names = {0};
    for (size_t i = 0; i < list->count; i++)
        short_list_add(&names, list->items[i]);
    return short_list_phrase(&names, noun);
}
