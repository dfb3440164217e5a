/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a faulty word was meant to be, and whether that is beyond doubt. It may hold characters
 * that a word processor put in the place of plain ones, be misspelt, or give a size or a time in
 * a form that sbatch does not read. Nothing here reports. */
#include "cli/sbatch/parts.h"
#include "cli/util/list.h"
#include "cli/util/memory.h"
#include "cli/util/phrase.h"
#include "core/spelling.h"
#include "core/syntax/size.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct lookalike {
    const char *bytes;
    char plain; /* 0 to drop it */
    const char *name;
} lookalikes[] = {
    {"\u2010", '-', "a typographic hyphen"}, {"\u2011", '-', "a non-breaking hyphen"},
    {"\u2012", '-', "a figure dash"},        {"\u2013", '-', "an en dash"},
    {"\u2014", '-', "an em dash"},           {"\u2212", '-', "a minus sign"},
    {"\u2018", '\'', "a curly quote"},       {"\u2019", '\'', "a curly quote"},
    {"\u201C", '"', "a curly quote"},        {"\u201D", '"', "a curly quote"},
    {"\u201E", '"', "a curly quote"},        {"\u00A0", ' ', "a no-break space"},
    {"\u202F", ' ', "a no-break space"},     {"\u2009", ' ', "a thin space"},
    {"\u3000", ' ', "a wide space"},         {"\u200B", 0, "an invisible character"},
    {"\u2060", 0, "an invisible character"}, {"\uFEFF", 0, "an invisible character"},
    {"\u00AD", 0, "an invisible character"},
};

static const struct lookalike *lookalike_at(const char *string)
{
    if ((unsigned char)*string < 0x80)
        return NULL;
    for (size_t i = 0; i < ARRAY_LENGTH(lookalikes); i++)
        if (strncmp(string, lookalikes[i].bytes, strlen(lookalikes[i].bytes)) == 0)
            return &lookalikes[i];
    return NULL;
}

const char *typography_find(const char *string)
{
    for (; *string; string++) {
        const struct lookalike *found = lookalike_at(string);
        if (found)
            return found->name;
    }
    return NULL;
}

char *typography_plain(const char *string)
{
    char *plain = allocate(strlen(string) + 1, 1);
    for (char *next = plain; *string;) {
        const struct lookalike *found = lookalike_at(string);
        if (!found)
            *next++ = (char)(*string == '\t' ? ' ' : *string);
        else if (found->plain)
            *next++ = found->plain;
        string += found ? strlen(found->bytes) : 1;
    }
    return plain;
}

/* Names from other schedulers and from sites' guides, too far from Slurm's for spelling to find. */
static const struct synonym {
    const char *typed;
    const char *meant;
    bool sure;
} synonyms[] = {
    {"memory", "mem", true},
    {"mem-per-node", "mem", true},
    {"memory-per-cpu", "mem-per-cpu", true},
    {"mem-per-core", "mem-per-cpu", true},
    {"cpus", "cpus-per-task", false},
    {"ncpus", "cpus-per-task", false},
    {"cores-per-task", "cpus-per-task", true},
    {"cpus-per-node", "mincpus", false},
    {"ppn", "ntasks-per-node", true},
    {"walltime", "time", true},
    {"time-limit", "time", true},
    {"queue", "partition", true},
    {"name", "job-name", false},
    {"workdir", "chdir", true},
    {"email", "mail-user", true},
    {"project", "account", false},
    {"share", "oversubscribe", false},
};

static bool alike(char a, char b)
{
    return tolower((unsigned char)(a == '_' ? '-' : a)) ==
           tolower((unsigned char)(b == '_' ? '-' : b));
}

/* 0 for the name in any case, 1 for a letter added, lost, changed or swapped, else 2. */
static int count_slips(const char *word, size_t length, const char *name)
{
    size_t rest = strlen(name);
    for (; length && rest && alike(*word, *name); length--, rest--) {
        word++;
        name++;
    }
    for (; length && rest && alike(word[length - 1], name[rest - 1]); length--)
        rest--;
    if (length <= 1 && rest <= 1)
        return length || rest;
    return length == 2 && rest == 2 && alike(word[0], name[1]) && alike(word[1], name[0]) ? 1 : 2;
}

const char *guess_name(const char *word, size_t length, const char *const *names, size_t count,
                       bool *sure)
{
    const char *nearest = spelling_nearest(word, length, names, count);
    int slips = nearest ? count_slips(word, length, nearest) : 2;
    *sure = slips < 2;
    for (size_t i = 0; slips == 1 && i < count; i++)
        *sure &= names[i] == nearest || count_slips(word, length, names[i]) > 1;
    return nearest;
}

const struct sbatch_option *guess_option(const struct client *client, const char *name,
                                         size_t length, bool *sure)
{
    size_t count = 0;
    for (size_t at = 0; client_next_option(client, &at);)
        count++;
    const char **names = allocate(count + ARRAY_LENGTH(synonyms), sizeof(*names));
    for (size_t i = 0, at = 0; i < count; i++)
        names[i] = client_next_option(client, &at)->name;
    for (size_t i = 0; i < ARRAY_LENGTH(synonyms); i++)
        names[count++] = synonyms[i].typed;

    const char *nearest = guess_name(name, length, names, count, sure);
    for (size_t i = 0; i < ARRAY_LENGTH(synonyms); i++)
        if (nearest == synonyms[i].typed) {
            nearest = synonyms[i].meant;
            *sure &= synonyms[i].sure;
        }
    return nearest ? client_by_name(client, nearest, strlen(nearest)) : NULL;
}

bool value_is_valid(const struct sbatch_option *option, const char *text)
{
    struct option_value value = {0};
    return !option->kind || option->kind->read(text, &value);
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
