/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Looks for a request that Slurm's limits let through. */
#ifndef RESPLAN_CLI_LIMITS_REMEDY_H
#define RESPLAN_CLI_LIMITS_REMEDY_H

#include "cli/limits/verdict.h"
#include "cli/slurm/facts.h"

/* Adds advice to the judgement on each that it finds: as much of the request as the limits allow,
 * and another QOS or account that takes all of it. A job that only filled memory stops is not told
 * to ask for less. `cluster` is NULL for a job that reaches Slurm as typed. */
void remedy_advise(const struct facts *facts, const struct cluster *cluster,
                   const struct request *request, struct judgement *judgement);

#endif
