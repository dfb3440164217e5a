/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The runs of one job, taken together. */
#ifndef RESPLAN_CLI_CMD_REVIEW_SUMMARY_H
#define RESPLAN_CLI_CMD_REVIEW_SUMMARY_H

#include "cli/cmd/review/usage.h"

struct summary {
    int64_t jobs; /* 1 unless it is an array. The next five count its jobs, by their last run. */
    int64_t ended;
    int64_t completed;
    int64_t early;
    int64_t timed_out;
    int64_t sampled;
    int64_t requeued;          /* earlier runs, which count in all that follows */
    int64_t out_of_memory;     /* runs */
    const struct run *largest; /* with the highest peak, else one that ended, else the first */
    const char *state;         /* the last of that run's job */
    int64_t least_mib;         /* of the last runs' peaks; UNSET without samples */
    int64_t median_mib;
    int64_t killed_at_mib;    /* the most that a run killed for memory held on a node, or UNSET */
    int64_t used_centicpus;   /* the highest average of a run that was measured whole, or UNSET */
    int64_t unmeasured_nodes; /* the most in one run */
    bool mostly_brief;        /* so much of a run was in brief steps that its peak means little */
    struct measures most;     /* of the tasks, srun's options and GPUs; `brief` is a sum */
    int64_t longest_seconds;
    int64_t requeued_seconds;
    int64_t elapsed_seconds; /* of the runs that ended, in all */
    int64_t held_cpu_seconds;
    int64_t used_cpu_seconds; /* UNSET unless each run has a figure for all its nodes */
};

struct summary summary_of(const struct past_job *job);

#endif
