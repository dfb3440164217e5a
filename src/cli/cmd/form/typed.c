/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/form/typed.h"

#include "cli/util/format.h"
#include "cli/util/memory.h"
#include "cli/util/phrase.h"
#include "core/count.h"
#include "core/syntax/size.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"
#define MILLION 1000000

enum unit {
    DAYS,
    HOURS,
    MINUTES,
    SECONDS,
    UNIT_COUNT
};

static const struct {
    int64_t seconds;
    const char *names[3]; /* all but the letter also take a plural */
} units[UNIT_COUNT] = {
    [DAYS] = {86400, {"day", "day", "d"}},
    [HOURS] = {3600, {"hour", "hr", "h"}},
    [MINUTES] = {60, {"minute", "min", "m"}},
    [SECONDS] = {1, {"second", "sec", "s"}},
};

/* Takes a decimal number from *text, rounded up to a millionth. UNSET if none is there. */
static int64_t take_millionths(const char **text)
{
    size_t whole_digits = strspn(*text, DIGITS);
    const char *fraction = *text + whole_digits + ((*text)[whole_digits] == '.');
    const char *end = fraction + strspn(fraction, DIGITS);
    if (whole_digits == 0 && end == fraction)
        return UNSET;
    int64_t total = count_times(strtoll(*text, NULL, 10), MILLION);
    for (int64_t place = MILLION / 10; place > 0 && fraction < end; place /= 10)
        total = count_plus(total, (*fraction++ - '0') * place);
    *text = end;
    return count_plus(total, fraction + strspn(fraction, "0") < end);
}

static int64_t millionths(const char *text)
{
    int64_t parts = take_millionths(&text);
    return *text ? UNSET : parts;
}

int64_t typed_count(const char *text)
{
    int64_t parts = millionths(text);
    if (parts == INT64_MAX)
        return parts;
    return is_set(parts) && parts % MILLION == 0 ? parts / MILLION : UNSET;
}

int64_t typed_mib(const char *text)
{
    const char *with_unit = is_set(millionths(text)) ? string_printf("%sG", text) : text;
    int64_t mib;
    enum size_status status = size_parse(with_unit, &mib);
    if (status == SIZE_TOO_LARGE)
        return INT64_MAX;
    return status == SIZE_OK || status == SIZE_INEXACT ? mib : UNSET;
}

/* Takes a unit's name from *text, with the spaces around it. UNIT_COUNT if none is there. */
static enum unit take_unit(const char **text)
{
    const char *word = *text + strspn(*text, " ");
    size_t length = 0;
    while (isalpha((unsigned char)word[length]))
        length++;
    *text = word + length + strspn(word + length, " ");
    if (length > 2 && tolower((unsigned char)word[length - 1]) == 's')
        length--;
    for (enum unit unit = DAYS; unit < UNIT_COUNT; unit++) {
        for (size_t i = 0; i < ARRAY_LENGTH(units[unit].names); i++) {
            const char *name = units[unit].names[i];
            if (strlen(name) == length && strncasecmp(word, name, length) == 0)
                return unit;
        }
    }
    return UNIT_COUNT;
}

/* Numbers with ever smaller units. The last may leave out the next unit, as in "1h30". */
static int64_t microseconds_by_units(const char *text)
{
    int64_t total = 0;
    enum unit next = DAYS;
    do {
        int64_t parts = take_millionths(&text);
        enum unit unit = next == DAYS ? HOURS : next;
        if (*text)
            unit = take_unit(&text);
        if (!is_set(parts) || unit < next || unit == UNIT_COUNT)
            return UNSET;
        total = count_plus(total, count_times(parts, units[unit].seconds));
        next = unit + 1;
    } while (*text);
    return total;
}

/* [DAYS-]HOURS:MM[:SS]. Unlike sbatch, which has "1:30" as 90 seconds, this starts with hours. */
static int64_t seconds_by_clock(const char *text)
{
    int64_t total = 0;
    for (enum unit unit = strchr(text, '-') ? DAYS : HOURS; unit < UNIT_COUNT; unit++) {
        size_t digits = strspn(text, DIGITS);
        int64_t number = strtoll(text, NULL, 10);
        if (digits == 0 || (unit > HOURS && (digits != 2 || number >= 60)))
            return UNSET;
        total = count_plus(total, count_times(number, units[unit].seconds));
        text += digits;
        if (!*text)
            return total;
        if (*text++ != (unit == DAYS ? '-' : ':'))
            return UNSET;
    }
    return UNSET;
}

int64_t typed_minutes(const char *text)
{
    bool clock = strchr(text, ':') != NULL;
    int64_t time = clock ? seconds_by_clock(text) : microseconds_by_units(text);
    return is_set(time) ? divide_up(time, clock ? 60 : INT64_C(60) * MILLION) : UNSET;
}

const char *typed_size_phrase(int64_t mib)
{
    const char *size = size_phrase(mib);
    int digits = (int)strlen(size) - 1;
    return string_printf("%.*s %sB", digits, size, size + digits);
}

const char *typed_time_phrase(int64_t minutes)
{
    struct string phrase = {0};
    for (enum unit unit = DAYS; unit <= MINUTES; unit++) {
        int64_t each = units[unit].seconds / 60;
        if (minutes >= each)
            string_join(&phrase, " ", "%s", count_phrase(minutes / each, units[unit].names[0]));
        minutes %= each;
    }
    return string_end(&phrase);
}
