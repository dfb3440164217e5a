/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Values for --json. Each function returns a new reference, never NULL. */
#ifndef RESPLAN_CLI_UTIL_JSON_H
#define RESPLAN_CLI_UTIL_JSON_H

#include "core/note.h"

#include <jansson.h>

/* null for UNSET. */
json_t *count_json(int64_t count);

/* null for NULL. A string that is not UTF-8 is escaped as text_add_safe() does. */
json_t *string_json(const char *string);

/* Hours to two decimals, a whole number where they are one; null for UNSET. */
json_t *hours_json(int64_t minutes);

/* {"level", "code", "text"}: an element of "notes". */
json_t *note_json(enum note_level level, const char *code, const char *text);

/* These three take over the reference to the value. */
void put(json_t *object, const char *key, json_t *value);
void append(json_t *array, json_t *value);
void print_json(json_t *value);

#endif
