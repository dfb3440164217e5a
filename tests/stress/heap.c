/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job_submit plugin for a slurmctld under AddressSanitizer. On seeing a job called "heap" it has
 * every live allocation printed with its stack, whether leaked or still reachable. */
#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>

#include <string.h>

void __sanitizer_print_memory_profile(size_t top_percent, size_t most_stacks);

const char plugin_name[] = "heap profile";
const char plugin_type[] = "job_submit/heap";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

int init(void)
{
    return SLURM_SUCCESS;
}

int fini(void)
{
    return SLURM_SUCCESS;
}

int job_submit(const job_desc_msg_t *job)
{
    if (job->name && strcmp(job->name, "heap") == 0)
        __sanitizer_print_memory_profile(100, SIZE_MAX);
    return SLURM_SUCCESS;
}

int job_modify(void)
{
    return SLURM_SUCCESS;
}
