/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the steps of one run show. Slurm keeps each task's peak but not its moment, so the peaks of
 * tasks and steps that ran together are added: an upper bound. */
#ifndef RESPLAN_CLI_CMD_REVIEW_STEPS_H
#define RESPLAN_CLI_CMD_REVIEW_STEPS_H

#include "cli/cmd/review/timeline.h"
#include "cli/slurm/sacct/record.h"
#include "cli/util/name_index.h"

/* Figures for a node are of the busiest, with each step's tasks spread evenly. */
struct measures {
    int64_t node_mib;
    int64_t largest_mib;     /* of one step on one node */
    int64_t tasks;           /* the job's own; UNSET where the steps do not show them */
    int64_t asked_node_cpus; /* this and the next by srun's own options */
    int64_t asked_node_mib;
    int64_t gpu_percent; /* this and the next of all GPUs together; UNSET unless recorded */
    int64_t gpu_mib;
    int64_t nodes;   /* on which a step was sampled */
    int64_t sampled; /* steps with a figure for memory */
    int64_t srun_steps;
    int64_t brief;         /* of those, the ones that ended before a second sample, or left none */
    int64_t brief_seconds; /* that they took */
    bool launched;         /* mpirun or the like started the processes */
    bool out_of_memory;    /* the state of one of them */
    bool lack_times;       /* so they are taken to have run at once */
};

/* Start from all zeros, but for the first two. */
struct steps {
    int64_t job_nodes;
    int64_t interval_seconds; /* a step of at most this is brief */

    struct measures seen;
    struct timeline mib, tasks, asked_cpus, asked_mib, gpu_percent, gpu_mib;
    struct name_index node_index; /* of the nodes that have a step to themselves */
    struct name_index sampled_nodes;
    int64_t inherited_tasks; /* of an srun that named none */
    int64_t widest_tasks;
    bool overlap;
    bool gpus_recorded;
    struct {
        int64_t mib;
        int64_t cpu_seconds;
    } script, srun;
};

void steps_add(struct steps *steps, const struct sacct_record *step);

struct measures steps_measure(struct steps *steps);

#endif
