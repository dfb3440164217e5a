/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the parts of the reader share: places in the input, and the list of findings. */
#ifndef RESPLAN_CLI_SBATCH_READING_H
#define RESPLAN_CLI_SBATCH_READING_H

#include "cli/sbatch/client.h"
#include "cli/util/remark.h"

#define FINDINGS_MAX 100 /* one more says that the rest were left out */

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

struct correction {
    struct span span;
    const char *replacement;
    bool sure; /* it is the one right answer, and no guess */
};

/* What a script's file held. A pipe gives that only once. */
struct loaded {
    const char *name;
    char *bytes;
    size_t length;
};

/* Start from all zeros. */
struct reading {
    struct client client;
    bool of_past_job; /* or of a script alone: $SLURM_HOSTFILE is ours, and not the job's */
    struct loaded loaded;
    struct remarks findings;
    struct correction corrections[FINDINGS_MAX + 1]; /* one for each finding */
    struct correction unlisted;                      /* that of a finding which was left out */
    bool met_unknown_option;
    bool invalid;            /* one of them is an error */
    const char *script_name; /* safe to print; NULL without a script */
    size_t reports;          /* repeats included */
    size_t settings_made;    /* numbers settings in the order of reading */
};

char *reading_safe(const char *string);     /* safe to print, and cut if it is very long */
struct span span_of_line(struct line line); /* the whole of a kept copy */
char *span_text(struct span span);          /* of a span in a script */

/* The format for a user's string in a finding, which keeps a long one from crowding out the fix. */
#define QUOTED "\"%.80s\""

/* Adds a finding, unless the same one is there. The text is made safe to print. `replacement`
 * corrects the span, or is NULL. Returns that correction, for the caller to call it sure. */
struct correction *report(struct reading *reading, struct span span, enum note_level level,
                          const char *code, const char *replacement, const char *format, ...)
    PRINTF_LIKE(6);

/* "line 4", "the command line", or a variable's name. */
const char *span_describe(struct span span);

/* Whether the list is full, so that there is no point in wording another finding. */
bool reading_is_full(const struct reading *reading);

/* Whether the input is refused, with so many faults that reading on is of no use. */
bool reading_gave_up(const struct reading *reading);

/* A script's line with all of its corrections made, and every other byte as it was. NULL if it has
 * none. *sure is cleared unless all of them are. */
const char *reading_corrected_line(const struct reading *reading, int number, bool *sure);

/* Sorts the findings by place, and makes one of like warnings. That ends the corrections' use. */
void reading_finish(struct reading *reading);

#endif
