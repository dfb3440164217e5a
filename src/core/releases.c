/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/releases.h"

#include <stddef.h>

/* Only those on which the tests of updates have run. */
bool release_can_copy_jobs(int64_t release)
{
    static const int64_t tested[] = {2205, 2302, 2311, 2405, 2411, 2505, 2511, 2605};
    for (size_t i = 0; i < ARRAY_LENGTH(tested); i++) {
        if (release / 100 == tested[i])
            return true;
    }
    return false;
}

const char *release_describe_updates(int64_t release)
{
    return release_can_copy_jobs(release)
               ? "To judge a user's update of a job's resources, the plugin reads the job through "
                 "copy_job_record_to_job_desc, which is no official interface of Slurm. With "
                 "'updates: refuse_all' it never does, and refuses every such update."
               : "The plugin cannot read a job on this Slurm release, so it refuses every update "
                 "of a job's resources by a user, in ungoverned partitions and exempt accounts "
                 "too.";
}
