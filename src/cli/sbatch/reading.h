/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the parts of the reader share: places in the input, memory, and the list of findings. */
#ifndef RESPLAN_CLI_SBATCH_READING_H
#define RESPLAN_CLI_SBATCH_READING_H

#include "cli/sbatch/submission.h"

/* In rising order of precedence. */
enum layer {
    LAYER_SBATCH,
    LAYER_FOREIGN, /* #PBS and #BSUB */
    LAYER_VARIABLE,
    LAYER_COMMAND_LINE,
};

/* A line of a script, a variable, or the command line. */
struct line {
    enum layer layer;
    const char *source;
    int number;       /* 0 outside a script */
    const char *text; /* NULL outside a script; does not end in NUL */
    size_t length;
};

/* The bytes of a line that a correction replaces. */
struct span {
    const struct line *line;
    size_t start;
    size_t end;
};

struct word {
    const char *text; /* without its quotes */
    struct span span;
};

struct reading {
    struct submission *submission;
    struct arena *arena;
    struct correction *corrections; /* one for each finding */
    size_t reports;                 /* repeats included */
    size_t settings_made;           /* numbers settings in the order of reading */
};

/* Returns an empty submission, which lives in the reader's arena. */
struct submission *reading_start(struct reading *reading);

/* These take from the reader's arena, and end the program if memory runs out. */
void *reading_alloc(struct reading *reading, size_t count, size_t size);
char *reading_copy(struct reading *reading, const char *bytes, size_t length);
char *reading_format(struct reading *reading, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
char *reading_safe(struct reading *reading, const char *string); /* a copy that is safe to print */
struct span reading_span(struct reading *reading, struct line line); /* the whole of a kept copy */

/* The format for a user's string in a finding, which keeps a long one from crowding out the fix. */
#define QUOTED "\"%.80s\""

/* Adds a finding, unless the same one is there. The text is made safe to print. `replacement`
 * corrects the span, or is NULL. */
void report(struct reading *reading, struct span span, enum note_level level, const char *code,
            const char *replacement, const char *format, ...) __attribute__((format(printf, 6, 7)));

/* "line 4", "the command line", or a variable's name. */
const char *span_describe(struct reading *reading, struct span span);

/* Whether the list is full, so that there is no point in wording another finding. */
bool reading_is_full(const struct reading *reading);

/* Whether the input is refused, with so many faults that reading on is of no use. */
bool reading_gave_up(const struct reading *reading);

/* Writes the corrected lines and sorts the findings by place. */
void reading_finish(struct reading *reading);

#endif
