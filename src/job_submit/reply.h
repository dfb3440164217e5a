/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What goes back to the user. */
#ifndef RESPLAN_JOB_SUBMIT_REPLY_H
#define RESPLAN_JOB_SUBMIT_REPLY_H

#include "core/plan.h"

#define REPLY_PREFIX "resplan: "
#define REPLY_MAX (2 * NOTE_TEXT_MAX + 128)

/* Plugins share one message, so this appends to it. `message` may be NULL. */
void reply_add(char **message, const char *line);

/* SLURM_SUCCESS, or the code of the plan's refusal. */
int reply_status(const struct plan *plan);

/* The plan's notice, of at most REPLY_MAX bytes in `store`, or NULL if it has none. In warn mode
 * it says that it is not yet so. */
const char *reply_prepare(const struct plan *plan, enum mode mode, struct text *store);

#endif
