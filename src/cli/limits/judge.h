/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Holds a job against all that a cluster has said. Only judge_ask() asks anything. The rest depend
 * on their arguments alone, even for the time, so they can be run many times. */
#ifndef RESPLAN_CLI_LIMITS_JUDGE_H
#define RESPLAN_CLI_LIMITS_JUDGE_H

#include "cli/limits/job.h"
#include "cli/limits/verdict.h"

/* Adds to the facts what this job needs beyond facts_gather(): its partitions' nodes, and what
 * slurmdbd knows if that can matter. */
void judge_ask(struct facts *facts, const struct live_job *job);

/* A partition's nodes are checked only if they were asked for. */
struct forecast judge(const struct facts *facts, const struct live_job *job);

/* Only the features, GPU model, nodes and reservation that a request names. */
struct forecast judge_names(const struct facts *facts, const struct request *typed);

/* For a request that the limits stop. One that only filled memory stops is not told to ask for
 * less. `cluster` is NULL for a job that reaches Slurm as typed. */
struct remedy remedy_find(const struct facts *facts, const struct cluster *cluster,
                          const struct request *request, const char *licenses,
                          const struct forecast *forecast);

#endif
