/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a past job should ask for next time. Every request that is advised has been planned. */
#ifndef RESPLAN_CLI_CMD_REVIEW_ADVICE_H
#define RESPLAN_CLI_CMD_REVIEW_ADVICE_H

#include "cli/cmd/review/needs.h"
#include "cli/util/remark.h"

enum review_kind {
    REVIEW_ADVISED,
    REVIEW_KEEP,       /* no cheaper request is known to serve the job */
    REVIEW_NO_SAMPLES, /* and it was not killed for memory */
    REVIEW_NOT_ENDED,
    REVIEW_NO_FIT, /* the policy refuses what it needs */
};

struct proposal {
    struct string_list options;   /* empty for no proposal */
    const struct node_type *type; /* NULL where the policy leaves the job alone */
    const char *node_name;        /* this and the next are the plan's */
    int64_t ratio_mib;
    int64_t cpus;
    int64_t memory_mib;
    int64_t time_minutes;      /* UNSET where the limit stays */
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
    struct proposal next;
    struct proposal on_standard; /* dearer than `next`, which is on high-memory nodes */
    struct proposal if_one_task; /* cheaper, for a job that may have run a single task */
    struct remarks remarks;
};

struct review_settings {
    const struct cluster *cluster;
    int64_t headroom_percent;
    int64_t interval_seconds;
};

/* The review borrows the job. */
void review_make(struct review *review, const struct past_job *job,
                 const struct review_settings *settings);

/* For review_make(), in caveats.c: what a review says beside its figures, or in their place. */
void caveats_add(struct review *review, int64_t interval_seconds);
void caveats_explain_no_samples(struct review *review, int64_t interval_seconds);

/* The most that any of its proposals saves, or 0. */
int64_t review_saving(const struct review *review);

/* What was used of what was held, in percent; UNSET where either is unknown. */
struct efficiency {
    int64_t cpus;
    int64_t memory;
    int64_t time;
};

struct efficiency review_efficiency(const struct review *review);

/* "--time=1:30:00". */
struct string_list time_options(int64_t minutes);

/* A measurement is not worth five digits. */
const char *measured_phrase(int64_t mib);

void review_print(const struct review *review);
json_t *review_json(const struct review *review);

#endif
