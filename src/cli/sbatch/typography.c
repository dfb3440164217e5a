/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/sbatch/typography.h"

#include "cli/util/memory.h"
#include "core/count.h"

#include <string.h>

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
