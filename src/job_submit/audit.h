/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the plugin leaves behind for admins: a line in the log, and a record on the job. */
#ifndef RESPLAN_JOB_SUBMIT_AUDIT_H
#define RESPLAN_JOB_SUBMIT_AUDIT_H

#include "core/plan.h"
#include "job_submit/slurmctld.h"

/* The most that audit_prepare stores. */
#define AUDIT_MAX (2 * NOTE_TEXT_MAX + 128)

struct audit {
    const char *line;   /* all but the job's name; NULL for none */
    const char *record; /* NULL for none */
    enum record_form form;
};

/* The record of a planned job: "resplan: asked cpus=1 ... granted cpus=10 ...". */
void audit_describe(const struct request *asked, const struct plan *plan, struct text *text);

/* A line for a rewrite or a refusal, or in warn mode for the one that enforcing would make, and a
 * record of a rewrite that is enforced. Neither for any other job. */
void audit_prepare(struct audit *audit, const struct cluster *cluster, uid_t owner,
                   const struct request *asked, const struct plan *plan, struct text *store);

/* Logs the line, which it must have, and adds the record to the job's AdminComment. */
void audit_apply(const struct audit *audit, job_desc_msg_t *job);

#endif
