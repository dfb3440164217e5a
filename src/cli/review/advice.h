/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a past job should ask for next time, as data. Its needs are what it used, with headroom;
 * where the records cannot show that, they are what it had. Each request that is advised has gone
 * through the planner, so Slurm will grant it. */
#ifndef RESPLAN_CLI_REVIEW_ADVICE_H
#define RESPLAN_CLI_REVIEW_ADVICE_H

#include "cli/review/usage.h"
#include "cli/util/remark.h"

enum review_kind {
    REVIEW_ADVISED,
    REVIEW_KEEP,       /* no cheaper request is known to serve the job */
    REVIEW_NO_SAMPLES, /* and it was not killed for memory */
    REVIEW_NOT_ENDED,
    REVIEW_NO_FIT, /* the policy refuses what it needs */
};

/* What decided the memory that is advised. */
enum memory_basis {
    MEMORY_PEAK,   /* with headroom */
    MEMORY_KILLED, /* twice what was too little */
    MEMORY_HELD,   /* the peak is in doubt */
    MEMORY_SRUN,   /* what its srun lines ask for */
    MEMORY_SPREAD, /* the peak of all nodes, since the tasks may land on any */
};

/* A request for next time, with what the planner grants it. */
struct proposal {
    struct string_list options;   /* empty for no proposal */
    const struct node_type *type; /* NULL where the policy leaves the job alone */
    const char *node_name;        /* this and the next are the plan's */
    int64_t ratio_mib;
    int64_t cpus;
    int64_t memory_mib;
    int64_t time_minutes; /* UNSET where the limit stays */

    int64_t saved_cpu_seconds; /* over all the runs; below zero for a dearer request */
};

struct review {
    const struct past_job *job;
    struct summary summary;
    enum review_kind kind;
    int64_t headroom_percent;
    int64_t need_mib; /* on each node, before rounding; UNSET where there is no proposal */
    enum memory_basis basis;
    int64_t time_minutes; /* a shorter limit, for `next` or else the same request; or UNSET */
    bool keeps_tasks;     /* they are unknown, so the lines for them and for their CPUs stay */
    bool limited;         /* to less than was wanted, by the size of the nodes */
    bool free;            /* the job is not charged */
    /* Its partition bills, so what it paid and would save is in billing units, by the weights that
     * match the ratio. */
    bool billed;
    int64_t paid_cpu_seconds;
    struct proposal next;
    struct proposal on_standard; /* dearer than `next`, which is on high-memory nodes */
    struct proposal if_one_task; /* cheaper, for a job that may have run a single task */
    /* Where `next` leaves high-memory nodes: the partitions after and before. Otherwise NULL. */
    const struct partition *moves_to;
    const struct partition *moves_from;
    struct remarks remarks; /* the planner's refusal, and what review_add_caveats() adds */
};

struct review_settings {
    const struct cluster *cluster;
    int64_t headroom_percent;
    struct sampling sampling;
};

/* The review borrows the job. */
void review_make(struct review *review, const struct past_job *job,
                 const struct review_settings *settings);

/* What was used of what was held, in percent; UNSET where either is unknown. */
struct efficiency {
    int64_t cpus;
    int64_t memory;
    int64_t time;
};

struct efficiency review_efficiency(const struct review *review);

/* What a list of many jobs keeps of each review. */
struct listed_job {
    const struct past_job *job;
    const char *state; /* NULL for an array that did not end in one way */
    int64_t jobs;
    struct efficiency efficiency;
    bool billed;
    int64_t paid_cpu_seconds;
    int64_t saved_cpu_seconds;
    bool if_one_task; /* the saving holds only then */
};

struct job_list {
    struct listed_job *items;
    size_t count;
};

/* The jobs that have ended: in sacct's order, or with the greatest saving first. */
struct job_list job_list_make(const struct usage *usage, const struct review_settings *settings,
                              bool worst_first);

/* "--time=1:30:00". */
struct string_list time_options(int64_t minutes);

int64_t with_headroom(int64_t amount, int64_t percent);

/* Whether one step's peak is about the limit, which the cache of files fills up to. */
bool needs_peak_at_limit(const struct summary *summary);

/* A longer time limit for a job that ran out of time or nearly so; else UNSET. */
int64_t needs_longer_minutes(const struct summary *summary);

#endif
