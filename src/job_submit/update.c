/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/update.h"

#include "job_submit/reply.h"
#include "job_submit/update_plan.h"
#include "job_submit/update_record.h"

#include <string.h>

bool update_changes_resources(const job_desc_msg_t *update)
{
    return update->min_cpus != NO_VAL || update->max_cpus != NO_VAL ||
           update->pn_min_cpus != NO_VAL16 || update->cpus_per_task != NO_VAL16 ||
           update->pn_min_memory != NO_VAL64 || update->min_nodes != NO_VAL ||
           update->max_nodes != NO_VAL || update->num_tasks != NO_VAL || update->partition ||
           update->features || update->prefer || update_changes_fixed_fields(update);
}

static int review_resources(const struct cluster *cluster, job_desc_msg_t *update,
                            struct job_record *record, char **reason)
{
    bool replans = cluster->choices.updates == UPDATES_REPLAN;
    job_desc_msg_t *job = replans ? record_copy_create(record) : NULL;
    if (!job) {
        reply_add(reason, REPLY_PREFIX "A job's CPUs, memory, nodes, GRES, partition and features "
                                       "are settled when it is submitted." UPDATE_ADVICE);
        if (replans)
            slurm_error(REPLY_PREFIX "\"updates: replan\" has no effect on this Slurm release");
        return UPDATE_REFUSED;
    }
    int status = update_plan(cluster, update, job, reason);
    record_copy_destroy(job);
    return status;
}

/* Before 23.02 the log is the only place for the reason. */
void update_log(const char *verb, const job_desc_msg_t *update, uid_t uid, const char *reason)
{
    char job[64];
    struct text text = text_on(job, sizeof(job));
    const char *id = update->job_id_str ? update->job_id_str : "?";
    text_add_safe(&text, id, strlen(id));
    slurm_info(REPLY_PREFIX "%s uid %u an update of job %s: %s", verb, (unsigned)uid, job,
               reason + strlen(REPLY_PREFIX));
}

int update_review(const struct cluster *cluster, job_desc_msg_t *update, struct job_record *record,
                  uid_t uid, char **message)
{
    /* The controller has just called validate_operator itself, under the same locks. */
    if (!update_changes_resources(update) || validate_operator(uid))
        return SLURM_SUCCESS;
    char *reason = NULL;
    int status = review_resources(cluster, update, record, &reason);
    if (reason)
        update_log(status == SLURM_SUCCESS ? "planned for" : "refused", update, uid, reason);
    if (reason && status != SLURM_SUCCESS)
        reply_add(message, reason);
    slurm_string_free(&reason);
    return status;
}
