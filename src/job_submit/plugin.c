/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The symbols that slurmctld looks up. Hooks run under its locks, and concurrently from 23.02. */
#include "job_submit/admission.h"
#include "job_submit/audit.h"
#include "job_submit/environment.h"
#include "job_submit/job_desc.h"
#include "job_submit/release.h"
#include "job_submit/reply.h"
#include "job_submit/site.h"
#include "job_submit/site_users.h"

#define EXPORTED __attribute__((visibility("default")))

EXPORTED const char plugin_name[] = "resplan: memory follows CPUs";
EXPORTED const char plugin_type[] = "job_submit/resplan";
EXPORTED const uint32_t plugin_version = SLURM_VERSION_NUMBER;

EXPORTED int init(void)
{
    return site_open() ? SLURM_SUCCESS : SLURM_ERROR;
}

EXPORTED int fini(void)
{
    site_close();
    return SLURM_SUCCESS;
}

static int submit(const struct cluster *cluster, job_desc_msg_t *job, char **message)
{
    char user[POLICY_NAME_MAX + 1];
    struct request asked = job_desc_read(job);
    asked.user = site_users_name(cluster, job->user_id, user);
    struct plan plan;
    plan_request(cluster, &asked, &plan);
    audit_submission(cluster, job, &asked, &plan);
    if (cluster->mode == MODE_WARN) {
        reply_with_warning(message, &plan);
        return SLURM_SUCCESS;
    }
    int status = reply_with_plan(message, &plan);
    if (status == SLURM_SUCCESS) {
        job_desc_apply(job, &asked, &plan);
        environment_update(job, &asked, &plan.job);
    }
    return status;
}

/* The job's owner counts, not the sender: root may submit for another user. */
EXPORTED int job_submit(job_desc_msg_t *job, uint32_t uid, char **message)
{
    (void)uid;
    struct edition *edition = site_acquire();
    int status = submit(edition->cluster, job, message);
    site_release(edition);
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
    struct edition *edition = site_acquire();
    int status = admit_update(edition->cluster, update, record, uid, message);
    site_release(edition);
    return status;
}
