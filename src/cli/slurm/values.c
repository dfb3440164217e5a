/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/slurm/values.h"

#include "cli/util/format.h"
#include "cli/util/memory.h"
#include "core/request.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#define NO_CONSUME ":no_consume"
#define EPOCH_DIGITS 10 /* as SLURM_TIME_FORMAT=%s prints a time */

/* Moves *text past the digits. UNSET if there are none. */
static int64_t take_digits(const char **text)
{
    return isdigit((unsigned char)**text) ? strtoll(*text, (char **)text, 10) : UNSET;
}

static bool take(const char **text, char letter)
{
    bool found = **text == letter;
    *text += found;
    return found;
}

bool slurm_read_count(const char *text, int64_t *count)
{
    *count = take_digits(&text);
    if (is_set(*count) && *text) {
        int64_t hundredths = take(&text, '.') ? take_digits(&text) : 0;
        if (!take(&text, 'K') || hundredths < 0 || hundredths > 99)
            return false;
        *count = count_plus(count_times(*count, 1024), hundredths * 1024 / 100);
    }
    return is_set(*count) && *count <= SLURM_COUNT_MAX && !*text;
}

bool slurm_read_duration(const char *text, int64_t *seconds)
{
    int64_t days = 0;
    int64_t clock = take_digits(&text);
    if (is_set(clock) && take(&text, '-')) {
        days = clock;
        clock = take_digits(&text);
    }
    int colons = 0;
    for (; is_set(clock) && take(&text, ':'); colons++) {
        int64_t part = take_digits(&text);
        clock = is_set(part) ? count_plus(count_times(clock, 60), part) : UNSET;
    }
    int64_t thousandths = take(&text, '.') ? take_digits(&text) : 0;
    if (*text || !is_set(clock) || colons < 1 || colons > 2 || !is_set(thousandths))
        return false;
    *seconds = count_plus(count_times(days, 86400), count_plus(clock, thousandths >= 500));
    return *seconds < INT64_MAX;
}

bool slurm_read_moment(const char *text, int64_t *moment)
{
    if (!isdigit((unsigned char)*text))
        return strcmp(text, "Unknown") == 0 || strcmp(text, "None") == 0;
    if (strlen(text) == EPOCH_DIGITS)
        return slurm_read_count(text, moment);
    struct tm parts = {0};
    const char *day_end = strptime(text, "%Y-%m-%d", &parts);
    if (!day_end || (*day_end != 'T' && *day_end != ' '))
        return false;
    const char *rest = strptime(day_end + 1, "%H:%M:%S", &parts);
    /* strptime() passes over white space, which here is the sign of a piece of free text. */
    if (!rest || *rest || strpbrk(text, "\t\r\n") || strchr(day_end + 1, ' '))
        return false;
    *moment = timegm(&parts);
    return true;
}

int64_t slurm_limit_minutes(const char *text)
{
    int64_t seconds;
    if (text && strcmp(text, "UNLIMITED") == 0)
        return TIME_UNLIMITED;
    return text && slurm_read_duration(text, &seconds) ? divide_up(seconds, 60) : UNSET;
}

bool tres_split(const char **cursor, struct tres_text *entry)
{
    const char *start = *cursor;
    if (!start)
        return false;
    const char *end = strchrnul(start, ',');
    const char *equals = memchr(start, '=', (size_t)(end - start));
    const char *value = equals ? equals + 1 : start;
    entry->name = (struct item){start, equals ? (size_t)(equals - start) : 0};
    entry->value = (struct item){value, (size_t)(end - value)};
    *cursor = *end ? end + 1 : NULL;
    return true;
}

static double unit_of(const char *name, char suffix)
{
    static const char suffixes[] = "KMGTP";
    const char *found = suffix ? strchr(suffixes, toupper((unsigned char)suffix)) : NULL;
    if (!found)
        return 1;
    double unit = (double)(INT64_C(1) << (10 * (found - suffixes + 1)));
    return strcasecmp(name, "mem") == 0 ? unit / (1 << 20) : unit;
}

static struct tres tres_of(const struct tres_text *entry)
{
    const char *text = string_copy(entry->value.text, entry->value.length);
    char *rest;
    struct tres tres = {.name = string_copy(entry->name.text, entry->name.length),
                        .value = strtod(text, &rest)};
    if (rest == text)
        tres.value = -1;
    tres.unit = unit_of(tres.name, *rest);
    const char *used = strchr(rest, '(');
    tres.used = used ? count_max(strtoll(used + 1, NULL, 10), 0) : 0;
    return tres;
}

struct tres_list tres_list_read(const char *text)
{
    struct tres_list list = {0};
    for (struct tres_text entry; tres_split(&text, &entry);) {
        if (entry.name.length == 0 && entry.value.length == 0)
            continue;
        list.items = array_grow(list.items, list.count, sizeof(*list.items));
        list.items[list.count++] = tres_of(&entry);
    }
    return list;
}

const struct tres *tres_find(const struct tres_list *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++) {
        if (strcasecmp(list->items[i].name, name) == 0)
            return &list->items[i];
    }
    return NULL;
}

int64_t count_of_real(double value)
{
    return value >= (double)INT64_MAX ? INT64_MAX : value > 0 ? (int64_t)value : 0;
}

const char *gres_list_plain(const char *list, bool lasting)
{
    if (!list)
        return NULL;
    char *plain = allocate(strlen(list) + 1, 1);
    char *entry = plain;
    char *end = plain;
    for (const char *at = list;; at++) {
        if (strncmp(at, ":(", 2) == 0)
            at++;
        if (*at == '(') {
            at = strchrnul(at, ')');
            if (*at)
                continue;
        }
        *end = '\0';
        if (*at != ',' && *at) {
            *end++ = *at;
            continue;
        }
        char *mark = strstr(entry, NO_CONSUME);
        if (mark) {
            end -= strlen(NO_CONSUME);
            memmove(mark, mark + strlen(NO_CONSUME), (size_t)(end - mark));
        }
        if ((mark != NULL) != lasting)
            end = entry;
        else if (end > entry)
            *end++ = ',';
        entry = end;
        if (!*at)
            break;
    }
    *(end > plain ? end - 1 : end) = '\0';
    return plain;
}
