/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The most memory and tasks that a job's steps had at one time. Slurm keeps each task's peak but
 * not its moment, so the peaks of tasks and steps that ran together are added: an upper bound. */
#ifndef RESPLAN_CLI_CMD_REVIEW_STEPS_H
#define RESPLAN_CLI_CMD_REVIEW_STEPS_H

#include "cli/slurm/sacct/record.h"
#include "cli/util/name_index.h"

/* Start from all zeros. */
struct steps {
    struct event *events;
    size_t event_count;
    struct name_index node_index; /* of the nodes that have a step to themselves */
    int64_t largest_mib;          /* of one step on one node */
    int64_t srun_steps;
    int64_t sampled;    /* steps with a figure for memory */
    int64_t brief;      /* steps of srun that ended before a second sample */
    bool out_of_memory; /* the state of one of them */
    bool lack_times;    /* so they are taken to have run in turn */
};

struct peak {
    int64_t node_mib; /* on the busiest node, with each step's tasks spread evenly */
    int64_t tasks;    /* of srun */
};

/* `job_nodes` is what the job held. A step of at most `interval_seconds` is brief. */
void steps_add(struct steps *steps, const struct sacct_record *step, int64_t job_nodes,
               int64_t interval_seconds);

struct peak steps_peak(struct steps *steps);

#endif
