/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The records that sacct prints, live or saved, one at a time and in bounded memory.
 *
 * The header names the columns and shows the delimiter. The reader gathers the lines of a record,
 * of which there are several where free text holds a line break. header.c divides that text among
 * the columns, and record.c reads each value. */
#ifndef RESPLAN_CLI_SLURM_SACCT_READER_H
#define RESPLAN_CLI_SLURM_SACCT_READER_H

#include "cli/slurm/sacct/record.h"
#include "cli/slurm/stream.h"
#include "cli/util/remark.h"

#define SACCT_OPTIONS_MAX 8
/* Between these columns of free text stand times, which are never blank and unlike any piece of a
 * command line. So a record that holds the delimiter divides in one way only. */
#define SACCT_LAST_COLUMNS "Constraints,Start,SubmitLine,End,AdminComment,ElapsedRaw"

struct sacct_query {
    const char *command; /* resplan's, for messages */
    const char *format;  /* "--format=JobID,..." */
    const char *options[SACCT_OPTIONS_MAX];
    /* Sets of COLUMN_BITs, ending in 0. Saved output must have a column of each set. */
    const uint64_t *needs;
};

struct sacct_reader;

/* NULL with a failure. The query must outlive the reader. */
struct sacct_reader *sacct_open(const struct slurm_source *source, const struct sacct_query *query,
                                struct failure *failure);

/* The next record, which lasts until the next call; NULL at the end. One that cannot be read is
 * counted and passed over, so that one odd job does not cost a month's report. So is a
 * value in a column that is not needed. */
const struct sacct_record *sacct_next(struct sacct_reader *reader);

/* How much of a saved file has been read; UNSET for any other source. */
int64_t sacct_percent_read(const struct sacct_reader *reader);

/* Ends the reading, and adds a warning if records were passed over. False with a failure if the
 * source failed, or if it had records and none could be read. */
bool sacct_close(struct sacct_reader *reader, struct remarks *remarks, struct failure *failure);

#endif
