/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's releases, as numbers: 241104 is 24.11.4. Something that only some releases do is a quirk,
 * and is defined beside its workaround. Those that several files work around are here. */
#ifndef RESPLAN_CORE_RELEASES_H
#define RESPLAN_CORE_RELEASES_H

#include "core/count.h"

static inline int64_t slurm_release(int64_t major, int64_t minor, int64_t micro)
{
    return (major * 100 + minor) * 100 + micro;
}

struct quirk {
    int64_t first;
    int64_t end; /* the first release without it */
};

#define QUIRK_BETWEEN(first, end) ((struct quirk){first, end})
#define QUIRK_BEFORE(end) QUIRK_BETWEEN(0, end)
#define QUIRK_SINCE(first) QUIRK_BETWEEN(first, INT64_MAX)

/* Where memory is by the node, free CPUs that are too few for a task are counted as if they held
 * one, and a job of wide tasks comes up short. */
#define QUIRK_SHORT_OF_CPUS QUIRK_BEFORE(230205)

/* srun takes -c from SRUN_CPUS_PER_TASK, not from the job's SLURM_CPUS_PER_TASK. */
#define QUIRK_SRUN_IGNORES_JOB_CPUS QUIRK_BEFORE(231100)

/* An UNSET release is taken for one later than all. */
static inline bool release_has(int64_t release, struct quirk quirk)
{
    release = value_or(release, INT64_MAX - 1);
    return release >= quirk.first && release < quirk.end;
}

/* Whether the plugin is known to be safe in reading a job through slurmctld's internals. */
bool release_can_copy_jobs(int64_t release);

/* What that means for updates, in sentences for an admin. */
const char *release_describe_updates(int64_t release);

#endif
