/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/slurm/fields.h"

#include "cli/slurm/values.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#define BLANKS " \t"

bool text_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

char *text_cut_at(char *text, const char *mark)
{
    char *found = strstr(text, mark);
    if (!found)
        return text + strlen(text);
    *found = '\0';
    return found + strlen(mark);
}

static bool is_blank(const char *value)
{
    return !*value || strcmp(value, "(null)") == 0 || strcmp(value, "N/A") == 0;
}

/* A QOS has the limits of each user and account in braces. */
const char *field_text(const char *text, const char *key)
{
    size_t length = strlen(key);
    for (const char *at = text; (at = strstr(at, key)); at++) {
        if (at[length] != '=' || (at > text && !strchr(BLANKS "{", at[-1])))
            continue;
        char *value = string_copy(at + length + 1, strcspn(at + length + 1, " }"));
        return is_blank(value) ? NULL : value;
    }
    return NULL;
}

void fields_unset(const struct record_field *fields, void *record)
{
    for (const struct record_field *field = fields; field->key; field++) {
        if (field->type == AS_NUMBER || field->type == AS_MINUTES || field->type == AS_MOMENT)
            *(int64_t *)((char *)record + field->offset) = UNSET;
    }
}

static int64_t read_number(const char *key, const char *value, struct slurm_stream *stream)
{
    char *rest;
    int64_t number = strtoll(value, &rest, 10);
    if (!*rest && number >= 0 && number <= FIELD_NUMBER_MAX)
        return number;
    if (stream && strcmp(value, "UNLIMITED") != 0)
        slurm_reject(stream, "%s is '%.50s', not a number that scontrol prints", key, value);
    return UNSET;
}

static int64_t read_local_time(const char *value)
{
    struct tm parts = {.tm_isdst = -1};
    return strptime(value, "%Y-%m-%dT%H:%M:%S", &parts) ? mktime(&parts) : UNSET;
}

static void set_field(const struct record_field *field, void *record, const char *value,
                      struct slurm_stream *stream)
{
    void *member = (char *)record + field->offset;
    if (field->type == AS_NUMBER)
        *(int64_t *)member = read_number(field->key, value, stream);
    else if (field->type == AS_MINUTES)
        *(int64_t *)member = slurm_limit_minutes(value);
    else if (field->type == AS_MOMENT)
        *(int64_t *)member = read_local_time(value);
    else if (field->type == AS_YES)
        *(bool *)member = strcmp(value, "YES") == 0;
    else if (field->type == AS_TRES)
        *(struct tres_list *)member = tres_list_read(string_safe(value));
    else if (field->type == AS_TEXT || strcmp(value, "ALL") != 0)
        *(const char **)member = string_safe(value);
}

void fields_read(const struct record_field *fields, void *record, const char *text,
                 struct slurm_stream *stream)
{
    for (const struct record_field *field = fields; field->key; field++) {
        const char *value = field_text(text, field->key);
        if (value)
            set_field(field, record, value, stream);
    }
}

void fields_set(const struct record_field *fields, void *record, const char *key, const char *value,
                struct slurm_stream *stream)
{
    for (const struct record_field *field = fields; field->key; field++) {
        if (strcmp(field->key, key) == 0 && !is_blank(value))
            set_field(field, record, value, stream);
    }
}
