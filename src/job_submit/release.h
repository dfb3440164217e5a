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

#endif
