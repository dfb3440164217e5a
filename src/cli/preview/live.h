/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Adds to an answer what the running cluster will do with the job. */
#ifndef RESPLAN_CLI_PREVIEW_LIVE_H
#define RESPLAN_CLI_PREVIEW_LIVE_H

#include "cli/preview/answer.h"

/* Gives each part its forecast, and makes the outcome OUTCOME_REFUSED for a job that Slurm will
 * refuse or never start. Where the cluster does not answer, it adds a remark that says so. `named`
 * is whether the user chose the cluster. */
void live_check(struct answer *answer, const struct site *site, bool named);

#endif
