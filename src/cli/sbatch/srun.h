/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the launch lines of a job script: srun, mpirun and mpiexec, as far as they can be read
 * without running it. It follows variables that the script sets once, to a number or to one of the
 * job's, and passes over comments and here-documents. */
#ifndef RESPLAN_CLI_SBATCH_SRUN_H
#define RESPLAN_CLI_SBATCH_SRUN_H

#include "core/count.h"

#include <stddef.h>

/* A count on such a line may be one of the job's variables. */
#define SRUN_JOB_CPUS INT64_C(-2)  /* $SLURM_CPUS_PER_TASK */
#define SRUN_JOB_TASKS INT64_C(-3) /* $SLURM_NTASKS */
#define SRUN_JOB_NODES INT64_C(-4) /* $SLURM_JOB_NUM_NODES */

#define SRUN_NAME_MAX 32
#define SRUN_VARIABLES_MAX 64

/* What the line does not give is UNSET. The script's own SRUN_CPUS_PER_TASK and SLURM_NTASKS count
 * as options of the line. */
struct srun_line {
    int number;
    bool is_mpirun;    /* or mpiexec */
    bool has_unknowns; /* a figure comes from elsewhere, so the others do not tell the whole */
    /* A figure is worked out from $SLURM_CPUS_ON_NODE or $SLURM_JOB_CPUS_PER_NODE. */
    bool tasks_from_node_cpus;
    bool cpus_from_node_cpus;
    int64_t ntasks;
    int64_t nodes;
    int64_t ntasks_per_node;
    int64_t cpus_per_task;
    int64_t mem_mib;
    int64_t mem_per_cpu_mib;
    bool cpus_are_exported; /* -c is not on the line, but in SRUN_CPUS_PER_TASK */
    bool exact;             /* --exact or --exclusive */
    bool overlap;
    bool overcommit; /* or mpirun's --oversubscribe */
    bool background;
};

struct srun_variables {
    struct srun_variable {
        char name[SRUN_NAME_MAX];
        int64_t count;
    } items[SRUN_VARIABLES_MAX];
    size_t count;
};

/* Start from {.at = script, .line = 1}. */
struct srun_reader {
    const char *at;
    int line;
    char document_end[SRUN_NAME_MAX]; /* of a here-document that starts on the next line */
    struct srun_variables variables;
};

/* False at the script's end. All the calls together take time in proportion to its length. */
bool srun_next(struct srun_reader *reader, struct srun_line *line);

#endif
