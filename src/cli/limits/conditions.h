/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The options that do not shape a job, and so are not in its request, but that can make Slurm hold
 * or refuse it in whatever partition. */
#ifndef RESPLAN_CLI_LIMITS_CONDITIONS_H
#define RESPLAN_CLI_LIMITS_CONDITIONS_H

#include "cli/limits/verdict.h"
#include "cli/sbatch/submission.h"

/* The strings are safe to print, and NULL where the option was not given. */
struct conditions {
    const char *dependency;
    const char *licenses;
    int64_t array_size; /* these two are UNSET without an array */
    int64_t highest_index;
    bool held;
    struct string_list unchecked; /* such options as resplan cannot check, without their dashes */
};

struct conditions conditions_of(const struct submission *submission, size_t component);

/* Adds to the facts the licences and jobs that they name, if any. */
void conditions_ask(struct facts *facts, const struct conditions *conditions);

/* It asks nothing. `alone` is as in a live_job. */
struct forecast judge_conditions(const struct facts *facts, const struct conditions *conditions,
                                 bool alone);

#endif
