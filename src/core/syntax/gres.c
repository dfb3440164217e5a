/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/syntax/gres.h"

#include <ctype.h>
#include <string.h>

/* UNSET unless the bytes are digits and at most one suffix. */
static int64_t read_count(const char *start, const char *end)
{
    static const char suffixes[] = "KMGTP";
    int64_t count = 0;
    const char *at = start;
    for (; at < end && isdigit((unsigned char)*at); at++)
        count = count_plus(count_times(count, 10), *at - '0');
    if (at == start)
        return UNSET;
    if (at == end)
        return count;
    const char *suffix = strchr(suffixes, toupper((unsigned char)*at));
    if (!suffix || at + 1 != end)
        return UNSET;
    for (const char *each = suffixes; each <= suffix; each++)
        count = count_times(count, 1024);
    return count;
}

static void read_entry(const char *start, const char *end, struct gres *entry)
{
    const char *last = memrchr(start, '=', (size_t)(end - start));
    if (!last)
        last = memrchr(start, ':', (size_t)(end - start));
    *entry = (struct gres){.name = start, .count = 1};
    if (last) {
        int64_t count = read_count(last + 1, end);
        if (is_set(count) || *last == '=' || last + 1 == end) {
            entry->count = count;
            end = last;
        }
    }
    const char *colon = memchr(start, ':', (size_t)(end - start));
    entry->name_length = (size_t)((colon ? colon : end) - start);
    if (colon) {
        entry->model = colon + 1;
        entry->model_length = (size_t)(end - entry->model);
    }
    if (entry->name_length == 0 || (colon && memchr(entry->model, ':', entry->model_length)))
        entry->count = UNSET;
}

bool gres_next(const char **cursor, struct gres *entry)
{
    const char *start = *cursor;
    if (!start)
        return false;
    start += strspn(start, ",");
    if (*start == '\0')
        return false;
    *cursor = strchrnul(start, ',');
    if (strncmp(start, "gres", 4) == 0 && (start[4] == ':' || start[4] == '/'))
        start += 5;
    read_entry(start, *cursor, entry);
    return true;
}

bool gres_is(const struct gres *entry, const char *name)
{
    return strncmp(entry->name, name, entry->name_length) == 0 && name[entry->name_length] == '\0';
}

static bool same_model(const struct gres *a, const struct gres *b)
{
    return a->model_length == b->model_length &&
           (a->model_length == 0 || memcmp(a->model, b->model, a->model_length) == 0);
}

int64_t gres_count(const char *list, const char *name)
{
    /* Models past these are added up as they come, which keeps the time linear. */
    struct gres models[16];
    size_t model_count = 0;
    int64_t total = 0;
    struct gres entry;
    while (gres_next(&list, &entry)) {
        if (!is_set(entry.count) || entry.count == 0 || !gres_is(&entry, name))
            continue;
        size_t i = 0;
        while (i < model_count && !same_model(&models[i], &entry))
            i++;
        if (i == ARRAY_LENGTH(models))
            total = count_plus(total, entry.count);
        else
            models[i == model_count ? model_count++ : i] = entry;
    }
    for (size_t i = 0; i < model_count; i++)
        total = count_plus(total, models[i].count);
    return total;
}
