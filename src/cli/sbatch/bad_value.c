/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/sbatch/bad_value.h"

#include "cli/sbatch/typography.h"
#include "cli/util/phrase.h"
#include "core/spelling.h"
#include "core/syntax/size.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool value_is_valid(const struct sbatch_option *option, const char *text)
{
    struct value value = {0};
    return !option->kind || option->kind->read(text, &value);
}

const char *option_spell(const struct sbatch_option *option, const char *value, struct span span)
{
    if (!value || span.line->layer == LAYER_FOREIGN)
        return NULL;
    const char *quote = strpbrk(value, " \t#") ? "\"" : "";
    const char *name = span.line->layer == LAYER_VARIABLE ? span.line->source
                                                          : string_printf("--%s", option->name);
    return string_printf("%s=%s%s%s", name, quote, value, quote);
}

/* Without look-alike characters, and without the quotes and punctuation around it. */
static char *tidy(const char *text)
{
    char *plain = typography_plain(text);
    plain += strspn(plain, " =\"'");
    size_t length = strlen(plain);
    while (length > 0 && strchr(" \"',;\r", plain[length - 1]))
        plain[--length] = '\0';
    return plain;
}

/* "2.5G", "2,5G", "4GiB", "4 GB", "4gigs". */
static const char *mend_size(char *text)
{
    static const char *const long_units[] = {"meg", "mb", "mi",   "gig", "gb",
                                             "gi",  "go", "tera", "tb"};
    char *comma = strchr(text, ',');
    if (comma && strspn(comma + 1, "0123456789") == 3)
        memmove(comma, comma + 1, strlen(comma));
    else if (comma)
        *comma = '.';
    char *unit = text + strspn(text, "0123456789. ");
    for (size_t i = 0; i < ARRAY_LENGTH(long_units); i++)
        if (strncasecmp(unit, long_units[i], strlen(long_units[i])) == 0)
            unit[1] = '\0';
    int64_t mib = 0;
    enum size_status status = size_parse(*text == '.' ? string_printf("0%s", text) : text, &mib);
    return status == SIZE_OK || status == SIZE_INEXACT ? option_size_phrase(mib) : NULL;
}

/* "2h", "1.5hours", "1d12h", and days set off by a colon. */
static const char *mend_duration(char *text)
{
    static const char units[] = "dhms";
    static const double unit_seconds[] = {86400, 3600, 60, 1};
    char *colon = strchr(text, ':');
    if (colon) {
        *colon = '-';
        char *third = strchr(colon, ':') ? strchr(strchr(colon, ':') + 1, ':') : NULL;
        return third ? text : NULL;
    }
    double total = 0;
    while (isdigit((unsigned char)*text)) {
        double number = strtod(text, &text);
        text += strspn(text, " ");
        const char *unit = *text ? strchr(units, tolower((unsigned char)*text)) : NULL;
        if (!unit)
            return NULL;
        total += number * unit_seconds[unit - units];
        while (isalpha((unsigned char)*text))
            text++;
    }
    if (*text || !(total >= 1 && total < INT32_MAX))
        return NULL;
    int seconds = (int)total;
    return string_printf("%d:%02d:%02d", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

static const char *mend_keyword(const char *const *keywords, const char *text)
{
    size_t count = 0;
    while (keywords[count])
        count++;
    return spelling_nearest(text, strlen(text), keywords, count);
}

const char *value_mend(const struct sbatch_option *option, const char *text)
{
    char *tidied = tidy(text);
    const char *mended = tidied;
    if (!*tidied)
        return NULL;
    if (value_is_valid(option, tidied))
        return tidied;
    if (option->kind == &VALUE_SIZE)
        mended = mend_size(tidied);
    else if (option->kind == &VALUE_DURATION)
        mended = mend_duration(tidied);
    else if (option->kind->keywords)
        mended = mend_keyword(option->kind->keywords, tidied);
    return mended && value_is_valid(option, mended) ? mended : NULL;
}

static bool has_shell_variable(const char *text, struct span span)
{
    const char *dollar = strchr(text, '$');
    return span.line->number && dollar && dollar[1] &&
           (isalnum((unsigned char)dollar[1]) || strchr("_{(", dollar[1]));
}

static void report_shell_variable(struct reading *reading, const struct sbatch_option *option,
                                  const char *text, struct span span, enum note_level level)
{
    report(reading, span, level, "shell_variable", NULL,
           "sbatch does not expand variables in a directive, so --%s gets " QUOTED " as it stands. "
           "Write the value out, or give --%s on the command line.",
           option->name, text, option->name);
}

static void report_refused(struct reading *reading, const struct sbatch_option *option,
                           const char *text, struct span span)
{
    const char *mended = value_mend(option, text);
    const char *fix = option_spell(option, mended, span);
    const char *advice = mended ? string_printf(" Write %.80s.", mended) : "";
    const char *lookalike = typography_find(text);
    int64_t mib;
    if (has_shell_variable(text, span))
        report_shell_variable(reading, option, text, span, LEVEL_ERROR);
    else if (!*text)
        report(reading, span, LEVEL_ERROR, "missing_value", NULL, "--%s has no value. It takes %s.",
               option->name, option->kind->expects);
    else if (lookalike)
        report(reading, span, LEVEL_ERROR, "typographic_character", fix,
               "The value of --%s, " QUOTED ", holds %s, which sbatch cannot read.%s", option->name,
               text, lookalike, advice);
    else if (option->kind == &VALUE_SIZE && size_parse_sbatch(text, &mib) == SIZE_TOO_LARGE)
        report(reading, span, LEVEL_ERROR, "bad_value", NULL,
               "The value of --%s, " QUOTED ", is too large to count. Ask for what a node has.",
               option->name, text);
    else
        report(reading, span, LEVEL_ERROR, "bad_value", fix, "--%s takes %s, not " QUOTED ".%s",
               option->name, option->kind->expects, text, advice);
}

/* sbatch sends any text on, though Slurm will then know no such partition or account. */
static void warn_of_literal(struct reading *reading, const struct sbatch_option *option,
                            const char *text, struct span span)
{
    const char *lookalike = option->key == KEY_NONE ? NULL : typography_find(text);
    if (has_shell_variable(text, span))
        report_shell_variable(reading, option, text, span, LEVEL_WARNING);
    else if (option->key != KEY_WRAP && (lookalike || *text == '='))
        report(reading, span, LEVEL_WARNING, lookalike ? "typographic_character" : "stray_equals",
               option_spell(option, value_mend(option, text), span),
               "sbatch takes %s as part of the value, so --%s gets " QUOTED ". Remove it.",
               lookalike ? lookalike : "the equals sign", option->name, text);
}

bool value_check(struct reading *reading, const struct sbatch_option *option, const char *text,
                 struct span span, struct value *value)
{
    if (option->kind && !option->kind->read(text, value)) {
        report_refused(reading, option, text, span);
        return false;
    }
    if (!reading_is_full(reading))
        warn_of_literal(reading, option, text, span);
    return true;
}
