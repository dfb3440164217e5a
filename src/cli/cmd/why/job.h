/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One job as Slurm has it, from the controller while that knows it and from sacct; what it asked
 * for and was granted, with the rules that led from one to the other; and why it waits. */
#ifndef RESPLAN_CLI_CMD_WHY_JOB_H
#define RESPLAN_CLI_CMD_WHY_JOB_H

#include "cli/history/original.h"
#include "cli/limits/judge.h"

struct found_job {
    struct sacct_record record; /* its `held` is unset until it has started */
    struct shown_job shown;
    bool pending;
};

/* For an array or a heterogeneous job as a whole, it finds the first record. The failure's code is
 * job_not_found where neither knows the id. */
bool job_find(struct found_job *job, const struct slurm_source *source, const char *id,
              struct failure *failure);

struct grant {
    const struct cluster *cluster;
    struct original original;
    struct plan plan;      /* of the original request, under today's policy */
    bool explained;        /* that plan is what the job got */
    struct totals asked;   /* memory is UNSET where none, or all, was asked */
    struct totals granted; /* what it holds, or will ask of the scheduler */
    struct remarks remarks;
};

struct grant *grant_explain(const struct found_job *job, const struct cluster *cluster);

struct waiting {
    const char *reason;       /* Slurm's word for it; NULL if the controller does not show it */
    const char *words;        /* that in a sentence */
    struct forecast forecast; /* with the limits that hold it, and their usage */
};

struct waiting waiting_explain(const struct found_job *job, const struct grant *grant,
                               const struct slurm_source *source);

#endif
