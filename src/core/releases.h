/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The one table of what Slurm's releases do differently. plan/quirks.c has what the planner does
 * about it. */
#ifndef RESPLAN_CORE_RELEASES_H
#define RESPLAN_CORE_RELEASES_H

#include "core/count.h"

static inline int64_t slurm_release(int64_t major, int64_t minor, int64_t micro)
{
    return (major * 100 + minor) * 100 + micro;
}

enum quirk {
    QUIRK_SHORT_OF_CPUS,
    QUIRK_PLACES_ARE_SLOTS,
    QUIRK_TRIMS_PLACES,
    QUIRK_MINCPUS_ADDS_CPUS,
    QUIRK_SRUN_IGNORES_JOB_CPUS,
    QUIRK_SRUN_KEEPS_TYPED_CPUS,
    QUIRK_STALE_NTASKS,
    QUIRK_STALE_TRES_PER_TASK,
    QUIRK_GRES_COLON,
    QUIRK_SPREAD_JOB_CRASHES,
    QUIRK_SPREAD_JOB_ADDS_NODES,
    QUIRK_GPU_CPUS_NOT_BY_NODE,
    QUIRK_GPU_CPUS_STRAY,
    QUIRK_OVERCOMMIT_PENDS,
    QUIRK_GPU_TASKS_SKIP_DEFAULT,
    QUIRK_OWNER_TAKES_NODE,
    QUIRK_ONE_NODE_GPUS_PEND,
    QUIRK_REFUSES_WIDE_TASKS,
    QUIRK_RUNNING_JOBS_SHRINK,
    QUIRK_ACCOUNTS_NOT_INHERITED,

    QUIRK_OLD_NODE_COUNTS,
    QUIRK_DROPS_REPEATED_NODES,
    QUIRK_DROPS_TASKS_PER_NODE,
    QUIRK_BATCH_SIGNAL_ONLY_IN_SBATCH,
    QUIRK_LAYOUT_DISPLACES_HINT,
    QUIRK_REFUSES_SHARED_EXCLUSIVE,
    QUIRK_REFUSES_TASKS_OVER_THREADS,
    QUIRK_REFUSES_NODES_WITH_ARBITRARY,
    QUIRK_REFUSES_GPU_CPUS_WITHOUT_GPUS,
    QUIRK_REFUSES_GPUS_WITHOUT_TASKS,
    QUIRK_REFUSES_USER_ENV_VALUE,
    QUIRK_REFUSES_GPUS_TWICE,
    QUIRK_REFUSES_PART_SEGMENT,
    QUIRK_COUNT,
};

/* An UNSET release is taken for one later than all. */
bool release_has(int64_t release, enum quirk quirk);

/* The first release that has it. */
int64_t release_first_with(enum quirk quirk);

/* Whether the plugin is known to be safe in reading a job through slurmctld's internals. */
bool release_can_copy_jobs(int64_t release);

/* What that means for updates, in sentences for an admin. */
const char *release_describe_updates(int64_t release);

#endif
