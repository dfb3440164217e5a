/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/util/short_list.h"

#include "core/text.h"

#include <inttypes.h>

void short_list_add(struct short_list *list, const char *name)
{
    if (list->count < SHORT_LIST_MAX)
        list->names[list->count] = name;
    list->count++;
}

struct short_list_phrase short_list_phrase(const struct short_list *list, const char *noun)
{
    struct short_list_phrase phrase;
    struct text text = text_on(phrase.text, sizeof(phrase.text));
    text_printf(&text, "%s%s", noun, list->count == 1 ? "" : "s");
    for (int64_t i = 0; i < list->count && i < SHORT_LIST_MAX; i++) {
        const char *joint = i == list->count - 1 ? " and " : ", ";
        text_printf(&text, "%s%.64s", i == 0 ? " " : joint, list->names[i]);
    }
    if (list->count > SHORT_LIST_MAX)
        text_printf(&text, " and %" PRId64 " more", list->count - SHORT_LIST_MAX);
    return phrase;
}
