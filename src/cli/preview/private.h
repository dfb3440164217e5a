/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the files of this folder share: the sources of a preview's remarks, and the model of a
 * step. */
#ifndef RESPLAN_CLI_PREVIEW_PRIVATE_H
#define RESPLAN_CLI_PREVIEW_PRIVATE_H

#include "cli/limits/job.h"
#include "cli/sbatch/srun.h"
#include "cli/sbatch/submission.h"
#include "cli/site/search.h"
#include "core/plan.h"

struct answer;
struct facts;
struct part;

/* Adds at most three remarks, each with its suggestion: about tasks that the script never starts,
 * about the memory that was asked, and about staying on standard nodes. */
void advise(const struct subject *subject, bool starts_no_tasks, struct remarks *remarks);

/* Warns at each line of the script that would do worse in the planned job than in the job as typed,
 * or that is too large for it. Does nothing without a script, or for a heterogeneous job. */
void launch_lines_warn(const struct submission *submission, const struct request *typed,
                       const struct plan *plan, struct remarks *remarks);

/* Whether a script was read and shows no srun, mpirun or mpiexec. */
bool launch_lines_are_absent(const struct submission *submission);

/* bill.c: replaces a part's plan and remarks by Slurm's own grant; then adds its charge, after any
 * forecast. `snapshot` and `facts` are NULL offline. */
void bill_plan(const struct answer *answer, const struct snapshot *snapshot, struct part *part);
void bill_charge(const struct answer *answer, const struct facts *facts, struct part *part);

/* A billed part as Slurm's limits count it. */
struct live_job live_job_billed(const struct answer *answer, const struct snapshot *snapshot,
                                const struct part *part);

/* Sets the answer's outcomes from its parts' plans. */
void answer_sum_up(struct answer *answer);

/* A job as srun finds it. CPUs are those that tasks can use. */
struct allocation {
    int64_t nodes;
    int64_t cpus;
    int64_t core_cpus;
    int64_t memory_mib;
    int64_t mem_per_cpu_mib; /* UNSET where memory is by the node or the GPU */
    int64_t ntasks;          /* SLURM_NTASKS or SLURM_NPROCS, or UNSET */
    int64_t cpus_per_task;   /* SLURM_CPUS_PER_TASK, or UNSET */
    int64_t slots;           /* the ranks that mpirun starts unless it is given a count */
    bool srun_inherits_cpus; /* that is, -c or --cpus-per-gpu */
    bool srun_inherits_gpus; /* as an option of its own, which it does not of --gres */
    bool has_cpus_per_gpu;
    bool overcommit;
    bool steps_share_memory; /* --mem=0 */
};

struct step {
    bool runs;
    int64_t tasks;
    int64_t nodes;
    int64_t cpus;
    int64_t memory_mib;
    int64_t side_by_side; /* how many such steps the job holds at once */
};

/* The job without the plugin, and with it. `release` may be UNSET. */
struct allocation allocation_as_typed(const struct request *typed, const struct plan *plan,
                                      int64_t release);
struct allocation allocation_as_planned(const struct request *typed, const struct plan *plan,
                                        int64_t release);

/* Of mpirun, only `runs` and `tasks` are worked out: its ranks have all of the job. */
struct step step_in(const struct allocation *job, const struct srun_line *line);

#endif
