/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What any user may be given of a policy, written out again in YAML's flow style. */
#include "core/policy/bounds.h"
#include "core/policy/document.h"
#include "core/status.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A hidable list stands between two of its mark, so that an answer can leave it out without parsing
 * the policy again. No scalar is written with such a byte. */
static const char marks[HIDABLE_COUNT + 1] = "\1\2\3";
static const char *const hidable_keys[HIDABLE_COUNT] = {"accounts", "qos", "reservations"};

struct writer {
    struct text text;
    int line;
};

static bool has_key(const struct value *value, const char *key)
{
    return value && value->key && strcmp(value->key, key) == 0;
}

static bool is_private(const struct value *value)
{
    const struct value *above = value->parent->parent;
    return (has_key(value, "users") && has_key(value->parent, "exempt")) ||
           (has_key(value, "shares") && has_key(above, "clusters") && !above->parent->parent);
}

static void write_mark(struct text *text, const struct value *value)
{
    for (enum hidable list = 0; list < HIDABLE_COUNT; list++) {
        if (has_key(value, hidable_keys[list]) && has_key(value->parent, "exempt"))
            text_add_bytes(text, &marks[list], 1);
    }
}

/* Quotes are left off where they can be, to keep within the size limit. */
static void write_scalar(struct text *text, const char *scalar)
{
    if (policy_is_name(scalar) && *scalar != '-' && *scalar != '.' &&
        strcasecmp(scalar, "null") != 0) {
        text_add(text, scalar);
        return;
    }
    text_add(text, "\"");
    for (; *scalar; scalar++) {
        unsigned char byte = (unsigned char)*scalar;
        if (byte < ' ' || strchr("\"\\\x7f", byte))
            text_printf(text, "\\x%02x", byte);
        else
            text_add_bytes(text, scalar, 1);
    }
    text_add(text, "\"");
}

/* NOLINTNEXTLINE(misc-no-recursion): POLICY_DEPTH_MAX bounds it. */
static void write_value(struct writer *writer, const struct value *value)
{
    struct text *text = &writer->text;
    for (; writer->line < value->line; writer->line++)
        text_add(text, "\t");
    if (value->key) {
        write_scalar(text, value->key);
        text_add(text, ": ");
    }
    write_mark(text, value);
    if (value->kind == VALUE_EMPTY) {
        text_add(text, "~");
    } else if (value->kind == VALUE_SCALAR) {
        write_scalar(text, value->text);
    } else {
        text_add(text, value->kind == VALUE_MAP ? "{" : "[");
        const char *separator = "";
        for (const struct value *item = value->first; item; item = item->next) {
            if (is_private(item))
                continue;
            text_add(text, separator);
            write_value(writer, item);
            separator = ",";
        }
        text_add(text, value->kind == VALUE_MAP ? "}" : "]");
    }
    write_mark(text, value);
}

char *policy_public_text(const char *bytes, size_t length)
{
    struct policy_error error;
    struct reader reader = {"", &error, NULL, arena_create()};
    const struct value *root = reader.scratch ? document_parse(&reader, bytes, length) : NULL;
    char *buffer = root ? malloc(POLICY_FILE_MAX_BYTES + 1) : NULL;
    char *result = NULL;
    if (buffer) {
        struct writer writer = {text_on(buffer, POLICY_FILE_MAX_BYTES + 1), 1};
        write_value(&writer, root);
        result = writer.text.truncated ? NULL : strdup(buffer);
    }
    free(buffer);
    arena_destroy(reader.scratch);
    return result;
}

bool policy_text_has(const char *public_text, enum hidable list)
{
    return strchr(public_text, marks[list]) != NULL;
}

char *policy_text_without(const char *public_text, const char *const stand_ins[HIDABLE_COUNT])
{
    char *result = NULL;
    size_t size;
    FILE *stream = open_memstream(&result, &size);
    if (!stream)
        return NULL;
    for (const char *rest = public_text; *rest;) {
        size_t length = strcspn(rest, marks);
        fwrite(rest, 1, length, stream);
        rest += length;
        if (!*rest)
            break;
        const char *name = stand_ins[strchr(marks, *rest) - marks];
        if (name) {
            fprintf(stream, *name ? "[\"%s\"]" : "[%s]", name);
            rest = strchr(rest + 1, *rest);
        }
        rest++;
    }
    if (fclose(stream) == 0)
        return result;
    free(result);
    return NULL;
}
