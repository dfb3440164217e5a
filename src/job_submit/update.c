/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/update.h"

#include "job_submit/reply.h"

static bool changes_resources(const job_desc_msg_t *update)
{
    return update->min_cpus != NO_VAL || update->max_cpus != NO_VAL ||
           update->pn_min_cpus != NO_VAL16 || update->cpus_per_task != NO_VAL16 ||
           update->pn_min_memory != NO_VAL64 || update->min_nodes != NO_VAL ||
           update->max_nodes != NO_VAL || update->num_tasks != NO_VAL ||
           update->ntasks_per_node != NO_VAL16 || update->threads_per_core != NO_VAL16 ||
           update->shared != NO_VAL16 || update->req_nodes || update->tres_per_job ||
           update->tres_per_node || update->tres_per_socket || update->tres_per_task ||
           update->cpus_per_tres || update->mem_per_tres || update->partition || update->features ||
           update->prefer;
}

int update_review(const struct cluster *cluster, job_desc_msg_t *update, struct job_record *record,
                  uid_t uid, char **message)
{
    (void)cluster;
    (void)record;
    if (!changes_resources(update) || validate_operator(uid))
        return SLURM_SUCCESS;
    reply_add(message, REPLY_PREFIX "A job's CPUs, memory, nodes, GRES, partition and features are "
                                    "settled when it is submitted. Cancel it and submit it again.");
    return ESLURM_ACCESS_DENIED;
}
