/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/syntax/hostlist.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

static const char separators[] = ", \t\n";

static int64_t read_number(const char **cursor)
{
    int64_t number = UNSET;
    for (; isdigit((unsigned char)**cursor); (*cursor)++)
        number = count_plus(count_times(value_or(number, 0), 10), **cursor - '0');
    return number;
}

struct range {
    int64_t first;
    int64_t last;
    size_t width; /* the digits of the first number, to which the others are padded */
};

/* From the "[" or "," before a range such as 08-11, or a single number, to its end. */
static struct range read_range(const char **cursor)
{
    const char *start = ++*cursor;
    int64_t first = read_number(cursor);
    struct range range = {first, first, (size_t)(*cursor - start)};
    if (**cursor == '-') {
        (*cursor)++;
        range.last = read_number(cursor);
    }
    return range;
}

/* From "[" to past "]". */
static int64_t read_ranges(const char **cursor)
{
    int64_t count = 0;
    do {
        struct range range = read_range(cursor);
        if (!is_set(range.first) || range.last < range.first)
            return UNSET;
        count = count_plus(count, count_plus(range.last - range.first, 1));
    } while (**cursor == ',');
    if (**cursor != ']')
        return UNSET;
    (*cursor)++;
    return count;
}

/* From the start of an entry such as r[1-2]n[1-4] to its end. */
static int64_t read_entry(const char **cursor)
{
    int64_t names = 1;
    while (**cursor && !strchr(separators, **cursor)) {
        if (**cursor == ']')
            return UNSET;
        if (**cursor != '[') {
            ++*cursor;
            continue;
        }
        int64_t count = read_ranges(cursor);
        if (!is_set(count))
            return UNSET;
        names = count_times(names, count);
    }
    return names;
}

int64_t hostlist_count(const char *list)
{
    int64_t total = 0;
    for (list += strspn(list, separators); *list; list += strspn(list, separators)) {
        int64_t names = read_entry(&list);
        if (!is_set(names))
            return UNSET;
        total = count_plus(total, names);
    }
    return total;
}

/* The number that is at `index` in the ranges after "[". */
static void add_number(struct text *name, const char *ranges, int64_t index)
{
    struct range range = read_range(&ranges);
    while (index > range.last - range.first) {
        index -= range.last - range.first + 1;
        range = read_range(&ranges);
    }
    text_printf(name, "%0*" PRId64, (int)count_min((int64_t)range.width, HOST_NAME_SIZE),
                range.first + index);
}

/* The name that is at `index` in a well-formed entry. */
static void add_entry_name(struct text *name, const char *entry, const char *end, int64_t index)
{
    while (entry < end) {
        if (*entry != '[') {
            text_add_bytes(name, entry++, 1);
            continue;
        }
        const char *ranges = entry;
        int64_t count = read_ranges(&entry);
        add_number(name, ranges, index - divide_down(index, count) * count);
        index = divide_down(index, count);
    }
}

void hostlist_name(const char *list, int64_t index, struct text *name)
{
    for (list += strspn(list, separators); *list; list += strspn(list, separators)) {
        const char *entry = list;
        int64_t names = read_entry(&list);
        if (index < names) {
            add_entry_name(name, entry, list, index);
            return;
        }
        index -= names;
    }
}

int64_t hostlist_count_different(const char *list)
{
    char names[HOSTLIST_SHORT_MAX][HOST_NAME_SIZE];
    int64_t different = 0;
    for (int64_t n = count_min(hostlist_count(list), HOSTLIST_SHORT_MAX); n-- > 0;) {
        struct text name = text_on(names[different], HOST_NAME_SIZE);
        hostlist_name(list, n, &name);
        int64_t same = 0;
        while (strcmp(names[same], name.buffer) != 0)
            same++;
        different += same == different;
    }
    return different;
}

/* From "[" to past "]" of a well-formed list. The name's digits are as wide as those of the range's
 * first number, unless they need more. */
static bool ranges_have(const char **cursor, const char **name)
{
    const char *digits = *name;
    int64_t number = read_number(name);
    size_t width = (size_t)(*name - digits);
    bool found = false;
    do {
        struct range range = read_range(cursor);
        bool padded_alike = width == range.width || (width > range.width && *digits != '0');
        found |= padded_alike && range.first <= number && number <= range.last;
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
