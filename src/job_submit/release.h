/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The release whose headers built the plugin, which loads into no other, and the differences
 * between those headers. core/releases.h has the differences in behaviour. */
#ifndef RESPLAN_JOB_SUBMIT_RELEASE_H
#define RESPLAN_JOB_SUBMIT_RELEASE_H

#include "core/releases.h"
#include "job_submit/slurmctld.h"

#define RELEASE                                                                                    \
    slurm_release(SLURM_VERSION_MAJOR(SLURM_VERSION_NUMBER),                                       \
                  SLURM_VERSION_MINOR(SLURM_VERSION_NUMBER),                                       \
                  SLURM_VERSION_MICRO(SLURM_VERSION_NUMBER))
#define RELEASE_SINCE(major, minor) (SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(major, minor, 0))

#if !RELEASE_SINCE(22, 5)
#error "resplan needs Slurm 22.05 or later"
#endif

/* job_modify has a message for the user. */
#define RELEASE_HAS_MODIFY_MESSAGE RELEASE_SINCE(23, 2)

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
