/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The values that are counts, sizes, durations and dates. Each is accepted exactly as sbatch
 * accepts it, oddities included. */
#include "cli/sbatch/options.h"
#include "core/request.h"
#include "core/syntax/size.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define NODE_LIST_LIMIT 16384 /* of a count in -N's list form */

int64_t take_number(const char **text)
{
    char *end;
    int64_t number = strtoll(*text, &end, 10);
    *text = end;
    return number;
}

bool take_prefix(const char **text, const char *prefix)
{
    size_t length = strlen(prefix);
    if (strncasecmp(*text, prefix, length) != 0)
        return false;
    *text += length;
    return true;
}

bool is_blank(const char *text)
{
    return text[strspn(text, " \t\n\v\f\r")] == '\0';
}

static bool read_count(const char *text, struct option_value *value)
{
    value->part[0] = take_number(&text);
    return !*text && value->part[0] >= 0 && value->part[0] < INT_MAX;
}

static bool read_positive(const char *text, struct option_value *value)
{
    return read_count(text, value) && value->part[0] > 0;
}

static bool read_bit(const char *text, struct option_value *value)
{
    return read_count(text, value) && value->part[0] <= 1;
}

static bool read_size(const char *text, struct option_value *value)
{
    return size_parse_sbatch(text, &value->part[0]) == SIZE_OK;
}

/* Returns how many numbers stand in "1:2:3", or 0 if that is not the form. */
static size_t read_clock(const char *text, int64_t fields[3])
{
    for (size_t count = 1; count <= 3 && isdigit((unsigned char)*text); count++) {
        fields[count - 1] = take_number(&text);
        if (!*text)
            return count;
        if (!take_prefix(&text, ":"))
            break;
    }
    return 0;
}

static bool read_duration(const char *text, struct option_value *value)
{
    static const int64_t field_seconds[] = {3600, 60, 1, 0};
    value->part[0] = TIME_UNLIMITED;
    if (!strcmp(text, "-1") || !strcasecmp(text, "infinite") || !strcasecmp(text, "unlimited"))
        return true;
    if (!isdigit((unsigned char)*text))
        return false;

    const char *rest = text;
    int64_t days = take_number(&rest);
    bool has_days = take_prefix(&rest, "-");
    int64_t fields[3] = {0};
    size_t count = read_clock(has_days ? rest : text, fields);
    if (count == 0 && !(has_days && !*rest))
        return false;
    size_t first = has_days || count == 3 ? 0 : 1;
    int64_t seconds = has_days ? count_times(days, 86400) : 0;
    for (size_t i = 0; i < count; i++)
        seconds = count_plus(seconds, count_times(fields[i], field_seconds[first + i]));
    if (seconds > 0)
        value->part[0] = divide_up(seconds, 60);
    return seconds <= INT_MAX - 60;
}

/* A count that may end in k or m. UNSET without digits, or if it is negative or too large. */
static int64_t take_scaled(const char **text)
{
    const char *start = *text;
    int64_t number = take_number(text);
    if (*text == start || number < 0)
        return UNSET;
    if (take_prefix(text, "k"))
        number = count_times(number, 1024);
    else if (take_prefix(text, "m"))
        number = count_times(number, INT64_C(1024) * 1024);
    return number > INT_MAX ? UNSET : number;
}

/* "1,2,4" and "2-8:2", which 23.02 added. The job is planned for the range that they span. */
static bool read_node_choices(const char *text, struct option_value *value)
{
    value->part[0] = INT64_MAX;
    value->part[1] = 0;
    do {
        if (!isdigit((unsigned char)*text))
            return false;
        int64_t first = take_number(&text);
        int64_t last = take_prefix(&text, "-") ? take_number(&text) : first;
        int64_t step = take_prefix(&text, ":") ? take_number(&text) : 1;
        if (last < first || last >= NODE_LIST_LIMIT || step < 1)
            return false;
        value->part[0] = count_min(value->part[0], first);
        value->part[1] = count_max(value->part[1], last - (last - first) % step);
    } while (take_prefix(&text, ","));
    return !*text;
}

static bool read_nodes(const char *text, struct option_value *value)
{
    if (strpbrk(text, ",:"))
        return read_node_choices(text, value);
    int64_t fewest = *text == '-' ? 1 : take_scaled(&text);
    int64_t most = take_prefix(&text, "-") ? take_scaled(&text) : fewest;
    *value = (struct option_value){{fewest, most == 0 ? UNSET : most}};
    return is_blank(text) && is_set(fewest) && is_set(most) && (most == 0 || most >= fewest);
}

static bool read_layout(const char *text, struct option_value *value)
{
    for (size_t i = 0; i < ARRAY_LENGTH(value->part); i++) {
        const char *end = text + strcspn(text, ":");
        value->part[i] = UNSET;
        if (text != end && *text != '*') {
            value->part[i] = take_scaled(&text);
            if (!is_set(value->part[i]) || (take_prefix(&text, "-") && take_scaled(&text) < 1))
                return false;
            if (text != end && *text != '-')
                return false;
        }
        text = *end ? end + 1 : end;
    }
    return true;
}

/* In this and the next, sbatch takes what is not a number for 0. */
static bool read_nice(const char *text, struct option_value *value)
{
    value->part[0] = take_number(&text);
    return value->part[0] >= -(INT_MAX - 2) && value->part[0] <= INT_MAX - 2;
}

static bool read_priority(const char *text, struct option_value *value)
{
    value->part[0] = take_number(&text);
    return value->part[0] >= 0 && value->part[0] < UINT32_MAX - 1;
}

