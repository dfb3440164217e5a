/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Records that scontrol prints as "Key=value Key=value", kept as text and read by key. */
#ifndef RESPLAN_CLI_SLURM_FIELDS_H
#define RESPLAN_CLI_SLURM_FIELDS_H

#include "cli/slurm/stream.h"
#include "cli/slurm/values.h"

/* Reads every line, made safe to print, and closes the stream. A NULL stream is one that could not
 * be opened, and leaves the failure alone. */
bool slurm_read_lines(struct slurm_stream *stream, struct string_list *lines,
                      struct failure *failure);

/* The first value of a key. NULL for a NULL record, and where it is absent, "(null)" or "N/A". */
const char *field_text(const char *record, const char *key);

bool field_is(const char *record, const char *key, const char *value);

/* The number that the value starts with, or UNSET. */
int64_t field_number(const char *record, const char *key);

/* "[DAYS-]HH:MM:SS" in minutes, TIME_UNLIMITED for "UNLIMITED", or UNSET. */
int64_t field_minutes(const char *record, const char *key);

/* The first record whose key has that value, or NULL. */
const char *records_find(const struct string_list *records, const char *key, const char *value);

/* One entry of "cpu=50(4),mem=100G,gres/gpu=N(0)", or the whole of "3(1)". */
struct tres_entry {
    const char *name; /* "" where it has none */
    double value;     /* as written; negative for "N" */
    double unit;      /* what its suffix stands for: MiB for memory, else ones */
    int64_t used;     /* in the parentheses, or 0 */
};

/* Reads one entry and moves *cursor past it. False at the end; a NULL list is empty. */
bool tres_next(const char **cursor, struct tres_entry *entry);

#endif
