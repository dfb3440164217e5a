/* SPDX-License-Identifier: GPL-2.0-or-later */
/* For this folder alone: reads what scontrol prints as "Key=value Key=value" into a struct, by a
 * table of its members. */
#ifndef RESPLAN_CLI_SLURM_FIELDS_H
#define RESPLAN_CLI_SLURM_FIELDS_H

#include "cli/slurm/stream.h"

/* Above any node, and low enough that no sum over a cluster overflows. */
#define FIELD_NUMBER_MAX (INT64_C(1) << 36)

enum field_type {
    AS_TEXT,    /* const char *, safe to print; NULL where it is absent, "(null)" or "N/A" */
    AS_ALLOWED, /* the same, and NULL for "ALL" */
    AS_NUMBER,  /* int64_t; UNSET where it is absent or "UNLIMITED" */
    AS_MINUTES, /* int64_t, from slurm_limit_minutes() */
    AS_MOMENT,  /* int64_t, the seconds since 1970 of a local time */
    AS_YES,     /* bool */
    AS_TRES,    /* struct tres_list */
};

/* A table of these ends with a NULL key. */
struct record_field {
    const char *key;
    size_t offset;
    enum field_type type;
};

/* Makes the numbers of a struct that is all zeros UNSET. */
void fields_unset(const struct record_field *fields, void *record);

/* Sets each member whose key is in the text. A bad number is a fault of the stream, if that is not
 * NULL. */
void fields_read(const struct record_field *fields, void *record, const char *text,
                 struct slurm_stream *stream);

/* The same for one key and its value. */
void fields_set(const struct record_field *fields, void *record, const char *key, const char *value,
                struct slurm_stream *stream);

/* The first value of one key, as for AS_TEXT but not made safe to print. */
const char *field_text(const char *text, const char *key);

/* Ends the text before the mark, and returns what followed the mark, or "". */
char *text_cut_at(char *text, const char *mark);

bool text_starts_with(const char *text, const char *start);

#endif
