/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/update_record.h"

#include "job_submit/release.h"

#include <dlfcn.h>

job_desc_msg_t *record_copy_create(struct job_record *record)
{
    if (!RELEASE_CAN_REPLAN)
        return NULL;
    job_desc_msg_t *(*copy_record)(struct job_record *);
    *(void **)&copy_record = dlsym(RTLD_DEFAULT, "copy_job_record_to_job_desc");
    job_desc_msg_t *copy = copy_record ? copy_record(record) : NULL;
    if (!copy)
        return NULL;
    /* The record does not tell these from values that were given. */
    copy->het_job_offset = NO_VAL;
    if (copy->mem_per_tres || (copy->pn_min_memory == 0 && !(copy->bitflags & JOB_MEM_SET)))
        copy->pn_min_memory = NO_VAL64;
    if (copy->cpus_per_task == 1)
        copy->cpus_per_task = NO_VAL16;
    return copy;
}

void record_copy_destroy(job_desc_msg_t *copy)
{
    /* The variables share one buffer, and Slurm would free each by itself. */
    if (copy->environment)
        slurm_string_free(&copy->environment[0]);
    slurm_xfree((void **)&copy->environment);
    copy->env_size = 0;
    slurm_free_job_desc_msg(copy);
}
