/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/status.h"

#include "core/exempt.h"
#include "job_submit/reload.h"
#include "job_submit/tell.h"
#include "job_submit/users.h"

#include <stdatomic.h>
#include <string.h>

static _Atomic int64_t jobs[MODE_WARN + 1][TALLY_COUNT];

void status_count(const struct plan *plan)
{
    for (enum tally tally = 0; tally < TALLY_COUNT; tally++)
        jobs[plan->mode][tally] += plan_counts_as(plan, tally);
}

bool status_answer(const job_desc_msg_t *job, uid_t uid, char **message)
{
    if (!job->array_inx || strcmp(job->array_inx, STATUS_MARK) != 0 || !message)
        return false;
    /* These can read the file and the log anyway. A fault's text may quote any word of the file. */
    bool trusted = uid == 0 || uid == slurm_conf.slurm_user_id;
    struct plugin_status status;
    const struct cluster *cluster = reload_describe(&status);
    status.readable |= trusted;
    status.failure = trusted ? status.failure : NULL;

    char name[USER_NAME_SIZE];
    struct request asker = {.user = users_name(uid, name)};
    status.exempt = exemption_applies(&cluster->exempt, &asker, &(struct note){0});
    for (enum tally tally = 0; tally < TALLY_COUNT; tally++) {
        status.jobs[MODE_ENFORCE][tally] = jobs[MODE_ENFORCE][tally];
        status.jobs[MODE_WARN][tally] = jobs[MODE_WARN][tally];
    }
    char line[STATUS_TEXT_MAX];
    struct text text = text_on(line, sizeof(line));
    status_describe(&status, &text);
    tell_line(message, line);
    if (status.readable && status.policy)
        slurm_xstrfmtcat(message, STATUS_POLICY_FIELD "%s", status.policy);
    return true;
}
