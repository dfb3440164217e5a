/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/util/node_list.h"

#include "cli/util/format.h"
#include "cli/util/name_index.h"
#include "core/syntax/hostlist.h"

#include <string.h>

/* An entry such as n[1,3,5] is read once for each of its names. This bounds that work. */
#define ENTRY_BYTES_READ_MAX (INT64_C(4) * 1024 * 1024)

/* Takes an entry such as r[1,3]n[1-4], and the separator after it, from a well-formed list. */
static const char *take_entry(const char **list)
{
    const char *start = *list;
    const char *end = start + strcspn(start, "[, \t\n");
    while (*end == '[') {
        end = strchr(end, ']');
        end += strcspn(end, "[, \t\n");
    }
    *list = end + (*end != '\0');
    return string_copy(start, (size_t)(end - start));
}

const char *node_list_without_repeats(const char *list)
{
    int64_t names = list ? hostlist_count(list) : 0;
    if (names <= 1 || names > HOSTLIST_COMPARED_MAX)
        return list;
    struct name_index seen = {0};
    struct string once = {0};
    int64_t bytes = 0;
    for (const char *rest = list; *(rest += strspn(rest, ", \t\n"));) {
        const char *entry = take_entry(&rest);
        int64_t count = hostlist_count(entry);
        bytes += count * (int64_t)strlen(entry);
        for (int64_t i = 0; i < count && bytes <= ENTRY_BYTES_READ_MAX; i++) {
            char buffer[HOST_NAME_SIZE];
            struct text name = text_on(buffer, sizeof(buffer));
            bool is_new;
            hostlist_name(entry, i, &name);
            name_index_find(&seen, buffer, &is_new);
            if (is_new)
                string_join(&once, ",", "%s", buffer);
        }
    }
    const char *shorter = string_end(&once);
    return bytes <= ENTRY_BYTES_READ_MAX && (int64_t)seen.count < names ? shorter : list;
}
