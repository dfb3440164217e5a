/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a policy would have done to past jobs. Each record is rebuilt into its request and planned,
 * and the plan's effect is added to a few sums. No record is kept, as there may be millions. */
#ifndef RESPLAN_CLI_CMD_REPLAY_SUMS_H
#define RESPLAN_CLI_CMD_REPLAY_SUMS_H

#include "cli/cmd/replay/job.h"
#include "cli/history/history.h"
#include "cli/util/name_index.h"
#include "core/note.h"

#define SUMS_WORST_MAX 20
#define SUMS_NAME_MAX 96

/* CPU-seconds or billing-seconds, as the jobs ran and under the policy. */
struct sum {
    int64_t jobs;
    int64_t held;
    int64_t planned;
};

static inline int64_t sum_change(const struct sum *sum)
{
    return sum->planned - sum->held;
}

struct account_sum {
    char *name;     /* safe to print */
    struct sum sum; /* of charged CPUs */
    struct sum billing;
    int64_t jobs[EFFECT_COUNT];
};

/* The jobs that ran in a partition, or waited there. */
struct partition_sum {
    struct sum cpus; /* charged or not */
    struct sum billing;
    int64_t jobs[EFFECT_COUNT];
    int64_t rewritten; /* raised or redirected by the plugin when they ran */
};

/* The strings are safe to print. */
struct worst_case {
    char id[SUMS_NAME_MAX];
    char user[SUMS_NAME_MAX];
    char account[SUMS_NAME_MAX];
    struct sum sum;
    int64_t held_cpus;
    int64_t planned_cpus;
    int64_t asked_memory_mib; /* or UNSET */
    const struct node_type *type;
    const char *node_name;
};

/* The jobs refused for one reason, and the one of them that had held the most. */
struct refusal {
    struct sum sum;
    const char *code;
    char id[SUMS_NAME_MAX];
    int64_t example_held;
    char text[NOTE_TEXT_MAX];
};

/* Start from all zeros, but for the first three. */
struct replay_sums {
    bool assume_per_cpu;          /* where a record does not tell --mem from --mem-per-cpu */
    int64_t release;              /* of Slurm, or UNSET */
    const struct snapshot *slurm; /* has the billing weights; without it, no billing is counted */

    struct sum total; /* of charged CPUs, as are the effects */
    struct sum billing;
    struct partition_sum *partitions; /* as in the cluster */
    struct sum effects[EFFECT_COUNT];
    int64_t evidence[EVIDENCE_COUNT];
    int64_t in_doubt; /* whose plan the other assumption would change */
    int64_t capped;   /* that would get less memory than they asked for */
    int64_t repeats;  /* records of a job that was counted before */
    struct account_sum *accounts;
    size_t account_count;
    struct worst_case worst[SUMS_WORST_MAX]; /* the greatest rise first */
    size_t worst_count;
    struct refusal refusals[NOTE_CODE_COUNT];

    struct counted *counted;
    struct name_index account_index;
    struct account_sum *account; /* of the job that is being added */
};

/* Call once the cluster is known. */
void sums_start(struct replay_sums *sums, const struct cluster *cluster);

/* Starts the job of a record, and adds to the pool what must stay there. False if the record only
 * repeats an earlier one. */
bool sums_take(struct replay_sums *sums, const struct sacct_record *record, struct replayed *job);

/* Plans that job, fills in the rest of it, and counts it. */
void sums_add(struct replay_sums *sums, const struct cluster *cluster, struct replayed *job);

/* Call after the last record: accounts come in order of their change, and refusals in order of
 * their jobs. */
void sums_sort(struct replay_sums *sums);

/* "raised": the name in text and in JSON. */
const char *effect_name(enum effect effect);

#endif
