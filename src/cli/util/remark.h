/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whatever a command says beside its figures: a planner's note, a fault in a script, advice, a
 * mismatch with the cluster, or why it failed. print/remark_output.h prints them. */
#ifndef RESPLAN_CLI_UTIL_REMARK_H
#define RESPLAN_CLI_UTIL_REMARK_H

#include "cli/util/format.h"
#include "core/plan.h"

/* Another request, with what the planner made of it. */
struct suggestion {
    struct request request;
    struct plan plan;
};

/* The strings are safe to print. What follows the text may be NULL or 0. */
struct remark {
    enum note_level level;
    const char *code;   /* for JSON: "unknown_option" */
    const char *text;   /* in whole sentences */
    const char *source; /* a script's name, "command line", or a variable's name */
    int line;           /* in a script */
    const char *fix;    /* the corrected line, to be copied */
    const char *remedy; /* or else what to do, in words */
    const struct suggestion *suggestion;
};

/* Start from all zeros. */
struct remarks {
    struct remark *items;
    size_t count;
};

/* These return the new remark, which is good until the next is added. Whatever is formatted here is
 * made safe to print. */
struct remark *remarks_push(struct remarks *remarks, struct remark remark);
struct remark *remarks_add(struct remarks *remarks, enum note_level level, const char *code,
                           const char *format, ...) PRINTF_LIKE(4);
struct remark *remarks_add_note(struct remarks *remarks, const struct note *note);

/* Gives the last remark its remedy. */
void remarks_remedy(struct remarks *remarks, const char *format, ...) PRINTF_LIKE(2);

int64_t remarks_count(const struct remarks *remarks, enum note_level level);

/* Takes the later warnings with the text of the one at `first` out of the list, and names up to
 * `lines_max` of their lines in it. Those of one text must be in the order of their lines. */
void remarks_gather_like(struct remarks *remarks, size_t first, size_t lines_max);

/* The name that JSON uses: "warning". */
const char *note_level_name(enum note_level level);

#endif
