/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the srun lines of a job script, as far as they can be read without running it. */
#ifndef RESPLAN_CLI_SBATCH_SRUN_H
#define RESPLAN_CLI_SBATCH_SRUN_H

#include "core/count.h"

/* A count on such a line may be one of the job's variables. */
#define SRUN_JOB_CPUS INT64_C(-2)  /* $SLURM_CPUS_PER_TASK */
#define SRUN_JOB_TASKS INT64_C(-3) /* $SLURM_NTASKS */
#define SRUN_JOB_NODES INT64_C(-4) /* $SLURM_JOB_NUM_NODES */

/* What the line does not give is UNSET. */
struct srun_line {
    int number;
    int64_t ntasks;
    int64_t nodes;
    int64_t ntasks_per_node;
    int64_t cpus_per_task;
    int64_t mem_mib;
    int64_t mem_per_cpu_mib;
    bool exact; /* --exact or --exclusive */
    bool overcommit;
    bool background;
};

/* Start from {script, 1}. */
struct srun_reader {
    const char *at;
    int line;
};

/* False at the script's end. Passes over a line whose figures depend on anything else. All the
 * calls together take time in proportion to the script's length. */
bool srun_next(struct srun_reader *reader, struct srun_line *line);

#endif
