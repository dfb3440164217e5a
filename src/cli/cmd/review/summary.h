/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The runs of one job, taken together. */
#ifndef RESPLAN_CLI_CMD_REVIEW_SUMMARY_H
#define RESPLAN_CLI_CMD_REVIEW_SUMMARY_H

#include "cli/cmd/review/usage.h"

struct summary {
    int64_t ended; /* counts of runs, as are the next four */
    int64_t completed;
    int64_t early;
    int64_t out_of_memory;
    int64_t sampled;
    const struct run *largest; /* with the highest peak, else one that ended, else the first */
    int64_t least_mib;         /* of the runs' peaks; UNSET without samples */
    int64_t median_mib;
    int64_t killed_at_mib;   /* the most that a run killed for memory held on a node, or UNSET */
    int64_t used_centicpus;  /* the highest average of a completed run, or UNSET */
    int64_t tasks;           /* the most that srun ran at once */
    int64_t elapsed_seconds; /* of the runs that ended, in all */
    int64_t held_cpu_seconds;
    int64_t brief_steps;
    bool steps_lack_times;
};

struct summary summary_of(const struct past_job *job);

#endif
