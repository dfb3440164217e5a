/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Why a pending job waits. */
#ifndef RESPLAN_CLI_CMD_WHY_WAITING_H
#define RESPLAN_CLI_CMD_WHY_WAITING_H

#include "cli/cmd/why/grant.h"
#include "cli/limits/verdict.h"

struct waiting {
    const char *reason;         /* Slurm's word for it; NULL if the controller does not show it */
    const char *words;          /* that in a sentence */
    struct judgement judgement; /* with the limits that hold it, and their usage */
};

struct waiting waiting_explain(const struct found_job *job, const struct grant *grant,
                               const struct slurm_source *source);

#endif
