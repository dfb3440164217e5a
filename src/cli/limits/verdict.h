/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a running cluster will do with a job, and what it will charge. */
#ifndef RESPLAN_CLI_LIMITS_VERDICT_H
#define RESPLAN_CLI_LIMITS_VERDICT_H

#include "cli/util/remark.h"

#include <jansson.h>

/* From best to worst. */
enum verdict {
    VERDICT_STARTS, /* no limit holds it; it may still queue for nodes */
    VERDICT_UNKNOWN,
    VERDICT_WAITS, /* for other jobs to end */
    VERDICT_NEVER,
    VERDICT_REFUSED,
};

/* A GrpTRESMins limit. All are minutes of the resource. */
struct budget {
    const char *holder; /* "account lab" */
    const char *tres;
    int64_t limit;
    int64_t left;
    int64_t charge; /* of the whole array; UNSET with no time limit */
};

struct judgement {
    enum verdict verdict;
    struct remarks remarks;
    const char *partition; /* these three are NULL where they are not known */
    const char *account;
    const char *qos;
    const char *closed;   /* the partition that it named, where `partition` is its Alternate */
    bool stopped_by_fill; /* it breaks a limit only by the memory that the policy filled in */
    bool limits_seen;     /* Slurm enforces limits, and showed all of the job's */
    int64_t room;         /* how many such jobs the limits let run now; INT64_MAX for any number */
    int64_t billing;      /* of one job, by TRESBillingWeights; UNSET where that is not known */
    int64_t billing_filled;  /* the part of that which is for filled memory */
    bool weighted;           /* the charge is not just the job's CPUs */
    int64_t billing_minutes; /* of the whole array, with the QOS's UsageFactor; or UNSET */
    struct budget budget;    /* that the job takes the largest part of; no holder for none */
};

/* "Slurm will refuse this job"; NULL for one that starts or is unknown. */
const char *verdict_phrase(enum verdict verdict);

/* So much of a resource, or so many minutes of it: "20 CPUs", "1.5 GPU-hours". */
const char *tres_phrase(const char *tres, int64_t count);
const char *tres_minutes_phrase(const char *tres, int64_t minutes);

/* The charge, and that no limit holds the job, where there is something to say. */
void judgement_print(const struct judgement *judgement);

/* "36 billing-hours. ..." or NULL where the charge is the plain CPU-hours and meets no budget. */
const char *judgement_charge_text(const struct judgement *judgement);

/* Without its remarks. */
json_t *judgement_json(const struct judgement *judgement);

#endif
