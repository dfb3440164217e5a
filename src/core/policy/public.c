/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What any user may be given of a policy, written out again in YAML's flow style. */
#include "core/policy/bounds.h"
#include "core/policy/document.h"
#include "core/status.h"

#include <stdlib.h>
#include <string.h>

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
