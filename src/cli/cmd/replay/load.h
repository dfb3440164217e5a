/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What ran on each partition's nodes, over time. No scheduler is simulated: each job is laid on the
 * nodes that it had, from its start to its end, once with the CPUs that it held and once with those
 * of its plan. A partition's figures are those of its nodes, whichever partition a job came by. */
#ifndef RESPLAN_CLI_CMD_REPLAY_LOAD_H
#define RESPLAN_CLI_CMD_REPLAY_LOAD_H

#include "cli/cmd/replay/job.h"
#include "cli/cmd/replay/nodes.h"

#define LOAD_SLICES 60

/* Moments as sacct's records have them. Either may be UNSET. */
struct period {
    int64_t start;
    int64_t end;
};

/* CPUs in use as the jobs ran, or under the policy. */
struct cpu_use {
    int64_t cpu_seconds;
    int64_t peak_cpus;
    int64_t seconds_over;          /* in which they were more than the partition has */
    double mean_cpus[LOAD_SLICES]; /* in equal slices of the period */
    bool was_over[LOAD_SLICES];
};

struct partition_load {
    struct share capacity; /* CPUs and GPUs */
    size_t first_alike;    /* the first partition that has just the same nodes */
    struct cpu_use before;
    struct cpu_use after;
    int64_t stranded_cpu_seconds;
    int64_t stranded_gpu_seconds;
    int64_t unseen_cpu_seconds;  /* the part of `before` whose nodes, or their size, are unknown */
    int64_t untimed_cpu_seconds; /* of its jobs whose start is unknown, and so not in `before` */
};

struct load {
    struct period period; /* load_measure() narrows it to the time from the first job to the last */
    struct past_nodes nodes;
    struct partition_load *partitions; /* as in the cluster */
    int64_t split_jobs;                /* on several nodes, of which sacct has only the totals */
    bool capacity_guessed;
    struct runs *runs;
};

/* `snapshot` is NULL without scontrol. */
struct load load_create(const struct cluster *cluster, const struct snapshot *snapshot,
                        struct period period);

/* Call both for each job. The first adds to the pool what must stay there; the second adds nothing
 * to it. */
void load_find_nodes(struct load *load, const struct sacct_record *record);
void load_add(struct load *load, const struct replayed *job);

/* Call after the last job. */
void load_measure(struct load *load);

/* When a job ran. Both are UNSET where its record does not tell. */
struct period period_of(const struct sacct_record *record);

/* 0 where no job's times are known. */
static inline int64_t load_seconds(const struct load *load)
{
    return count_max(load->period.end - load->period.start, 0);
}

#endif
