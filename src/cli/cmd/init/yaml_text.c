/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/init/yaml_text.h"

#include "cli/util/format.h"
#include "core/policy.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define COLUMNS 100
#define INDENT 2

struct lines {
    struct string text;
    int column;
    bool wrapped;
};

static void add(struct lines *lines, const char *text)
{
    string_add(&lines->text, "%s", text);
    lines->column += (int)strlen(text);
}

static void break_line(struct lines *lines, int indent)
{
    string_add(&lines->text, "\n%*s", indent, "");
    lines->column = indent;
}

/* Quoted where YAML would read it as something else. */
static const char *word(const char *text)
{
    if (policy_is_name(text) && isalnum((unsigned char)*text) && strcasecmp(text, "null") != 0)
        return text;
    struct string quoted = {0};
    for (; *text; text++)
        string_add(&quoted, "%s%c", strchr("\"\\", *text) ? "\\" : "", *text);
    return string_printf("\"%s\"", string_end(&quoted));
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as a policy. */
bool yaml_fits(const char *key, json_t *value, int column)
{
    return column + strlen(key) + strlen(": }}") + strlen(yaml_value(value)) <= COLUMNS;
}

static void add_value(struct lines *lines, json_t *value, int indent);

/* An item starts a new line unless it fits on this one. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as a policy. */
static void add_item(struct lines *lines, bool first, const char *key, json_t *value, int indent)
{
    add(lines, first ? "" : ",");
    if (!first && lines->wrapped && !yaml_fits(key ? key : "", value, lines->column + 1))
        break_line(lines, indent);
    else
        add(lines, first ? "" : " ");
    if (key)
        add(lines, string_printf("%s: ", word(key)));
    add_value(lines, value, indent + INDENT);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void add_value(struct lines *lines, json_t *value, int indent)
{
    size_t index = 0;
    const char *key;
    json_t *item;
    if (json_is_object(value)) {
        add(lines, "{");
        json_object_foreach(value, key, item)
            add_item(lines, index++ == 0, key, item, indent);
        add(lines, "}");
    } else if (json_is_array(value)) {
        add(lines, "[");
        json_array_foreach(value, index, item)
            add_item(lines, index == 0, NULL, item, indent);
        add(lines, "]");
    } else if (json_is_string(value)) {
        add(lines, word(json_string_value(value)));
    } else if (json_is_integer(value)) {
        add(lines, string_printf("%lld", json_integer_value(value)));
    } else {
        add(lines, json_is_true(value) ? "true" : "null");
    }
}

/* NOLINTNEXTLINE(misc-no-recursion) */
const char *yaml_value(json_t *value)
{
    struct lines lines = {0};
    add_value(&lines, value, 0);
    return string_end(&lines.text);
}

static bool is_table(const char *key, json_t *value)
{
    return json_is_object(json_object_iter_value(json_object_iter(value))) &&
           (strcmp(key, "partitions") == 0 || strcmp(key, "node_types") == 0);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
const char *yaml_entry(const char *key, json_t *value, int column, int indent, bool block)
{
    struct lines lines = {.column = column, .wrapped = true};
    add(&lines, string_printf("%s:", word(key)));
    indent += INDENT;
    if (block && (is_table(key, value) || json_object_get(value, "node_types"))) {
        bool nested = !is_table(key, value);
        json_t *item;
        json_object_foreach(value, key, item) {
            break_line(&lines, indent);
            add(&lines, yaml_entry(key, item, indent, indent, nested));
        }
    } else {
        add(&lines, " ");
        add_value(&lines, value, indent);
    }
    return string_end(&lines.text);
}
