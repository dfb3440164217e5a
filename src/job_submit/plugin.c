/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The symbols that slurmctld looks up. Hooks run under its locks, and concurrently from 23.02. */
#include "job_submit/apply.h"
#include "job_submit/release.h"
#include "job_submit/reload.h"
#include "job_submit/request.h"
#include "job_submit/status.h"
#include "job_submit/tell.h"
#include "job_submit/update.h"
#include "job_submit/users.h"

#include <errno.h>

#define EXPORTED __attribute__((visibility("default")))

EXPORTED const char plugin_name[] = "resplan: memory follows CPUs";
EXPORTED const char plugin_type[] = "job_submit/resplan";
EXPORTED const uint32_t plugin_version = SLURM_VERSION_NUMBER;

EXPORTED int init(void)
{
    return reload_start() ? SLURM_SUCCESS : SLURM_ERROR;
}

EXPORTED int fini(void)
{
    reload_stop();
    return SLURM_SUCCESS;
}

/* The job's owner counts, not the sender: root may submit for another user. */
EXPORTED int job_submit(job_desc_msg_t *job, uint32_t uid, char **message)
{
    const struct cluster *cluster = cluster_lock();
    if (status_answer(job, uid, message)) {
        cluster_unlock();
        return ESLURM_INVALID_ARRAY;
    }
    char owner[USER_NAME_SIZE];
    struct request asked = request_from(job);
    asked.user = users_name(job->user_id, owner);

    struct plan plan;
    plan_request(cluster, &asked, &plan);
    if (plan.mode == MODE_BILL) {
        cluster_unlock();
        return SLURM_SUCCESS;
    }
    status_count(&plan);

    /* Telling comes first, since applying frees strings that the plan borrows. */
    tell_user(cluster, &plan, job, message);
    tell_admin(cluster, &asked, &plan, job);
    int status = SLURM_SUCCESS;
    if (plan.mode == MODE_ENFORCE && plan.status == PLAN_REFUSED && !plan.left_to_slurm)
        status = refusal_code(&plan);
    else if (plan.mode == MODE_ENFORCE)
        apply_plan(&asked, &plan, job);
    cluster_unlock();
    return status;
}

#if RELEASE_HAS_MODIFY_MESSAGE
EXPORTED int job_modify(job_desc_msg_t *update, struct job_record *record, uint32_t uid,
                        char **message)
{
#else
EXPORTED int job_modify(job_desc_msg_t *update, struct job_record *record, uint32_t uid)
{
    char **message = NULL;
#endif
    int status = update_review(cluster_lock(), update, record, uid, message);
    cluster_unlock();
    /* Without accounting, Slurm takes whatever errno holds as the result of a change of account or
     * partition. */
    errno = 0;
    return status;
}
