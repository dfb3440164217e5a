/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/fix/diff.h"

#include "cli/util/list.h"
#include "cli/util/memory.h"
#include "cli/util/output.h"

#include <string.h>
#include <unistd.h>

#define CONTEXT ((size_t)3)

/* The two texts lie in rows, with their last lines side by side. */
struct side {
    struct item *lines; /* each with its line end */
    size_t count;
    size_t first_row;
};

static struct side split(const char *text)
{
    struct side side = {0};
    while (*text) {
        size_t length = strcspn(text, "\n");
        length += text[length] == '\n';
        side.lines = array_grow(side.lines, side.count, sizeof(*side.lines));
        side.lines[side.count++] = (struct item){text, length};
        text += length;
    }
    return side;
}

static size_t lines_above(const struct side *side, size_t row)
{
    return row > side->first_row ? row - side->first_row : 0;
}

static bool differs(const struct side *old, const struct side *new, size_t row)
{
    if (row < old->first_row || row < new->first_row)
        return true;
    struct item a = old->lines[lines_above(old, row)];
    struct item b = new->lines[lines_above(new, row)];
    return a.length != b.length || memcmp(a.text, b.text, a.length) != 0;
}

static void add_rows(struct string *diff, char mark, const struct side *side, size_t from,
                     size_t to)
{
    for (size_t i = lines_above(side, from); i < lines_above(side, to); i++) {
        struct item line = side->lines[i];
        string_add(diff, "%c%.*s", mark, (int)line.length, line.text);
        if (line.text[line.length - 1] != '\n')
            string_add(diff, "\n\\ No newline at end of file\n");
    }
}

static void add_hunk(struct string *diff, const struct side *old, const struct side *new,
                     size_t from, size_t to)
{
    string_add(diff, "@@ -%zu,%zu +%zu,%zu @@\n", lines_above(old, from) + 1,
               lines_above(old, to) - lines_above(old, from), lines_above(new, from) + 1,
               lines_above(new, to) - lines_above(new, from));
    for (size_t end = from; from < to; from = end) {
        bool changed = differs(old, new, from);
        while (end < to && differs(old, new, end) == changed)
            end++;
        add_rows(diff, changed ? '-' : ' ', old, from, end);
        if (changed)
            add_rows(diff, '+', new, from, end);
    }
}

/* patch reads a name in quotes as a string of C. */
static const char *quoted(const char *path)
{
    if (!strpbrk(path, " \"\\") && strcmp(path, string_safe(path)) == 0)
        return path;
    struct string text = {0};
    for (const unsigned char *byte = (const unsigned char *)path; *byte; byte++) {
        if (*byte < ' ' || *byte > '~' || *byte == '"' || *byte == '\\')
            string_add(&text, "\\%03o", *byte);
        else
            string_add(&text, "%c", *byte);
    }
    return string_printf("\"%s\"", string_end(&text));
}

const char *diff_of(const char *path, const char *before, const char *after)
{
    if (strcmp(before, after) == 0)
        return "";
    struct side old = split(before);
    struct side new = split(after);
    size_t rows = old.count > new.count ? old.count : new.count;
    old.first_row = rows - old.count;
    new.first_row = rows - new.count;

    struct string diff = {0};
    string_add(&diff, "--- %s\n+++ %s\n", quoted(path), quoted(path));
    for (size_t row = 0; row < rows; row++) {
        if (!differs(&old, &new, row))
            continue;
        size_t last = row;
        for (size_t next = row; next < rows && next <= last + 2 * CONTEXT + 1; next++)
            if (differs(&old, &new, next))
                last = next;
        add_hunk(&diff, &old, &new, row > CONTEXT ? row - CONTEXT : 0,
                 last + CONTEXT < rows ? last + CONTEXT + 1 : rows);
        row = last;
    }
    return string_end(&diff);
}

void diff_print(const char *diff)
{
    if (!isatty(STDOUT_FILENO)) {
        fputs(diff, stdout);
        return;
    }
    struct side side = split(diff);
    for (size_t i = 0; i < side.count; i++) {
        char *line = string_copy(side.lines[i].text, side.lines[i].length - 1);
        enum style style = *line == '-' ? STYLE_BAD : *line == '+' ? STYLE_GOOD : STYLE_PLAIN;
        while (line) {
            print_styled(stdout, style, string_safe(strsep(&line, "\t")));
            putchar(line ? '\t' : '\n');
        }
    }
}
