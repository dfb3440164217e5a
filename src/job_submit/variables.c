/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/variables.h"

const char *const variable_names[VARIABLE_COUNT] = {
    [MEM_PER_GPU] = "SLURM_MEM_PER_GPU",
    [CPUS_PER_TASK] = "SLURM_CPUS_PER_TASK",
    [SRUN_CPUS_PER_TASK] = "SRUN_CPUS_PER_TASK",
    [TRES_PER_TASK] = "SLURM_TRES_PER_TASK",
    [CPUS_PER_GPU] = "SLURM_CPUS_PER_GPU",
    [NTASKS] = "SLURM_NTASKS",
    [NPROCS] = "SLURM_NPROCS",
    [NTASKS_PER_NODE] = "SLURM_NTASKS_PER_NODE",
    [RECORD] = "SLURM_RESPLAN_SET",
    [COMPONENT] = ENVIRONMENT_COMPONENT,
};

const char *const variable_endings[SCOPE_COUNT] = {"=", GROUP "0=", OLD_GROUP "0="};
