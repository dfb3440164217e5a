/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A plan's reasons, held as data. note.c alone turns them into words. */
#ifndef RESPLAN_CORE_NOTE_H
#define RESPLAN_CORE_NOTE_H

#include "core/policy.h"
#include "core/text.h"

/* No note's text is longer. */
#define NOTE_TEXT_MAX 1024

enum note_level {
    LEVEL_CHANGE,
    LEVEL_WARNING,
    LEVEL_ADVICE,
    LEVEL_ERROR,
};

enum note_code {
    NOTE_UNMANAGED,
};

/* What the figures mean is given by the code's template in note.c. */
struct note {
    enum note_code code;
    const struct node_type *type;
    const char *name; /* borrowed from the request or the policy; need not end in NUL */
    size_t name_length;
    int64_t figures[5];
};

enum note_level note_level(const struct note *note);

/* The names that JSON uses: "change", "cpus_raised". */
const char *note_level_name(enum note_level level);
const char *note_code_name(const struct note *note);

/* Adds whole sentences on one line, safe to print. */
void note_describe(const struct note *note, struct text *text);

/* "standard", "high-memory", "GPU": a type's name as it reads before the word "node". */
void node_type_describe(const struct node_type *type, struct text *text);

#endif
