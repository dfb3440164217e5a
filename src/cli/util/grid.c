/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/util/grid.h"

#include "cli/util/memory.h"

#include <assert.h>
#include <string.h>

#define GAP 2
/* Leaves a wrapped cell room for more than a word a line. */
#define WRAP_INDENT_MAX (OUTPUT_COLUMNS - 20)

struct row {
    enum style style;
    const char **cells;
    size_t count;
};

struct grid {
    const char *alignments;
    size_t *widths;
    struct row *rows;
    size_t row_count;
};

struct grid *grid_create(const char *alignments)
{
    struct grid *grid = allocate(1, sizeof(*grid));
    grid->alignments = alignments;
    grid->widths = allocate(strlen(alignments), sizeof(*grid->widths));
    return grid;
}

void grid_row(struct grid *grid, enum style style)
{
    grid->rows = array_grow(grid->rows, grid->row_count, sizeof(*grid->rows));
    grid->rows[grid->row_count++] = (struct row){.style = style};
}

/* Returns its column. */
static size_t add_cell(struct grid *grid, const char *cell)
{
    struct row *row = &grid->rows[grid->row_count - 1];
    assert(row->count < strlen(grid->alignments));
    row->cells = array_grow(row->cells, row->count, sizeof(*row->cells));
    row->cells[row->count] = cell;
    return row->count++;
}

void grid_cell(struct grid *grid, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *cell = string_vprintf(format, arguments);
    va_end(arguments);
    size_t width = display_width(cell, strlen(cell));
    size_t column = add_cell(grid, cell);
    if (width > grid->widths[column])
        grid->widths[column] = width;
}

void grid_rest(struct grid *grid, const char *words)
{
    add_cell(grid, words);
}

void grid_headings(struct grid *grid, const char *headings)
{
    grid_row(grid, STYLE_FAINT);
    for (const char *end = headings; *end; headings = end + 1) {
        end = strchrnul(headings, '|');
        grid_cell(grid, "%.*s", (int)(end - headings), headings);
    }
}

static void print_row(const struct grid *grid, const struct row *row)
{
    size_t count = row->count;
    while (count > 0 && row->cells[count - 1][0] == '\0')
        count--;
    size_t printed = 0;
    size_t edge = GAP;
    for (size_t i = 0; i < count; i++) {
        size_t width = display_width(row->cells[i], strlen(row->cells[i]));
        size_t start = edge;
        if (grid->alignments[i] == 'r' && width < grid->widths[i])
            start += grid->widths[i] - width;
        printf("%*s", (int)(start - printed), "");
        if (i + 1 == count) {
            size_t indent = start < WRAP_INDENT_MAX ? start : WRAP_INDENT_MAX;
            print_wrapped(stdout, row->style, start, indent, row->cells[i]);
            return;
        }
        print_styled(stdout, row->style, row->cells[i]);
        printed = start + width;
        edge += grid->widths[i] + GAP;
    }
    putchar('\n');
}

void grid_print(struct grid *grid)
{
    for (size_t i = 0; i < grid->row_count; i++)
        print_row(grid, &grid->rows[i]);
}
