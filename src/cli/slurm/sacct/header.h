/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The columns that a header of sacct names, and how the text of a record divides among them.
 *
 * sacct escapes nothing, so free text can hold the delimiter. A record with too many delimiters is
 * divided so that every other column gets a value of its kind. */
#ifndef RESPLAN_CLI_SLURM_SACCT_HEADER_H
#define RESPLAN_CLI_SLURM_SACCT_HEADER_H

#include "cli/slurm/sacct/record.h"
#include "core/text.h"

#define HEADER_COLUMNS_MAX 256
#define HEADER_PIECES_MAX 4096 /* between the delimiters of one record */

struct header {
    char delimiter[32];
    size_t delimiter_length;
    enum column columns[HEADER_COLUMNS_MAX];
    size_t count;
    uint64_t present; /* a COLUMN_BIT for each */
};

/* Changes the line. Where it is not one of sacct -P or -p, adds the cause and the fix to *fault
 * and returns false. */
bool header_read(struct header *header, char *line, struct text *fault);

size_t header_count_delimiters(const struct header *header, const char *line);

/* Whether the line starts as a record does, as far as the first column of free text. */
bool header_starts_record(const struct header *header, const char *line);

/* Fills the record, which borrows from `text` and changes it. Where that cannot be done, or in more
 * than one way, adds the cause to *fault and returns false. */
bool header_divide(const struct header *header, char *text, struct sacct_record *record,
                   struct text *fault);

#endif
