/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The values that options have been given, and where. */
#ifndef RESPLAN_CLI_SBATCH_SETTINGS_H
#define RESPLAN_CLI_SBATCH_SETTINGS_H

#include "cli/sbatch/options.h"
#include "cli/sbatch/reading.h"

/* docs/scripts.md gives the reasons for these limits. */
#define VALUE_MAX_KIB 128
#define COMPONENTS_MAX 128

struct setting {
    const struct sbatch_option *option; /* NULL if it was not given */
    const char *text;                   /* NULL if it was given without a value */
    struct value value;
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
