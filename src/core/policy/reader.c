/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/policy/reader.h"

#include "core/policy/bounds.h"
#include "core/spelling.h"
#include "core/text.h"

#include <string.h>

/* However long the file's name and the keys are, the cause and the fix must still fit. */
#define SOURCE_SHOWN 300
#define PATH_SHOWN 300
#define NAMES_SHOWN 16

const struct value *value_get(const struct value *map, const char *key)
{
    for (const struct value *entry = map->first; entry; entry = entry->next) {
        if (entry->key && strcmp(entry->key, key) == 0)
            return entry;
    }
    return NULL;
}

static void add_source(struct text *message, const char *source, int line)
{
    char buffer[SOURCE_SHOWN];
    struct text shown = text_on(buffer, sizeof(buffer));
    text_add_safe(&shown, source, strlen(source));
    text_printf(message, "%s%s", buffer, shown.truncated ? "..." : "");
    if (line > 0)
        text_printf(message, ":%d", line);
    text_add(message, ": ");
}

static void add_path(struct text *message, const struct value *at)
{
    const char *keys[POLICY_DEPTH_MAX + 1];
    size_t count = 0;
    for (; at && count <= POLICY_DEPTH_MAX; at = at->parent) {
        if (at->key)
            keys[count++] = at->key;
    }
    char buffer[PATH_SHOWN];
    struct text path = text_on(buffer, sizeof(buffer));
    while (count-- > 0) {
        text_add_safe(&path, keys[count], strlen(keys[count]));
        text_add(&path, count > 0 ? "." : "");
    }
    if (path.length > 0)
        text_printf(message, "%s%s: ", buffer, path.truncated ? "..." : "");
}

__attribute__((format(printf, 4, 0))) static void report(struct reader *reader, int line,
                                                         const struct value *at, const char *format,
                                                         va_list arguments)
{
    struct policy_error *error = reader->error;
    char buffer[sizeof(error->message)];
    struct text cause = text_on(buffer, sizeof(buffer));
    text_vprintf(&cause, format, arguments);

    struct text message = text_on(error->message, sizeof(error->message));
    error->line = line;
    add_source(&message, reader->source, line);
    add_path(&message, at);
    text_add_safe(&message, cause.buffer, cause.length);
}

bool reader_fail(struct reader *reader, const struct value *at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(reader, at->line, at, format, arguments);
    va_end(arguments);
    return false;
}

bool reader_fail_line(struct reader *reader, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(reader, line, NULL, format, arguments);
    va_end(arguments);
    return false;
}

bool reader_fail_unknown(struct reader *reader, const struct value *at, const char *noun,
                         const char *word, const char *const *names, size_t count)
{
    const char *nearest = spelling_nearest(word, strlen(word), names, count);
    if (nearest)
        return reader_fail(reader, at, "unknown %s '%s'; did you mean %s?", noun, word, nearest);

    char buffer[400];
    struct text list = text_on(buffer, sizeof(buffer));
    for (size_t i = 0; i < count && i < NAMES_SHOWN; i++)
        text_printf(&list, "%s%s", i > 0 ? ", " : "", names[i]);
    return reader_fail(reader, at, "unknown %s '%s'; use one of: %s%s", noun, word, buffer,
                       count > NAMES_SHOWN || list.truncated ? ", ..." : "");
}

bool reader_fail_memory(struct reader *reader)
{
    return reader_fail_line(reader, 0, "out of memory while reading the policy");
}

void *reader_alloc(struct reader *reader, struct arena *arena, size_t count, size_t size)
{
    void *items = arena_alloc(arena, count, size);
    if (!items)
        reader_fail_memory(reader);
    return items;
}

char *reader_copy(struct reader *reader, struct arena *arena, const char *string)
{
    size_t size = strlen(string) + 1;
    char *copy = reader_alloc(reader, arena, size, 1);
    return copy ? memcpy(copy, string, size) : NULL;
}
