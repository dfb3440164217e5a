/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/hostlist.h"

#include <ctype.h>
#include <string.h>

static const char separators[] = ", \t\n";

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

/* From "[" to past "]" of a well-formed list. The name's digits are as wide as those of the range's
 * first number, unless they need more. */
static bool ranges_have(const char **cursor, const char **name)
{
    const char *digits = *name;
    int64_t number = read_number(name);
    bool found = false;
    do {
        const char *start = ++*cursor;
        int64_t first = read_number(cursor);
        bool padded_alike = *name - digits == *cursor - start ||
                            (*name - digits > *cursor - start && *digits != '0');
        int64_t last = first;
        if (**cursor == '-') {
            (*cursor)++;
            last = read_number(cursor);
        }
        found |= padded_alike && first <= number && number <= last;
    } while (**cursor == ',');
    (*cursor)++;
    return found;
}

bool hostlist_has(const char *list, const char *name)
{
    if (!is_set(hostlist_count(list)))
        return false;
    for (list += strspn(list, separators); *list; list += strspn(list, separators)) {
        const char *rest = name;
        bool same = true;
        while (*list && !strchr(separators, *list)) {
            if (*list == '[')
                same &= ranges_have(&list, &rest);
            else if (*list++ == *rest)
                rest++;
            else
                same = false;
        }
        if (same && !*rest)
            return true;
    }
    return false;
}
