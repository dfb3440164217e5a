/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Values as the text of a policy file. */
#ifndef RESPLAN_CLI_CMD_INIT_YAML_TEXT_H
#define RESPLAN_CLI_CMD_INIT_YAML_TEXT_H

#include <jansson.h>
#include <stdbool.h>

/* On one line, however long. */
const char *yaml_value(json_t *value);

/* Whether "key: value" and the closing braces fit on a line that has `column` bytes already. */
bool yaml_fits(const char *key, json_t *value, int column);

/* "key: value" for a line that has `column` bytes already. Further lines are indented below
 * `indent`. Where `block` allows, a cluster and its two tables get a line for each of their keys.
 */
const char *yaml_entry(const char *key, json_t *value, int column, int indent, bool block);

#endif
