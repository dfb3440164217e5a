/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The symbols that slurmctld looks up. Hooks run under its locks, and concurrently from 23.02. */
#include "job_submit/environment.h"
#include "job_submit/job_desc.h"
#include "job_submit/release.h"
#include "job_submit/reply.h"
#include "job_submit/site.h"
#include "job_submit/update.h"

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

EXPORTED int job_submit(job_desc_msg_t *job, uint32_t uid, char **message)
{
    (void)uid;
    struct request asked = job_desc_read(job);
    struct plan plan;
    plan_request(site_acquire(), &asked, &plan);
    int status = reply_with_plan(message, &plan);
    if (status == SLURM_SUCCESS) {
        job_desc_apply(job, &asked, &plan);
        environment_update(job, &asked, &plan.job);
    }
    site_release();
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
    int status = update_review(site_acquire(), update, record, uid, message);
    site_release();
    return status;
}
