/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What past jobs held and used, gathered from their records. A job has runs: the tasks of an array
 * are the runs of one job, and so are the tries of a job that was requeued. A run has steps, which
 * steps.c turns into its measures. A summary takes the runs of one job together. */
#ifndef RESPLAN_CLI_REVIEW_USAGE_H
#define RESPLAN_CLI_REVIEW_USAGE_H

#include "cli/slurm/sacct/record.h"
#include "cli/util/name_index.h"
#include "core/count.h"
#include "core/request.h"

/* How Slurm measures memory. */
struct sampling {
    int64_t interval_seconds; /* between two samples; 0 if every figure is a true peak */
    bool cgroup_peak;         /* it records that instead, on nodes whose kernel has one */
};

/* Whether a figure from so long a time says anything of the peak. */
bool sampling_shows_peak(struct sampling sampling, int64_t seconds, int64_t mib);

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
    bool gpus_absurd;      /* a figure that no GPU can have, so that all are left UNSET */
    bool lack_times;       /* so they are taken to have run at once */
};

/* Starts on the steps of a run, reusing `steps` unless it is NULL. `job` is the run's record. */
struct steps *steps_start(struct steps *steps, const struct sacct_record *job,
                          struct sampling sampling);

void steps_add(struct steps *steps, const struct sacct_record *step);

struct measures steps_measure(struct steps *steps);

enum ending {
    ENDING_NONE, /* it waits or runs, or never started */
    ENDING_COMPLETED,
    ENDING_EARLY, /* failed, cancelled or out of time */
    ENDING_OUT_OF_MEMORY,
    ENDING_REQUEUED, /* or resized */
};

struct run {
    const char *id;
    const char *state; /* its first word */
    enum ending ending;
    bool superseded; /* by a later run with the same id */
    int64_t start;
    int64_t cpus;
    int64_t gpus;
    int64_t nodes;
    int64_t memory_mib;    /* held in all, or UNSET */
    int64_t limit_minutes; /* or UNSET */
    int64_t elapsed_seconds;
    int64_t cpu_seconds;   /* used, or UNSET */
    int64_t peak_node_mib; /* UNSET without a sample worth trusting */
    struct measures measures;
};

/* What the run held on each node, or UNSET. */
static inline int64_t run_node_mib(const struct run *run)
{
    return run->memory_mib > 0 ? divide_up(run->memory_mib, run->nodes) : UNSET;
}

struct past_job {
    const char *id;
    const char *name; /* safe to print, or NULL */
    const char *user; /* the same */
    /* Where it ran, for whom and with which GPUs, and nothing of its CPUs or memory. */
    struct request where;
    int64_t asked_cpus;
    const char *submit_line; /* or NULL */
    bool interactive;        /* from srun or salloc */
    int64_t tasks;           /* UNSET unless the command line or the plugin's record settles it */
    bool whole_nodes;        /* it held them, whatever CPUs it asked for */
    struct run *runs;
    size_t run_count; /* at least one */
};

/* Start from all zeros, but for the sampling. */
struct usage {
    struct sampling sampling;
    struct past_job *jobs;
    size_t job_count;

    struct name_index job_index;
    struct name_index records;  /* that have been taken */
    struct name_index id_index; /* of runs, into the next */
    size_t *latest;             /* each id's place among the runs of its job */
    struct run *open_run;       /* whose steps may follow */
    struct steps *steps;        /* of that run */
};

/* Takes records in sacct's order, in which a job's steps follow it. A record may come again. */
void usage_add(struct usage *usage, const struct cluster *cluster,
               const struct sacct_record *record);

/* Call after the last record. */
void usage_finish(struct usage *usage);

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

/* Whether it is the last run of its job, and ended but did not complete. */
static inline bool run_failed(const struct run *run)
{
    return !run->superseded && (run->ending == ENDING_EARLY || run->ending == ENDING_OUT_OF_MEMORY);
}

/* Whether too few jobs ran to their end to show what a whole run takes. */
static inline bool summary_is_cut_short(const struct summary *summary)
{
    return summary->early > summary->completed;
}

#endif
