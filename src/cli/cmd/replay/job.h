/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One past job, as it ran and as it would have run under the policy. */
#ifndef RESPLAN_CLI_CMD_REPLAY_JOB_H
#define RESPLAN_CLI_CMD_REPLAY_JOB_H

#include "cli/history/original.h"
#include "cli/limits/job.h"

/* How a plan differs from its request. */
enum effect {
    EFFECT_UNCHANGED, /* but for memory that is filled up to the ratio */
    EFFECT_RAISED,
    EFFECT_REDIRECTED, /* and maybe raised too */
    EFFECT_REFUSED,
    EFFECT_UNMANAGED,
    EFFECT_COUNT,
};

/* It lasts only until the next record is read. */
struct replayed {
    const struct sacct_record *record;
    bool is_new;       /* else the record only adds time to a job that was counted before */
    bool is_first_run; /* it started, and no earlier record of the job had */
    int64_t seconds;   /* that no earlier record had */
    struct original original;
    struct plan plan;
    enum effect effect;
    struct amounts before;
    /* A refused job would be submitted again somehow, so it counts the same before and after. */
    struct amounts after;
    const char *partition_after; /* the record's own pointer, unless the job would move */
};

#endif
