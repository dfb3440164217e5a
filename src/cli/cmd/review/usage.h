/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What past jobs held and used, gathered from their records. The tasks of an array are the runs of
 * one job, and so are the tries of a job that was requeued. */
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
    struct request place;
    int64_t asked_cpus;
    int64_t tasks;    /* UNSET unless the command line settles it */
    bool whole_nodes; /* it held them, whatever CPUs it asked for */
    struct run *runs;
    size_t run_count; /* at least one */
};

/* Start from all zeros, but for the interval. */
struct usage {
    int64_t interval_seconds; /* between two samples of memory */
    struct past_job *jobs;
    size_t job_count;

    struct name_index job_index;
    struct name_index records;  /* that have been taken */
    struct name_index id_index; /* of runs, into the next */
    size_t *latest;             /* each id's place among the runs of its job */
    struct run *open_run;       /* whose steps may follow */
    struct steps steps;
};

/* Takes records in sacct's order, in which a job's steps follow it. A record may come again. */
void usage_add(struct usage *usage, const struct cluster *cluster,
               const struct sacct_record *record);

/* Call after the last record. */
void usage_finish(struct usage *usage);

#endif