static bool read_switches(const char *text, struct option_value *value)
{
    value->part[0] = take_number(&text);
    return (!*text || *text == '@') && value->part[0] > 0 && value->part[0] < INT_MAX;
}

static bool read_user_env(const char *text, struct option_value *value)
{
    value->part[0] = take_number(&text);
    return !*text || strchr("sSlL", *text);
}

/* UNSET unless there are at least `fewest` digits. */
static int64_t take_digits(const char **text, int fewest, int most)
{
    int64_t number = 0;
    int count = 0;
    for (; count < most && isdigit((unsigned char)**text); count++)
        number = number * 10 + (*(*text)++ - '0');
    return count >= fewest ? number : UNSET;
}

static bool take_between(const char **text, int fewest_digits, int64_t low, int64_t high)
{
    int64_t number = take_digits(text, fewest_digits, 2);
    return number >= low && number <= high;
}

static void skip_blanks(const char **text)
{
    *text += strspn(*text, " \t");
}

/* What follows "now": nothing, or "+90minutes". */
static bool take_offset(const char **text)
{
    static const char *const units[] = {"second", "minute", "hour", "day", "week"};
    skip_blanks(text);
    if (!take_prefix(text, "+") && !take_prefix(text, "-"))
        return !**text;
    skip_blanks(text);
    if (!isdigit((unsigned char)**text))
        return false;
    *text += strspn(*text, "0123456789 \t");
    for (size_t i = 0; i < ARRAY_LENGTH(units); i++)
        if (take_prefix(text, units[i])) {
            take_prefix(text, "s");
            return true;
        }
    return !**text;
}

static bool take_time_of_day(const char **text)
{
    int64_t hour = take_digits(text, 1, 2);
    if (hour > 23 || !take_prefix(text, ":") || !take_between(text, 2, 0, 59))
        return false;
    if (take_prefix(text, ":") && !take_between(text, 2, 0, 59))
        return false;
    skip_blanks(text);
    return !(take_prefix(text, "am") || take_prefix(text, "pm")) || hour <= 12;
}

static void skip_date_separator(const char **text)
{
    if (**text == '.' || **text == '/')
        (*text)++;
}

/* YYYY-MM-DD, or MMDD[YY] with dots or slashes if wanted. */
static bool take_day(const char **text)
{
    if (strnlen(*text, 8) == 8 && (*text)[4] == '-' && (*text)[7] == '-')
        return is_set(take_digits(text, 4, 4)) && take_prefix(text, "-") &&
               take_between(text, 2, 1, 12) && take_prefix(text, "-") &&
               take_between(text, 1, 1, 31);
    if (!take_between(text, 1, 1, 12))
        return false;
    skip_date_separator(text);
    if (!take_between(text, 1, 1, 31))
        return false;
    skip_date_separator(text);
    return !isdigit((unsigned char)**text) || take_between(text, 2, 0, 99);
}

static bool take_part(const char **text)
{
    static const char *const names[] = {"today", "tomorrow",  "midnight", "noon",
                                        "fika",  "elevenses", "teatime"};
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
        if (take_prefix(text, names[i]))
            return true;
    if (take_prefix(text, "now"))
        return take_offset(text);
    if (!isdigit((unsigned char)**text))
        return false;
    return memchr(*text, ':', strnlen(*text, 3)) ? take_time_of_day(text) : take_day(text);
}

/* For --begin and --deadline only the form matters, since no plan depends on the moment. */
static bool read_date(const char *text, struct option_value *value)
{
    if (take_prefix(&text, "uts")) {
        value->part[0] = take_number(&text);
        return !*text && value->part[0] >= 1000000 && value->part[0] < INT64_MAX;
    }
    bool any = false;
    for (; *(text += strspn(text, " \t-T")); any = true)
        if (!take_part(&text))
            return false;
    return any;
}

const struct value_kind VALUE_POSITIVE = {.read = read_positive,
                                          .expects = "a whole number from 1 to 2147483646"};
const struct value_kind VALUE_COUNT = {.read = read_count,
                                       .expects = "a whole number from 0 to 2147483646"};
const struct value_kind VALUE_BIT = {.read = read_bit, .expects = "0 or 1"};
const struct value_kind VALUE_SIZE = {
    .read = read_size, .expects = "a whole number followed by K, M, G or T, such as 4G"};
const struct value_kind VALUE_DURATION = {
    .read = read_duration, .expects = "minutes, HOURS:MM:SS or DAYS-HOURS:MM:SS, up to 68 years"};
const struct value_kind VALUE_NODES = {
    .read = read_nodes, .expects = "a number of nodes or a rising range, such as 2 or 2-4"};
const struct value_kind VALUE_LAYOUT = {.read = read_layout,
                                        .expects = "SOCKETS[:CORES[:THREADS]], such as 2:8"};
const struct value_kind VALUE_NICE = {.read = read_nice,
                                      .expects = "a number from -2147483645 to 2147483645"};
const struct value_kind VALUE_PRIORITY = {.read = read_priority,
                                          .expects = "TOP or a number from 0 to 4294967293"};
const struct value_kind VALUE_SWITCHES = {.read = read_switches,
                                          .expects = "COUNT[@TIME], such as 1@60"};
const struct value_kind VALUE_USER_ENV = {.read = read_user_env,
                                          .expects = "seconds, then S or L if wanted"};
const struct value_kind VALUE_DATE = {
    .read = read_date, .expects = "a moment such as 16:00, now+2hours or 2030-01-20T12:30"};
