/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Many jobs, a line each. */
#ifndef RESPLAN_CLI_CMD_REVIEW_LIST_H
#define RESPLAN_CLI_CMD_REVIEW_LIST_H

#include "cli/cmd/review/advice.h"

struct listed_job {
    const struct past_job *job;
    const char *state; /* NULL for an array that did not end in one way */
    int64_t jobs;
    struct efficiency efficiency;
    int64_t held_cpu_seconds;
    int64_t saved_cpu_seconds;
    bool if_one_task; /* the saving holds only then */
};

struct job_list {
    struct listed_job *items;
    size_t count;
};

/* The jobs that have ended: in sacct's order, or with the greatest saving first. */
struct job_list job_list_make(const struct usage *usage, const struct review_settings *settings,
                              bool worst_first);

void job_list_print(const struct job_list *list, bool with_users);

#endif
