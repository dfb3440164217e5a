/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Text for people: 80 columns, and colour only on a terminal. Strings must be safe to print. */
#ifndef RESPLAN_CLI_UTIL_OUTPUT_H
#define RESPLAN_CLI_UTIL_OUTPUT_H

#include "cli/util/format.h"

#include <stdbool.h>
#include <stdio.h>

#define OUTPUT_COLUMNS 80

enum style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_FAINT,
    STYLE_GOOD,
    STYLE_NOTICE,
    STYLE_WARNING,
    STYLE_BAD,
};

/* How many columns the UTF-8 bytes take on a terminal; one a byte where libc cannot tell. */
size_t display_width(const char *bytes, size_t length);

void print_styled(FILE *stream, enum style style, const char *string);

/* Prints words from `column` on, and ends the line. Further lines start at `indent`. A word longer
 * than a line stays whole, so that a path can be copied. */
void print_wrapped(FILE *stream, enum style style, size_t column, size_t indent, const char *words);

/* A paragraph whose further lines are indented, with or without a label such as "Warning:". */
void print_paragraph(FILE *stream, enum style style, const char *format, ...) PRINTF_LIKE(3);
void print_labelled(FILE *stream, enum style style, const char *label, const char *words);

/* On standard output, one a line and never wrapped. */
void print_lines(const struct string_list *lines);

/* Flushes standard output. Where any write to it failed, says so and returns false. */
bool output_finish(void);

#endif
