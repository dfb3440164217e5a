/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kinds of value that sbatch's options take, each accepted as sbatch accepts it. */
#ifndef RESPLAN_CLI_SBATCH_VALUES_H
#define RESPLAN_CLI_SBATCH_VALUES_H

#include <stdbool.h>
#include <stdint.h>

/* What a value means. Which parts are used is said beside each kind. */
struct value {
    int64_t part[3];
};

struct value_kind {
    bool (*read)(const char *text, struct value *value);
    const char *expects;         /* completes "--option takes ..." */
    const char *const *keywords; /* ends in NULL; for "did you mean", or NULL */
};

enum distribution {
    DISTRIBUTION_OTHER,
    DISTRIBUTION_ARBITRARY,
    DISTRIBUTION_PLANE,
};

enum hint_flag {
    HINT_ONE_THREAD = 1,
    HINT_ONE_CORE = 2,
    HINT_ANY_LAYOUT = 4,
    HINT_SHARED_CORES = 8,
};

/* numbers.c */
extern const struct value_kind VALUE_POSITIVE; /* the number */
extern const struct value_kind VALUE_COUNT;    /* the number, which may be 0 */
extern const struct value_kind VALUE_BIT;
extern const struct value_kind VALUE_SIZE;     /* MiB */
extern const struct value_kind VALUE_DURATION; /* minutes, or TIME_UNLIMITED */
extern const struct value_kind VALUE_NODES;    /* the fewest, and the most or UNSET */
extern const struct value_kind VALUE_LAYOUT;   /* sockets, cores and threads, each maybe UNSET */
extern const struct value_kind VALUE_NICE;
extern const struct value_kind VALUE_PRIORITY;
extern const struct value_kind VALUE_SWITCHES;
extern const struct value_kind VALUE_USER_ENV;

/* keywords.c */
extern const struct value_kind VALUE_EXCLUSIVE;    /* 1 for whole nodes */
extern const struct value_kind VALUE_DISTRIBUTION; /* enum distribution, and a plane's size */
extern const struct value_kind VALUE_HINT;         /* enum hint_flag */
extern const struct value_kind VALUE_MAIL_TYPE;
extern const struct value_kind VALUE_YES_NO;
extern const struct value_kind VALUE_NO_KILL;
extern const struct value_kind VALUE_OPEN_MODE;
extern const struct value_kind VALUE_GRES_FLAGS;
extern const struct value_kind VALUE_SIGNAL; /* seconds, and 1 for the batch script alone */
extern const struct value_kind VALUE_PROFILE;
extern const struct value_kind VALUE_MEM_BIND;
extern const struct value_kind VALUE_ACCOUNTING;
extern const struct value_kind VALUE_CPU_FREQUENCY;
extern const struct value_kind VALUE_GPU_BIND;

/* dates.c */
extern const struct value_kind VALUE_DATE;

/* Reads a number as strtol does, and moves *text past it. With no digits that is 0. */
int64_t take_number(const char **text);

/* Moves *text past the prefix if it starts with it, in any case. */
bool take_prefix(const char **text, const char *prefix);

bool is_blank(const char *text);

#endif
