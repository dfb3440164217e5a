/* SPDX-License-Identifier: GPL-2.0-or-later */
/* All that the plugin does about a submission, worked out from its facts and ready to carry out.
 * A verdict points only to itself and constants, so it can be kept for the next job with those
 * facts. */
#ifndef RESPLAN_JOB_SUBMIT_VERDICT_H
#define RESPLAN_JOB_SUBMIT_VERDICT_H

#include "job_submit/audit.h"
#include "job_submit/environment_edit.h"
#include "job_submit/job_edit.h"
#include "job_submit/reply.h"

struct verdict {
    int status;         /* for Slurm */
    bool applies;       /* the two edits are to be made */
    const char *notice; /* NULL for none */
    struct audit audit;
    struct environment_edit environment;
    struct job_edit job;
    char default_partition[POLICY_NAME_MAX + 1]; /* under which it was reached; may be cut short */
    char strings[REPLY_MAX + AUDIT_MAX + ENVIRONMENT_EDIT_MAX + JOB_EDIT_MAX];
};

/* Plans the job under the policy in force. */
void verdict_reach(struct verdict *verdict, const struct job_facts *facts,
                   const char *default_partition);

/* Whether it is known to have been reached under this default partition. */
bool verdict_holds(const struct verdict *verdict, const char *default_partition);

/* Tells the user and the log, changes the job, and returns the status. `marks` are those of the
 * job's environment. */
int verdict_enact(const struct verdict *verdict, job_desc_msg_t *job, uint64_t marks,
                  char **message);

#endif
