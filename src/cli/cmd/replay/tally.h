/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a policy would have done to past jobs, summed up as they stream by. */
#ifndef RESPLAN_CLI_CMD_REPLAY_TALLY_H
#define RESPLAN_CLI_CMD_REPLAY_TALLY_H

#include "cli/cmd/replay/counted.h"
#include "cli/history/original.h"
#include "cli/util/name_index.h"
#include "core/note.h"

#define TALLY_WORST_MAX 20
#define TALLY_NAME_MAX 96

enum verdict {
    VERDICT_UNCHANGED, /* but for memory that is filled up to the ratio */
    VERDICT_RAISED,
    VERDICT_REDIRECTED, /* and maybe raised too */
    VERDICT_REFUSED,
    VERDICT_UNMANAGED,
    VERDICT_COUNT,
};

/* Charged CPU-seconds. A refused job would be submitted again somehow, so it counts the same in
 * both. */
struct sum {
    int64_t jobs;
    int64_t held;
    int64_t planned;
};

static inline int64_t sum_change(const struct sum *sum)
{
    return sum->planned - sum->held;
}

struct account {
    char *name; /* safe to print */
    struct sum sum;
    int64_t jobs[VERDICT_COUNT];
};

/* The strings are safe to print. */
struct worst_case {
    char id[TALLY_NAME_MAX];
    char user[TALLY_NAME_MAX];
    char account[TALLY_NAME_MAX];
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
    char id[TALLY_NAME_MAX];
    int64_t example_held;
    char text[NOTE_TEXT_MAX];
};

/* Start from all zeros, but for the first two. */
struct tally {
    bool assume_per_cpu; /* where a record does not tell --mem from --mem-per-cpu */
    int64_t release;     /* of Slurm, or UNSET */

    struct sum total;
    struct sum verdicts[VERDICT_COUNT];
    int64_t evidence[EVIDENCE_COUNT];
    int64_t in_doubt; /* whose plan the other assumption would change */
    int64_t capped;   /* that would get less memory than they asked for */
    int64_t repeats;  /* records of a job that was counted before */
    struct account *accounts;
    size_t account_count;
    struct worst_case worst[TALLY_WORST_MAX]; /* the greatest rise first */
    size_t worst_count;
    struct refusal refusals[NOTE_CODE_COUNT];

    struct counted *counted;
    struct name_index account_index;
    struct original original; /* of the job that is being added */
};

/* Takes a job's record. */
void tally_add(struct tally *tally, const struct cluster *cluster,
               const struct sacct_record *record);

/* Ends the tally: accounts come in order of their change, and refusals in order of their jobs. */
void tally_sort(struct tally *tally);

/* "raised": the name in text and in JSON. */
const char *verdict_name(enum verdict verdict);

#endif
