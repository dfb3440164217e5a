/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Values for --json. Each NAME_json() returns a new reference, never NULL. */
#ifndef RESPLAN_CLI_UTIL_JSON_H
#define RESPLAN_CLI_UTIL_JSON_H

#include "cli/util/format.h"

#include <jansson.h>

/* Makes jansson end the command when memory runs out, so that no call of it needs a check. */
void json_start(void);

/* Hands the reference to the pool. */
json_t *keep_json(json_t *value);

/* null for UNSET. */
json_t *count_json(int64_t count);

/* null for NULL. A string that is not UTF-8 is escaped as text_add_safe() does. */
json_t *string_json(const char *string);

/* Hours to two decimals, a whole number where they are one; null for UNSET. */
json_t *hours_json(int64_t minutes);

json_t *string_list_json(const struct string_list *list);

/* These three take over the reference to the value. */
void put(json_t *object, const char *key, json_t *value);
void append(json_t *array, json_t *value);
void print_json(json_t *value);

#endif
