/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes values as YAML, and edits them in the text of a policy. Each edit parses the text
 * afresh, finds the key by the loader's line and column, and splices the new text in, so the
 * admin's comments and layout stay. */
#include "cli/cmd/init/init.h"
#include "cli/util/format.h"
#include "cli/util/json.h"
#include "cli/util/memory.h"
#include "core/policy.h"
#include "core/policy/document.h"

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

/* Quotes the text where YAML would read it as something else. */
static const char *word(const char *text)
{
    if (policy_is_name(text) && isalnum((unsigned char)*text) && strcasecmp(text, "null") != 0)
        return text;
    struct string quoted = {0};
    for (; *text; text++)
        string_add(&quoted, "%s%c", strchr("\"\\", *text) ? "\\" : "", *text);
    return string_printf("\"%s\"", string_end(&quoted));
}

/* Whether "key: value" and the closing braces fit on a line that has `column` bytes already. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as a policy. */
static bool yaml_fits(const char *key, json_t *value, int column)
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

#define BOM "\xEF\xBB\xBF"
#define BREAKS "\r\n"

static void destroy_arena(void *arena)
{
    arena_destroy(arena);
}

struct reader *yaml_reader(void)
{
    struct reader *reader = allocate(1, sizeof(*reader));
    reader->source = "";
    reader->error = allocate(1, sizeof(*reader->error));
    reader->kept = reader->scratch = keep(arena_create(), destroy_arena);
    return reader;
}

static const char *line_end(const char *at)
{
    return at + strcspn(at, BREAKS);
}

static const char *next_line(const char *at)
{
    at = line_end(at);
    return at + (strncmp(at, "\r\n", 2) == 0 ? 2 : *at != '\0');
}

static const char *locate(const struct editor *editor, struct mark mark)
{
    const char *at = editor->text;
    at += strncmp(at, BOM, strlen(BOM)) == 0 ? strlen(BOM) : 0;
    while (mark.line-- > 0)
        at = next_line(at);
    for (; *at && (mark.column > 0 || (*at & 0xC0) == 0x80); at++)
        mark.column -= (*at & 0xC0) != 0x80;
    return at;
}

static const char *key_line(const struct editor *editor, const struct value *entry)
{
    return locate(editor, (struct mark){entry->place.key.line, 0});
}

static int indent_of(const char *line)
{
    return (int)strspn(line, " ");
}

/* New lines end as the file's first does. */
static void splice(struct editor *editor, const char *from, const char *to, const char *with)
{
    const char *first_break = line_end(editor->text);
    const char *newline =
        *first_break ? string_copy(first_break, (size_t)(next_line(first_break) - first_break))
                     : "\n";
    struct string text = {0};
    string_add_bytes(&text, editor->text, (size_t)(from - editor->text));
    for (const char *line = with; *line; line = next_line(line))
        string_add(&text, "%.*s%s", (int)(line_end(line) - line), line,
                   *line_end(line) ? newline : "");
    string_add(&text, "%s", to);
    editor->text = string_end(&text);
}

/* Replaces the text from `from` to `to`. Any comments in it move above the entry's line. */
static void replace(struct editor *editor, const struct value *entry, const char *from,
                    const char *to, const char *with)
{
    const char *line = key_line(editor, entry);
    struct string text = {0};
    for (const char *at = from + 1; at < to; at++) {
        if (*at != '#' || !strchr(" \t" BREAKS, at[-1]))
            continue;
        string_add(&text, "%*s%.*s\n", indent_of(line), "", (int)(line_end(at) - at), at);
        at = line_end(at);
    }
    string_add(&text, "%.*s%s", (int)(from - line), line, with);
    splice(editor, line, to, string_end(&text));
}

static void comment_out(struct editor *editor, const struct value *entry)
{
    const char *from = key_line(editor, entry);
    const char *to = locate(editor, entry->place.end);
    struct string text = {0};
    const char *line = from;
    for (; line < to; line = next_line(line)) {
        int indent = indent_of(line) < indent_of(from) ? 0 : indent_of(from);
        string_add(&text, "%*s# %.*s", indent, "", (int)(next_line(line) - line) - indent,
                   line + indent);
    }
    splice(editor, from, line, string_end(&text));
}

