/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/slurm/fields.h"

#include "cli/slurm/sacct/values.h"
#include "cli/util/list.h"
#include "core/request.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool slurm_read_lines(struct slurm_stream *stream, struct string_list *lines,
                      struct failure *failure)
{
    if (!stream)
        return false;
    for (char *line; (line = slurm_line(stream));)
        string_list_add(lines, "%s", string_safe(line));
    return slurm_close(stream, failure);
}

const char *field_text(const char *record, const char *key)
{
    size_t length = strlen(key);
    for (const char *at = record; at && (at = strstr(at, key)); at++) {
        if (at[length] != '=' || (at > record && at[-1] != ' ' && at[-1] != '{'))
            continue;
        char *value = string_copy(at + length + 1, strcspn(at + length + 1, " }"));
        return *value && strcmp(value, "(null)") != 0 && strcmp(value, "N/A") != 0 ? value : NULL;
    }
    return NULL;
}

bool field_is(const char *record, const char *key, const char *value)
{
    const char *text = field_text(record, key);
    return text && strcmp(text, value) == 0;
}

int64_t field_number(const char *record, const char *key)
{
    const char *text = field_text(record, key);
    return text && isdigit((unsigned char)*text) ? strtoll(text, NULL, 10) : UNSET;
}

int64_t field_minutes(const char *record, const char *key)
{
    const char *text = field_text(record, key);
    int64_t seconds;
    if (text && strcmp(text, "UNLIMITED") == 0)
        return TIME_UNLIMITED;
    return text && sacct_read_duration(text, &seconds) ? divide_up(seconds, 60) : UNSET;
}

const char *records_find(const struct string_list *records, const char *key, const char *value)
{
    for (size_t i = 0; i < records->count; i++) {
        if (field_is(records->items[i], key, value))
            return records->items[i];
    }
    return NULL;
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

bool tres_next(const char **cursor, struct tres_entry *entry)
{
    struct item item;
    if (!list_next_item(cursor, &item))
        return false;
    char *text = string_copy(item.text, item.length);
    entry->name = strchr(text, '=') ? strsep(&text, "=") : "";
    char *rest;
    entry->value = strtod(text, &rest);
    if (rest == text)
        entry->value = -1;
    entry->unit = unit_of(entry->name, *rest);
    const char *used = strchr(rest, '(');
    entry->used = used ? count_max(strtoll(used + 1, NULL, 10), 0) : 0;
    return true;
}
