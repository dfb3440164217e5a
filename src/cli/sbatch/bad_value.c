/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/sbatch/bad_value.h"

#include "cli/sbatch/guess.h"
#include "cli/sbatch/typography.h"
#include "cli/util/list.h"
#include "cli/util/phrase.h"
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
    struct string text = {0};
    if (span.line->layer == LAYER_VARIABLE)
        string_add(&text, "%s=", span.line->source);
    else
        string_add(&text, "--%s=", option->name);
    const char *quote = strpbrk(value, " \t\v\f\r#'\"\\") ? "\"" : "";
    string_add(&text, "%s", quote);
    for (; *value; value++)
        string_add(&text, "%s%c", strchr("\"\\", *value) ? "\\" : "", *value);
    string_add(&text, "%s", quote);
    return string_end(&text);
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

/* Whether the letters that start the text are one of a comma list, in any case. */
static bool starts_with_word_of(const char *text, const char *words)
{
    size_t length = 0;
    while (isalpha((unsigned char)text[length]))
        length++;
    for (struct item word; list_next_item(&words, &word);)
        if (word.length == length && strncasecmp(word.text, text, length) == 0)
            return true;
    return false;
}

/* "2.5G", "2,5G", "4GiB", "4 GB", "4gigs". "1,500G" and "2.5" can be read in two ways. */
static const char *mend_size(char *text, bool *sure)
{
    static const char long_units[] = "mb,mi,mib,meg,megs,mbyte,mbytes,megabyte,megabytes,"
                                     "gb,gi,gib,go,gig,gigs,gbyte,gbytes,gigabyte,gigabytes,"
                                     "tb,ti,tib,tera,terabyte,terabytes";
    char *mark = strpbrk(text, ",.");
    bool may_be_thousands = mark && *text != '0' && strspn(mark + 1, "0123456789") == 3;
    if (mark && *mark == ',' && may_be_thousands)
        memmove(mark, mark + 1, strlen(mark));
    else if (mark)
        *mark = '.';
    char *unit = text + strspn(text, "0123456789. ");
    *sure = *unit && !may_be_thousands && !strpbrk(unit, "0123456789/ ");
    if (starts_with_word_of(unit, long_units))
        unit[1] = '\0';
    int64_t mib = 0;
    enum size_status status = size_parse(*text == '.' ? string_printf("0%s", text) : text, &mib);
    return status == SIZE_OK || status == SIZE_INEXACT ? option_size_phrase(mib) : NULL;
}

/* "2h", "1.5hours", "1d12h", and days set off by a colon. */
static const char *mend_duration(char *text)
{
    static const char units[] = "dhms";
    static const char words[] = "d,day,days,h,hr,hrs,hour,hours,m,mn,min,mins,minute,minutes,"
                                "s,sec,secs,second,seconds";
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
        if (!unit || !starts_with_word_of(text, words))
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

static const char *mend_keyword(const char *const *keywords, const char *text, bool *sure)
{
    size_t count = 0;
    while (keywords[count])
        count++;
    return guess_name(text, strlen(text), keywords, count, sure);
}

const char *value_mend(const struct sbatch_option *option, const char *text, bool *sure)
{
    *sure = true;
    char *tidied = tidy(text);
    const char *mended = tidied;
    if (!*tidied)
        return NULL;
    if (value_is_valid(option, tidied))
        return tidied;
    if (option->kind == &VALUE_SIZE)
        mended = mend_size(tidied, sure);
    else if (option->kind == &VALUE_DURATION)
        mended = mend_duration(tidied);
    else if (option->kind->keywords)
        mended = mend_keyword(option->kind->keywords, tidied, sure);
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

/* A value that holds a look-alike space may be several words, so its place is typed again. */
static const char *respell_value(const struct sbatch_option *option, const char *text,
                                 const char *mended, struct span span)
{
    if (typography_find(text) && span.line->layer == LAYER_SBATCH && span.line->text &&
        (!mended || strchr(mended, ' ')))
        return typography_plain(span_text(span));
    return option_spell(option, mended, span);
}

static void report_refused(struct reading *reading, const struct sbatch_option *option,
                           const char *text, struct span span)
{
    bool sure;
    const char *mended = value_mend(option, text, &sure);
    const char *fix = respell_value(option, text, mended, span);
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
               "The value of --%s, " QUOTED ", holds %s, which %s cannot read.%s", option->name,
               text, lookalike, client_name(&reading->client), advice)
            ->sure = sure || !mended;
    else if (option->kind == &VALUE_SIZE && size_parse_sbatch(text, &mib) == SIZE_TOO_LARGE)
        report(reading, span, LEVEL_ERROR, "bad_value", NULL,
               "The value of --%s, " QUOTED ", is too large to count. Ask for what a node has.",
               option->name, text);
    else
        report(reading, span, LEVEL_ERROR, "bad_value", fix, "--%s takes %s, not " QUOTED ".%s",
               option->name, option->kind->expects, text, advice)
            ->sure = sure;
}

/* sbatch sends any text on, though Slurm will then know no such partition or account. */
static void warn_of_literal(struct reading *reading, const struct sbatch_option *option,
                            const char *text, struct span span)
{
    bool is_free_text = option->key == KEY_NONE || option->key == KEY_STEP_FILE;
    const char *lookalike = is_free_text ? NULL : typography_find(text);
    if (has_shell_variable(text, span)) {
        report_shell_variable(reading, option, text, span, LEVEL_WARNING);
    } else if (option->key != KEY_WRAP && (lookalike || *text == '=')) {
        bool sure;
        const char *mended = value_mend(option, text, &sure);
        /* "== run 3 ==" may be meant. */
        sure &= lookalike || (mended && strcmp(mended, text + 1) == 0);
        report(reading, span, LEVEL_WARNING, lookalike ? "typographic_character" : "stray_equals",
               lookalike ? respell_value(option, text, mended, span)
                         : option_spell(option, mended, span),
               "%s takes %s as part of the value, so --%s gets " QUOTED ". Remove it.",
               client_name(&reading->client), lookalike ? lookalike : "the equals sign",
               option->name, text)
            ->sure = sure;
    }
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
