/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One job in one partition, while it is held against the cluster's rules. */
#ifndef RESPLAN_CLI_LIMITS_TRIAL_H
#define RESPLAN_CLI_LIMITS_TRIAL_H

#include "cli/limits/job.h"
#include "cli/limits/verdict.h"
#include "cli/slurm/facts.h"

struct trial {
    const struct facts *facts;
    const struct live_job *job;
    const char *partition;                 /* its record */
    const struct association *association; /* these three may be NULL */
    const struct qos *qos;
    const struct qos *partition_qos;
    int64_t minutes;      /* its time limit, which may be TIME_UNLIMITED */
    bool time_is_open;    /* Slurm may give it less time than that */
    bool may_never_start; /* so waiting for other jobs may not be enough */
    struct judgement judgement;
};

/* Notes what stands in the job's way, in a sentence that gets its capital here. Only a few are
 * kept, and an error drives out all that is less grave. */
void trial_object(struct trial *trial, enum verdict verdict, const char *code, const char *format,
                  ...) PRINTF_LIKE(4);

/* "2-00:00:00", as Slurm prints a time limit. */
const char *time_phrase(int64_t minutes);

#endif
