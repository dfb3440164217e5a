/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What past jobs held and used, gathered from their records. The tasks of an array are the runs of
 * one job. */
#ifndef RESPLAN_CLI_CMD_REVIEW_USAGE_H
#define RESPLAN_CLI_CMD_REVIEW_USAGE_H

#include "cli/cmd/review/steps.h"
#include "cli/util/name_index.h"
#include "core/count.h"
#include "core/request.h"

enum ending {
    ENDING_NONE, /* it waits or runs, or never started */
    ENDING_COMPLETED,
    ENDING_EARLY, /* failed, cancelled or out of time */
    ENDING_OUT_OF_MEMORY,
};

struct run {
    const char *id;
    const char *state; /* its first word */
    enum ending ending;
    int64_t cpus;
    int64_t nodes;
    int64_t memory_mib; /* held in all, or UNSET */
    int64_t elapsed_seconds;
    int64_t cpu_seconds;   /* used, or UNSET */
    int64_t peak_node_mib; /* UNSET without a sample worth trusting */
    int64_t tasks;         /* the most that srun ran at once; 0 for none */
    int64_t brief_steps;
    bool steps_lack_times;
};

/* What the run held on each node, or UNSET. */
static inline int64_t run_node_mib(const struct run *run)
{
    return run->memory_mib > 0 ? divide_up(run->memory_mib, run->nodes) : UNSET;
}

struct past_job {
    const char *id;
    const char *name; /* safe to print, or NULL */
    /* Where it ran, for whom and with which GPUs, and nothing of its CPUs or memory. */
    struct request place;
    int64_t asked_cpus;
    int64_t tasks; /* UNSET unless the command line settles it */
    struct run *runs;
    size_t run_count; /* at least one */
};

/* Start from all zeros, but for the interval. */
struct usage {
    int64_t interval_seconds; /* between two samples of memory */
    struct past_job *jobs;
    size_t job_count;

    struct name_index job_index;
    struct run *open_run; /* whose steps may follow */
    struct steps steps;
};

/* Takes records in sacct's order, in which a job's steps follow it. */
void usage_add(struct usage *usage, const struct cluster *cluster,
               const struct sacct_record *record);

/* Call after the last record. */
void usage_finish(struct usage *usage);

#endif
