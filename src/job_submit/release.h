/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Every difference between Slurm releases that the plugin has to know. A plugin loads only into the
 * release whose headers built it, so these are constants. */
#ifndef RESPLAN_JOB_SUBMIT_RELEASE_H
#define RESPLAN_JOB_SUBMIT_RELEASE_H

#include "job_submit/slurmctld.h"

#define RELEASE_SINCE(major, minor) (SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(major, minor, 0))

#if !RELEASE_SINCE(22, 5)
#error "resplan needs Slurm 22.05 or later"
#endif

/* job_modify has a message for the user. */
#define RELEASE_HAS_MODIFY_MESSAGE RELEASE_SINCE(23, 2)

/* How cpus_per_tres starts for GPUs. */
#define RELEASE_GPU_PREFIX (RELEASE_SINCE(23, 11) ? "gres/gpu:" : "gres:gpu:")

/* srun takes -c from SLURM_CPUS_PER_TASK, which Slurm refreshes when the job starts. Before, it
 * took it from SRUN_CPUS_PER_TASK. */
#define RELEASE_SRUN_INHERITS_CPUS RELEASE_SINCE(23, 11)

/* When a job starts, SLURM_NTASKS is brought up to date. Before, it was only added. */
#define RELEASE_REFRESHES_NTASKS RELEASE_SINCE(23, 11)

/* When a job starts, SLURM_TRES_PER_TASK comes from its record, where no update changes it. */
#define RELEASE_FREEZES_TRES_PER_TASK RELEASE_SINCE(25, 5)

#define RELEASE_IS(major, minor) (RELEASE_SINCE(major, minor) && !RELEASE_SINCE(major, (minor) + 1))

/* Planning an update rests on the controller's internals, so only on releases that tests run. */
#define RELEASE_CAN_REPLAN (RELEASE_IS(22, 5) || RELEASE_IS(24, 11) || RELEASE_IS(26, 5))

/* A node count can be a list of sizes. */
static inline bool release_has_size_list(const job_desc_msg_t *job)
{
#if RELEASE_SINCE(23, 2)
    return job->job_size_str != NULL;
#else
    (void)job;
    return false;
#endif
}

#endif
