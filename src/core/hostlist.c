/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/hostlist.h"

#include <ctype.h>
#include <string.h>

static int64_t read_number(const char **cursor)
{
    int64_t number = UNSET;
    for (; isdigit((unsigned char)**cursor); (*cursor)++)
        number = count_plus(count_times(value_or(number, 0), 10), **cursor - '0');
    return number;
}

/* From "[" to past "]". */
static int64_t read_ranges(const char **cursor)
{
    int64_t count = 0;
    do {
        (*cursor)++;
        int64_t first = read_number(cursor);
        int64_t last = first;
        if (**cursor == '-') {
            (*cursor)++;
            last = read_number(cursor);
        }
        if (!is_set(first) || last < first)
            return UNSET;
        count = count_plus(count, count_plus(last - first, 1));
    } while (**cursor == ',');
    if (**cursor != ']')
        return UNSET;
    (*cursor)++;
    return count;
}

int64_t hostlist_count(const char *list)
{
    static const char separators[] = ", \t\n";
    int64_t total = 0;
    for (list += strspn(list, separators); *list; list += strspn(list, separators)) {
        int64_t names = 1;
        while (*list && !strchr(separators, *list)) {
            if (*list == ']')
                return UNSET;
            if (*list != '[') {
                list++;
                continue;
            }
            int64_t count = read_ranges(&list);
            if (!is_set(count))
                return UNSET;
            names = count_times(names, count);
        }
        total = count_plus(total, names);
    }
    return total;
}
