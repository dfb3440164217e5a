/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A table whose columns line up. The last cell of a row wraps within its column. */
#ifndef RESPLAN_CLI_UTIL_GRID_H
#define RESPLAN_CLI_UTIL_GRID_H

#include "cli/util/format.h"
#include "cli/util/output.h"

/* One letter a column: 'l' or 'r' for the side that its cells keep to. The string is borrowed. */
struct grid *grid_create(const char *alignments);

/* Starts a row. Cells that are not added stay blank. */
void grid_row(struct grid *grid, enum style style);

/* Adds the row's next cell, which must be safe to print. */
void grid_cell(struct grid *grid, const char *format, ...) PRINTF_LIKE(2);

/* Adds a last cell that runs over the remaining columns and widens none of them. */
void grid_rest(struct grid *grid, const char *words);

/* Starts a faint row of headings, given with '|' between them. */
void grid_headings(struct grid *grid, const char *headings);

/* Prints on standard output, indented. */
void grid_print(struct grid *grid);

#endif
