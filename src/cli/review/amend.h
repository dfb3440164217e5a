/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts a review's advice into the job's script. Only the options that the advice changes are
 * touched, and the result is read and planned again before it is offered. */
#ifndef RESPLAN_CLI_REVIEW_AMEND_H
#define RESPLAN_CLI_REVIEW_AMEND_H

#include "cli/review/advice.h"
#include "cli/sbatch/rewrite.h"
#include "cli/util/outcome.h"

/* The script with the advice, which may be no change. NULL, with a failure, if it is evidently not
 * the job's script or cannot take the advice. The script may settle the job's tasks, so this makes
 * *review, with its caveats. */
const struct draft *amend_script(const struct draft *script, struct past_job *job,
                                 const struct review_settings *settings, struct review *review,
                                 struct failure *failure);

#endif
