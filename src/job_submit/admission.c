/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A record shows one member of a job's list of QOS or reservations. So those two can hold a job to
 * its exemption, but cannot show that it has one. */
#include "job_submit/admission.h"

#include "core/exempt.h"
#include "job_submit/reply.h"
#include "job_submit/site_users.h"
#include "job_submit/update.h"
#include "job_submit/update_plan.h"
#include "job_submit/update_record.h"

#include <errno.h>

#define STAYS_EXEMPT                                                                               \
    REPLY_PREFIX "An update cannot take a job out of an account, QOS or reservation that is "      \
                 "exempt from the memory policy." UPDATE_ADVICE

enum standing {
    GOVERNED,
    EXEMPT,
    LEAVES_EXEMPTION,
};

static bool is_exempt(const struct cluster *cluster, struct request request)
{
    struct note why;
    return exemption_applies(&cluster->exempt, &request, &why);
}

static bool is_exempt_user(const struct cluster *cluster, uid_t uid)
{
    char name[POLICY_NAME_MAX + 1];
    return is_exempt(cluster, (struct request){.user = site_users_name(cluster, uid, name)});
}

/* Those of the job's values that the update replaces with one that is not exempt. With the update
 * itself as `job`, this tells whether it could do so to any job. */
static struct request given_up(const struct cluster *cluster, const job_desc_msg_t *update,
                               const job_desc_msg_t *job)
{
    const struct exemptions *exempt = &cluster->exempt;
    struct request lost = {0};
    if (update->account && exempt->accounts.count > 0 &&
        !is_exempt(cluster, (struct request){.account = update->account}))
        lost.account = job->account;
    if (update->qos && exempt->qos.count > 0 &&
        !is_exempt(cluster, (struct request){.qos = update->qos}))
        lost.qos = job->qos;
    if (update->reservation && exempt->reservations.count > 0 &&
        !is_exempt(cluster, (struct request){.reservation = update->reservation}))
        lost.reservation = job->reservation;
    return lost;
}

static enum standing standing_of(const struct cluster *cluster, const job_desc_msg_t *update,
                                 const job_desc_msg_t *job)
{
    if (is_exempt_user(cluster, job->user_id))
        return EXEMPT;
    if (is_exempt(cluster, given_up(cluster, update, job)))
        return LEAVES_EXEMPTION;
    return is_exempt(cluster, (struct request){.account = job->account}) ? EXEMPT : GOVERNED;
}

/* Copying the record reads the job's files, so it is done only where it can matter. */
static enum standing find_standing(const struct cluster *cluster, const job_desc_msg_t *update,
                                   struct job_record *record, uid_t uid)
{
    struct request at_stake = given_up(cluster, update, update);
    bool may_leave = at_stake.account || at_stake.qos || at_stake.reservation;
    bool by_exempt_user = is_exempt_user(cluster, uid);
    bool may_be_exempt = by_exempt_user || cluster->exempt.accounts.count > 0;
    if (!(may_leave || (may_be_exempt && update_changes_resources(update))) ||
        validate_operator(uid))
        return GOVERNED;
    job_desc_msg_t *job = record_copy_create(record);
    if (!job && by_exempt_user && update->user_id == uid)
        return EXEMPT;
    if (!job)
        return may_leave ? LEAVES_EXEMPTION : GOVERNED;
    enum standing standing = standing_of(cluster, update, job);
    record_copy_destroy(job);
    return standing;
}

static void warn(const struct cluster *cluster, const job_desc_msg_t *update, uid_t uid,
                 enum standing standing, char **message)
{
    if (standing == GOVERNED && (!update_changes_resources(update) || validate_operator(uid)))
        return;
    const char *warning =
        standing == GOVERNED && cluster->choices.updates == UPDATES_REPLAN
            ? REPLY_PREFIX "Once the memory policy is enforced, such an update will be planned "
                           "again or refused."
            : REPLY_PREFIX "Once the memory policy is enforced, such an update will be refused.";
    update_log("let through for", update, uid, warning);
    reply_add(message, warning);
}

static int decide(const struct cluster *cluster, job_desc_msg_t *update, struct job_record *record,
                  uid_t uid, char **message)
{
    enum standing standing = find_standing(cluster, update, record, uid);
    if (standing == EXEMPT)
        return SLURM_SUCCESS;
    if (cluster->mode == MODE_WARN) {
        warn(cluster, update, uid, standing, message);
        return SLURM_SUCCESS;
    }
    if (standing == LEAVES_EXEMPTION) {
        update_log("refused", update, uid, STAYS_EXEMPT);
        reply_add(message, STAYS_EXEMPT);
        return UPDATE_REFUSED;
    }
    struct cluster governing = *cluster;
    governing.exempt = (struct exemptions){0};
    return update_review(&governing, update, record, uid, message);
}

/* Without accounting, Slurm takes whatever errno holds as the result of a change of account or
 * partition. */
int admit_update(const struct cluster *cluster, job_desc_msg_t *update, struct job_record *record,
                 uid_t uid, char **message)
{
    int status = decide(cluster, update, record, uid, message);
    errno = 0;
    return status;
}
