/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The columns that a header of sacct names, and how the text of a record divides among them.
 *
 * sacct escapes nothing, so free text can hold the delimiter. A record with too many delimiters is
 * divided so that every other column gets a value of its kind. Where commas delimit, the same goes
 * for lists of partitions and nodes. A file that went through a spreadsheet or a CSV library may
 * have its values in quotes. */
#ifndef RESPLAN_CLI_SLURM_SACCT_HEADER_H
#define RESPLAN_CLI_SLURM_SACCT_HEADER_H

#include "cli/slurm/sacct/record.h"

#define HEADER_COLUMNS_MAX 256
#define HEADER_PIECES_MAX 4096 /* between the delimiters of one record */

struct header {
    char delimiter[32];
    size_t delimiter_length;
    bool commas;    /* are the delimiter */
    bool may_quote; /* a value in double quotes is one of CSV */
    enum column columns[HEADER_COLUMNS_MAX];
    bool stretches[HEADER_COLUMNS_MAX]; /* its values can hold the delimiter */
    size_t count;
    uint64_t present; /* a COLUMN_BIT for each */
    uint64_t needed;  /* those of them that a record is of no use without; set by the caller */
};

/* Changes the line. Returns NULL, or why it is not a header of sacct -P or -p. */
const char *header_read(struct header *header, char *line);

size_t header_count_delimiters(const struct header *header, const char *line);

/* Whether the line starts as a record does, in the needed columns before any free text. */
bool header_starts_record(const struct header *header, const char *line);

/* Fills the record, which borrows from `text` and changes it. Returns NULL, or why that cannot be
 * done in exactly one way. With `lenient`, a column that is not needed may hold anything. */
const char *header_divide(const struct header *header, char *text, bool lenient,
                          struct sacct_record *record);

#endif
