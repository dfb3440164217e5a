/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/status.h"

#include "core/exempt.h"
#include "job_submit/reload.h"
#include "job_submit/tell.h"
#include "job_submit/users.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Each of these keeps some of the controller's associations and QOS from other users. */
#define PRIVATE_ACCOUNTING (PRIVATE_DATA_ACCOUNTS | PRIVATE_DATA_USERS | PRIVATE_DATA_USAGE)

static _Atomic int64_t jobs[MODE_WARN + 1][TALLY_COUNT];

void status_count(const struct plan *plan)
{
    for (enum tally tally = 0; tally < TALLY_COUNT; tally++)
        jobs[plan->mode][tally] += plan_counts_as(plan, tally);
}

/* Leaves out the names that Slurm hides. Of one that the question gives, it tells whether it is
 * exempt, as submitting a job would. The caller frees the text, which may be NULL. */
static char *policy_for(const struct cluster *cluster, const job_desc_msg_t *question,
                        unsigned private_data, struct plugin_status *status)
{
    const struct {
        unsigned hidden_by;
        const char *name;
        struct request job;
    } lists[HIDABLE_COUNT] = {
        {PRIVATE_ACCOUNTING, question->account, {.account = question->account}},
        {PRIVATE_ACCOUNTING, question->qos, {.qos = question->qos}},
        {PRIVATE_DATA_RESERVATIONS, question->reservation, {.reservation = question->reservation}},
    };
    if (!status->readable || !status->policy)
        return NULL;
    const char *stand_ins[HIDABLE_COUNT] = {0};
    for (enum hidable list = 0; list < HIDABLE_COUNT; list++) {
        if (!(private_data & lists[list].hidden_by) || !policy_text_has(status->policy, list))
            continue;
        const char *name = lists[list].name;
        bool asked = name && policy_is_name(name);
        bool exempt =
            asked && exemption_applies(&cluster->exempt, &lists[list].job, &(struct note){0});
        status->shown[list] = asked ? SHOWN_ASKED : SHOWN_NONE;
        stand_ins[list] = exempt ? name : "";
    }
    return policy_text_without(status->policy, stand_ins);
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
    char *policy = policy_for(cluster, job, trusted ? 0 : slurm_conf.private_data, &status);
    char line[STATUS_TEXT_MAX];
    struct text text = text_on(line, sizeof(line));
    status_describe(&status, &text);
    tell_line(message, line);
    if (policy)
        slurm_xstrfmtcat(message, STATUS_POLICY_FIELD "%s", policy);
    free(policy);
    return true;
}
