/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What goes back to the user. */
#ifndef RESPLAN_JOB_SUBMIT_REPLY_H
#define RESPLAN_JOB_SUBMIT_REPLY_H

#include "core/plan.h"

#define REPLY_PREFIX "resplan: "

/* Plugins share one message, so this appends to it. `message` may be NULL. */
void reply_add(char **message, const char *line);

/* Adds the plan's notice, if it has one, and returns SLURM_SUCCESS or the code of its refusal. */
int reply_with_plan(char **message, const struct plan *plan);

/* For warn mode: where reply_with_plan would add a notice, says that it is not yet so. */
void reply_with_warning(char **message, const struct plan *plan);

#endif
