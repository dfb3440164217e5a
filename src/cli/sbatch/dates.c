/* SPDX-License-Identifier: GPL-2.0-or-later */
/* --begin and --deadline. Only the form matters here, since no plan depends on the moment. */
#include "cli/sbatch/values.h"
#include "core/count.h"

#include <ctype.h>
#include <string.h>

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

static bool read_date(const char *text, struct value *value)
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

const struct value_kind VALUE_DATE = {
    .read = read_date, .expects = "a moment such as 16:00, now+2hours or 2030-01-20T12:30"};
