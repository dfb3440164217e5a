/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job needs next time. Where the records cannot show what it used, that is what it had. */
#ifndef RESPLAN_CLI_CMD_REVIEW_NEEDS_H
#define RESPLAN_CLI_CMD_REVIEW_NEEDS_H

#include "cli/cmd/review/summary.h"

enum memory_basis {
    MEMORY_PEAK,   /* with headroom */
    MEMORY_KILLED, /* twice what was too little */
    MEMORY_HELD,   /* the peak is in doubt */
    MEMORY_SRUN,   /* what its srun lines ask for */
    MEMORY_SPREAD, /* the peak of all nodes, since the tasks may land on any */
};

struct needs {
    struct request request; /* with no memory; one task a node where the tasks are unknown */
    int64_t least_mib;      /* this and the next on each node */
    int64_t wanted_mib;
    enum memory_basis basis;
};

int64_t with_headroom(int64_t amount, int64_t percent);

/* The job's tasks, or UNSET. */
int64_t needs_tasks(const struct past_job *job, const struct summary *summary);

/* `tasks` may be UNSET. */
struct needs needs_of(const struct past_job *job, const struct summary *summary, int64_t tasks,
                      int64_t headroom_percent);

/* Whether one step's peak is about the limit, which the cache of files fills up to. */
bool needs_peak_at_limit(const struct summary *summary);

/* A time limit for a run on so many CPUs, or UNSET unless that is well below the present one. */
int64_t needs_shorter_minutes(const struct past_job *job, const struct summary *summary,
                              int64_t cpus);

/* A longer one for a job that ran out of time or nearly so; else UNSET. */
int64_t needs_longer_minutes(const struct summary *summary);

#endif
