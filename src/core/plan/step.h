/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What srun gives a step inside a job. */
#ifndef RESPLAN_CORE_PLAN_STEP_H
#define RESPLAN_CORE_PLAN_STEP_H

#include "core/syntax/srun.h"

/* A job as srun sees it, with its nodes taken to be alike. CPUs are those that its options count.
 */
struct step_job {
    int64_t nodes;
    int64_t cpus;
    int64_t core_cpus;
    int64_t memory_mib;
    int64_t mem_per_cpu_mib; /* UNSET where a step's memory does not follow its CPUs */
    /* Its variables, or UNSET. */
    int64_t ntasks;
    int64_t ntasks_per_node;
    int64_t cpus_per_task;
    bool srun_inherits_cpus;
    bool cpus_follow_gpus;   /* a step without -c has the CPUs of its GPUs, whatever its tasks */
    bool steps_ask_for_gpus; /* so that such a step must have memory for all those CPUs */
    bool cpus_restated;      /* a task has cpus_per_task even if srun does not inherit -c */
    bool overcommit;
    bool steps_share_memory; /* under --mem=0, a step has all of it and holds none */
};

struct step {
    bool runs;
    int64_t tasks;
    int64_t cpus;
    int64_t memory_mib;
    int64_t side_by_side; /* how many such steps the job has room for */
};

struct step step_in(const struct step_job *job, const struct srun_line *line);

#endif
