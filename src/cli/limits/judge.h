/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Holds a job against all that a cluster has said. It asks nothing, so it can be run many times. */
#ifndef RESPLAN_CLI_LIMITS_JUDGE_H
#define RESPLAN_CLI_LIMITS_JUDGE_H

#include "cli/limits/job.h"
#include "cli/limits/verdict.h"

struct forecast judge(const struct facts *facts, const struct live_job *job);

/* Only the features, GPU model, nodes and reservation that a request names. */
struct forecast judge_names(const struct facts *facts, const struct request *typed);

/* A forecast of which nothing is known. */
struct forecast forecast_unknown(void);

/* Whether what slurmdbd knows can change the forecast. */
bool judge_needs_database(const struct facts *facts, const struct live_job *job);

/* For a request that the limits stop. One that only filled memory stops is not told to ask for
 * less. `cluster` is NULL for a job that reaches Slurm as typed. */
struct remedy remedy_find(const struct facts *facts, const struct cluster *cluster,
                          const struct request *request, const struct forecast *forecast);

#endif
