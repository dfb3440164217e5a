/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job asked for and was granted, and the rules that led from one to the other. */
#ifndef RESPLAN_CLI_CMD_WHY_GRANT_H
#define RESPLAN_CLI_CMD_WHY_GRANT_H

#include "cli/cmd/why/job.h"
#include "cli/history/original.h"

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

#endif
