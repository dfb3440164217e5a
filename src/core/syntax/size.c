/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/syntax/size.h"

#include "core/count.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"
#define KIB_PER_MIB 1024

/* 0 for a letter that is no unit. */
static int64_t unit_kib(char letter)
{
    static const char units[] = "KkMmGgTt";
    const char *found = letter ? strchr(units, letter) : NULL;
    return found ? INT64_C(1) << (10 * ((found - units) / 2)) : 0;
}

static bool is_byte_suffix(const char *text)
{
    return !*text || strcasecmp(text, "B") == 0;
}

/* Whole units and the KiB of a fraction of one, rounded up to MiB. */
static enum size_status to_mib(int64_t whole, int64_t unit, int64_t extra_kib, int64_t *mib)
{
    int64_t total = unit == 1 ? divide_up(count_plus(whole, extra_kib), KIB_PER_MIB)
                              : count_plus(count_times(whole, unit / KIB_PER_MIB),
                                           divide_up(extra_kib, KIB_PER_MIB));
    if (whole == INT64_MAX || total == INT64_MAX)
        return SIZE_TOO_LARGE;
    *mib = total;
    return SIZE_OK;
}

/* 0.DIGITS x unit, rounded up. Long multiplication is exact for any number of digits. */
static int64_t fraction_kib(const char *digits, size_t count, int64_t unit, bool *exact)
{
    int64_t carry = 0;
    *exact = true;
    while (count-- > 0) {
        int64_t product = (digits[count] - '0') * unit + carry;
        *exact = *exact && product % 10 == 0;
        carry = product / 10;
    }
    return carry + !*exact;
}

/* Text pasted from a web page has no-break spaces between a number and its unit. */
static const char *skip_spaces(const char *text)
{
    for (;;) {
        text += strspn(text, " \t");
        if (strncmp(text, "\xC2\xA0", 2) != 0)
            return text;
        text += 2;
    }
}

enum size_status size_parse(const char *text, int64_t *mib)
{
    size_t whole_digits = strspn(text, DIGITS);
    const char *fraction = text + whole_digits + (text[whole_digits] == '.');
    size_t fraction_digits = strspn(fraction, DIGITS);
    if (whole_digits + fraction_digits == 0)
        return SIZE_MALFORMED;
    const char *suffix = skip_spaces(fraction + fraction_digits);
    if (!*suffix)
        return SIZE_NO_UNIT;
    int64_t unit = unit_kib(*suffix);
    if (!unit || !(is_byte_suffix(suffix + 1) || strcasecmp(suffix + 1, "iB") == 0))
        return SIZE_MALFORMED;

    bool exact;
    int64_t whole = strtoll(text, NULL, 10);
    int64_t extra_kib = fraction_kib(fraction, fraction_digits, unit, &exact);
    enum size_status status = to_mib(whole, unit, extra_kib, mib);
    exact = exact && (whole % KIB_PER_MIB * unit + extra_kib) % KIB_PER_MIB == 0;
    return status == SIZE_OK && !exact ? SIZE_INEXACT : status;
}

enum size_status size_parse_sbatch(const char *text, int64_t *mib)
{
    char *suffix;
    int64_t whole = strtoll(text, &suffix, 10);
    if (suffix == text || whole < 0)
        return SIZE_MALFORMED;
    int64_t unit = *suffix ? unit_kib(*suffix) : KIB_PER_MIB;
    if (!unit || (*suffix && !is_byte_suffix(suffix + 1)))
        return SIZE_MALFORMED;
    return to_mib(whole, unit, 0, mib);
}
