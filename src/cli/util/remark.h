/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whatever an answer says beside its figures: the planner's notes, findings and advice. */
#ifndef RESPLAN_CLI_UTIL_REMARK_H
#define RESPLAN_CLI_UTIL_REMARK_H

#include "core/plan.h"

/* Another request, with what the planner made of it. */
struct suggestion {
    struct request request;
    struct plan plan;
};

/* Owns its text, source, fix and suggestion. The strings are safe to print. */
struct remark {
    enum note_level level;
    const char *code;
    char *text;
    char *source; /* as in struct finding, or NULL */
    int line;
    char *fix; /* the corrected line, or NULL */
    struct suggestion *suggestion;
};

struct remarks {
    struct remark *items;
    size_t count;
};

/* The result is good until the next is added. */
struct remark *remarks_add(struct remarks *remarks, enum note_level level, const char *code,
                           const char *text);
void remarks_printf(struct remarks *remarks, enum note_level level, const char *code,
                    const char *format, ...) __attribute__((format(printf, 4, 5)));
void remarks_add_note(struct remarks *remarks, const struct note *note);

bool remarks_have(const struct remarks *remarks, enum note_level level);

void remarks_clear(struct remarks *remarks);

#endif
