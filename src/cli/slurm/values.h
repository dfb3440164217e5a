/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kinds of value that Slurm's commands print, whichever command it is. A slurm_read_ function
 * takes a whole value, returns false if it is not of that kind, and allocates nothing. */
#ifndef RESPLAN_CLI_SLURM_VALUES_H
#define RESPLAN_CLI_SLURM_VALUES_H

#include "cli/util/list.h"
#include "core/count.h"

/* Slurm keeps counts and times in 32 bits, so the product of two cannot overflow unnoticed. */
#define SLURM_COUNT_MAX INT64_C(0xFFFFFFFF)

/* "12", "1.50K". */
bool slurm_read_count(const char *text, int64_t *count);

/* "[DAYS-][HH:]MM:SS[.mmm]", to the nearest second. */
bool slurm_read_duration(const char *text, int64_t *seconds);

/* "2026-11-30T14:05:09", the same with a space, or the seconds since 1970, as seconds in no
 * particular time zone. Leaves *moment alone for "Unknown" and "None". */
bool slurm_read_moment(const char *text, int64_t *moment);

/* A time limit in minutes, rounded up. TIME_UNLIMITED for "UNLIMITED"; UNSET for NULL and for any
 * other word. */
int64_t slurm_limit_minutes(const char *text);

/* One entry of a TRES list such as "cpu=4,mem=20G,gres/gpu=1". It points into the list. */
struct tres_text {
    struct item name; /* empty where the entry has no equals sign */
    struct item value;
};

/* Reads one entry, even an empty one, and moves *cursor past it. *cursor is NULL after the last,
 * and the next call returns false. */
bool tres_split(const char **cursor, struct tres_text *entry);

/* An entry of limits or weights, "cpu=50(4),mem=100G,gres/gpu=N(0)", or the whole of "3(1)". */
struct tres {
    const char *name; /* "" where it has none */
    double value;     /* as written; negative for "N" */
    double unit;      /* what its suffix stands for: MiB for memory, else ones */
    int64_t used;     /* in the parentheses, or 0 */
};

struct tres_list {
    struct tres *items;
    size_t count;
};

/* NULL is an empty list. */
struct tres_list tres_list_read(const char *text);

/* The entry of that name, in any case; NULL if there is none. */
const struct tres *tres_find(const struct tres_list *list, const char *name);

/* Of a node's Gres or GresUsed, the entries that are never used up, or else the others. Drops what
 * gres.h does not know: "(S:0-1)", "(IDX:0,2)", the model "(null)" and the mark no_consume. */
const char *gres_list_plain(const char *list, bool lasting);

/* A computed figure, cut to a whole count as Slurm cuts it. Saturates. */
int64_t count_of_real(double value);

#endif