static void remove_entry(struct editor *editor, const struct value *map, const struct value *entry)
{
    if (!map->place.flow) {
        comment_out(editor, entry);
        return;
    }
    const char *from = locate(editor, entry->place.key);
    const char *to = locate(editor, entry->place.end);
    const char *before = from;
    while (before > editor->text && before[-1] == ' ')
        before--;
    if (before > editor->text && before[-1] == ',')
        from = before - 1;
    else if (to[indent_of(to)] == ',')
        to += strspn(to, ", ");
    replace(editor, entry, from, to, "");
}

static void put_entry(struct editor *editor, const struct value *map, const char *key,
                      json_t *value)
{
    const struct value *entry = value_get(map, key);
    const struct value *last = map->place.last;
    bool block = !map->place.flow;
    if (entry && entry->place.written) {
        replace(editor, entry, locate(editor, entry->place.key), locate(editor, entry->place.end),
                yaml_entry(key, value, entry->place.key.column, indent_of(key_line(editor, entry)),
                           block));
        return;
    }
    const char *at = locate(editor, last->place.end);
    int indent = indent_of(key_line(editor, last));
    int column = last->place.end.column + (int)strlen(", ");
    if (block) {
        /* Only a block scalar ends at the start of a line. */
        at = last->place.end.column > 0 ? line_end(at) : at - 1;
        splice(editor, at, at,
               string_printf("\n%*s%s", indent, "", yaml_entry(key, value, indent, indent, true)));
    } else if (yaml_fits(key, value, column)) {
        splice(editor, at, at, string_printf(", %s", yaml_entry(key, value, column, 0, false)));
    } else {
        indent = indent_of(key_line(editor, map)) + 2;
        splice(
            editor, at, at,
            string_printf(",\n%*s%s", indent, "", yaml_entry(key, value, indent, indent, false)));
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): the loader bounds the depth. */
static json_t *value_json(const struct value *value)
{
    if (value->kind == VALUE_EMPTY || value->kind == VALUE_SCALAR)
        return value->kind == VALUE_EMPTY ? json_null() : string_json(value->text);
    json_t *copy = value->kind == VALUE_MAP ? json_object() : json_array();
    for (const struct value *item = value->first; item; item = item->next) {
        if (item->key)
            put(copy, item->key, value_json(item));
        else
            append(copy, value_json(item));
    }
    return copy;
}

/* What `old`, which may be NULL, becomes with the rest of the path set. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static json_t *with_path(json_t *old, const char *const *path, json_t *value)
{
    if (!*path)
        return value;
    json_t *map = json_is_object(old) ? old : keep_json(json_object());
    json_t *inner = with_path(json_object_get(map, *path), path + 1, value);
    if (inner)
        json_object_set(map, *path, inner);
    else
        json_object_del(map, *path);
    return map;
}

static bool is_editable_map(const struct value *value)
{
    return value && value->kind == VALUE_MAP && value->place.last;
}

static void edit(struct editor *editor, const struct value *map, const char *const *path,
                 json_t *value)
{
    const struct value *entry = value_get(map, *path);
    for (; path[1] && is_editable_map(entry); entry = value_get(map, *++path))
        map = entry;
    if (!value && !entry)
        return;
    for (const struct value *outer = entry ? entry : map; outer; outer = outer->parent) {
        if (outer->place.shared || (!value && !path[1] && !outer->place.written)) {
            editor->obstacle =
                string_printf("what must change on line %d is shared through a YAML anchor; write "
                              "out its aliases, or make the change by hand",
                              outer->line);
            return;
        }
    }
    value = with_path(entry ? keep_json(value_json(entry)) : NULL, path + 1, value);
    if (value) {
        put_entry(editor, map, *path, value);
        return;
    }
    /* A map goes with its last key. */
    for (; map->count == 1 && map->parent; map = map->parent)
        entry = map;
    remove_entry(editor, map, entry);
}

void editor_set(struct editor *editor, const char *const *path, json_t *value)
{
    if (editor->obstacle)
        return;
    const struct value *root = document_parse(yaml_reader(), editor->text, strlen(editor->text));
    if (root)
        edit(editor, root, path, value);
    else
        editor->obstacle = "its YAML is of a style that init cannot edit; make the changes by hand";
}
