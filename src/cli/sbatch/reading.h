/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One pass over a job's input: the places in it, the remarks and corrections that it has earned,
 * and the values that it gives to options. */
#ifndef RESPLAN_CLI_SBATCH_READING_H
#define RESPLAN_CLI_SBATCH_READING_H

#include "cli/sbatch/options.h"
#include "cli/util/remark.h"

#define REMARKS_MAX 100 /* one more says that the rest were left out */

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
    /* Also set for a script that is read alone. $SLURM_HOSTFILE is then not the job's. */
    bool of_past_job;
    struct loaded loaded;
    struct remarks remarks;
    struct correction corrections[REMARKS_MAX + 1]; /* one for each remark */
    struct correction unlisted;                     /* that of a remark which was left out */
    bool met_unknown_option;
    bool invalid;            /* a remark is an error */
    const char *script_name; /* safe to print; NULL without a script */
    size_t reports;          /* repeats included */
    size_t settings_made;    /* numbers settings in the order of reading */
};

char *reading_safe(const char *string);     /* safe to print, and cut if it is very long */
struct span span_of_line(struct line line); /* the whole of a kept copy */
char *span_text(struct span span);          /* of a span in a script */

/* The format for a user's string in a remark, which keeps a long one from crowding out the fix. */
#define QUOTED "\"%.80s\""

/* Adds a remark, unless the same one is there. The text is made safe to print. `replacement`
 * corrects the span, or is NULL. Returns that correction, for the caller to call it sure. */
struct correction *report(struct reading *reading, struct span span, enum note_level level,
                          const char *code, const char *replacement, const char *format, ...)
    PRINTF_LIKE(6);

/* "line 4", "the command line", or a variable's name. */
const char *span_describe(struct span span);

/* Whether the list is full, so that there is no point in wording another remark. */
bool reading_is_full(const struct reading *reading);

/* Whether the input is refused, with so many faults that reading on is of no use. */
bool reading_gave_up(const struct reading *reading);

/* A script's line with all of its corrections made, and every other byte as it was. NULL if it has
 * none. *sure is cleared unless all of them are. */
const char *reading_corrected_line(const struct reading *reading, int number, bool *sure);

/* Sorts the remarks by place, and makes one of like warnings. That ends the corrections' use. */
void reading_finish(struct reading *reading);

/* Linux's limit on an argument, and Slurm's on a heterogeneous job. */
#define VALUE_MAX_KIB 128
#define COMPONENTS_MAX 128

struct setting {
    const struct sbatch_option *option; /* NULL if it was not given */
    const char *text;                   /* NULL if it was given without a value */
    struct option_value value;
    struct span span;
    size_t order;
    bool faulty;      /* the value was refused, and means nothing */
    bool extends;     /* the value holds the one that it replaces */
    bool provisional; /* from a later part of the command line; does not count as typed */
    bool off;         /* a variable that turns a flag off */
};

struct settings {
    struct setting of[KEY_COUNT];
};

/* The settings of one layer, for each component that it names. */
struct components {
    struct settings *at[COMPONENTS_MAX];
    size_t count;
};

/* Starts a component. Past the limit it reports that, and the last one goes on. */
struct settings *components_add(struct reading *reading, struct components *components,
                                struct span span);

/* Checks a value, reports what is wrong with it, and keeps it. text is NULL for no value. */
void settings_put(struct reading *reading, struct settings *settings,
                  const struct sbatch_option *option, const char *text, struct span span);

/* Lays the settings of a higher layer over others. */
void settings_overlay(struct reading *reading, struct settings *settings,
                      const struct settings *higher);

/* NULL where the option was not given. */
const struct setting *setting_of(const struct settings *settings, enum option_key key);
const char *setting_text(const struct settings *settings, enum option_key key);

/* UNSET where the option was not given, or its value was refused. */
int64_t setting_number(const struct settings *settings, enum option_key key);

/* Whether sbatch takes in a after b. Something that was not given, NULL, comes first. */
bool setting_is_later(const struct setting *a, const struct setting *b);

/* Whether the option was given in the script or on the command line, which sbatch's checks treat
 * alike, and not in a variable. */
bool setting_is_typed(const struct settings *settings, enum option_key key);

#endif
