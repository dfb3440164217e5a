/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/util/output.h"

#include "cli/util/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

#define HANGING_INDENT 2

static bool wants_colour(FILE *stream)
{
    const char *no_color = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    if ((no_color && *no_color) || (terminal && strcmp(terminal, "dumb") == 0))
        return false;
    return isatty(fileno(stream));
}

/* Returns whether end_style() has anything to undo. */
static bool begin_style(FILE *stream, enum style style)
{
    static const char *const codes[] = {
        [STYLE_BOLD] = "1",    [STYLE_FAINT] = "2",      [STYLE_GOOD] = "32",
        [STYLE_NOTICE] = "36", [STYLE_WARNING] = "1;33", [STYLE_BAD] = "1;31",
    };
    if (style == STYLE_PLAIN || !wants_colour(stream))
        return false;
    fprintf(stream, "\033[%sm", codes[style]);
    return true;
}

static void end_style(FILE *stream, bool begun)
{
    if (begun)
        fputs("\033[0m", stream);
}

size_t display_width(const char *bytes, size_t length)
{
    wchar_t *characters = allocate(length + 1, sizeof(*characters));
    size_t count = mbsnrtowcs(characters, &bytes, length, length, &(mbstate_t){0});
    int width = count <= length ? wcswidth(characters, count) : -1;
    return width < 0 ? length : (size_t)width;
}

void print_styled(FILE *stream, enum style style, const char *string)
{
    /* Keeps the two streams in order where they go to one place. */
    if (stream == stderr)
        fflush(stdout);
    bool begun = begin_style(stream, style);
    fputs(string, stream);
    end_style(stream, begun);
}

void print_wrapped(FILE *stream, enum style style, size_t column, size_t indent, const char *words)
{
    if (stream == stderr)
        fflush(stdout);
    bool begun = begin_style(stream, style);
    while (*words) {
        size_t gap = strspn(words, " ");
        size_t length = gap + strcspn(words + gap, " ");
        size_t width = display_width(words, length);
        if (gap > 0 && column > indent && column + width > OUTPUT_COLUMNS) {
            fprintf(stream, "\n%*s", (int)indent, "");
            column = indent;
            words += gap;
            continue;
        }
        fwrite(words, 1, length, stream);
        column += width;
        words += length;
    }
    end_style(stream, begun);
    fputc('\n', stream);
}

void print_paragraph(FILE *stream, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *words = string_vprintf(format, arguments);
    va_end(arguments);
    print_wrapped(stream, style, 0, HANGING_INDENT, words);
}

void print_labelled(FILE *stream, enum style style, const char *label, const char *words)
{
    print_styled(stream, style, label);
    char *spaced = string_printf(" %s", words);
    print_wrapped(stream, STYLE_PLAIN, display_width(label, strlen(label)), HANGING_INDENT, spaced);
}

void print_lines(const struct string_list *lines)
{
    for (size_t i = 0; i < lines->count; i++)
        puts(lines->items[i]);
}

bool output_finish(void)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    fprintf(stderr, "resplan: cannot write to standard output: %s\n", strerror(errno));
    return false;
}
