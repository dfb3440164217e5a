/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is said of a plan: to the user, in the log, and in the job's AdminComment. */
#ifndef RESPLAN_JOB_SUBMIT_TELL_H
#define RESPLAN_JOB_SUBMIT_TELL_H

#include "core/plan.h"
#include "job_submit/slurmctld.h"

#define PREFIX "resplan: "

/* Slurm's error for a refused plan. */
int refusal_code(const struct plan *plan);

/* Plugins share one message, so these append to it. `message` may be NULL. */
void tell_line(char **message, const char *line);
void tell_user(const struct cluster *cluster, const struct plan *plan, const job_desc_msg_t *job,
               char **message);

/* Logs a rewrite or a refusal, or in warn mode the one that enforcing would make, and leaves the
 * record on a job whose plan is enforced. */
void tell_admin(const struct cluster *cluster, const struct request *asked, const struct plan *plan,
                job_desc_msg_t *job);

/* Of a planned job: "asked cpus=1 ... granted cpus=10 ...". */
void tell_figures(const struct request *asked, const struct plan *plan, struct text *text);

#endif
