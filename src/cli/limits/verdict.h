/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a running cluster will do with a job, why, and what it will charge. judge.h works that out
 * as data, and the functions here put it into words. */
#ifndef RESPLAN_CLI_LIMITS_VERDICT_H
#define RESPLAN_CLI_LIMITS_VERDICT_H

#include "cli/slurm/facts.h"
#include "cli/util/remark.h"

#include <jansson.h>

/* From best to worst. */
enum verdict {
    VERDICT_STARTS, /* no limit holds it; it may still queue for nodes */
    VERDICT_UNKNOWN,
    VERDICT_WAITS, /* for something that passes, such as other jobs or maintenance */
    VERDICT_NEVER,
    VERDICT_REFUSED,
};

enum obstacle_kind {
    /* Slurm has nothing called `name`. */
    NO_FEATURE,
    NO_GPU_MODEL,
    NO_NODE,
    NO_RESERVATION,
    NO_PARTITION,
    NO_QOS,
    NO_LICENSE,
    NO_ACCOUNT, /* for the user; without a name, none at all */
    /* It is not open to the job. */
    RESERVATION_SHUT,
    QOS_SHUT,
    QOS_NEEDS_RESERVATION,
    PARTITION_SHUT, /* to the `noun` called `name` */
    PARTITION_CLOSED,
    PARTITION_DOWN,
    /* The nodes that it may use are too few or too small. */
    NO_NODES_SUIT,
    ALTERNATE_TOO_SMALL,
    RESERVATION_TOO_SMALL,
    NODE_OUTSIDE, /* of -w, and not in the partition */
    OVER_CPUS_A_NODE,
    /* They are not to be had now. */
    NODES_OUT_OF_SERVICE, /* those in `choices` */
    RESERVED_NODES,       /* `most` is the longest time limit that starts now, or 0 */
    RESERVATION_NOT_BEGUN,
    /* It is told to wait: for job `name`, in the way that `key` says. */
    HELD,
    DEPENDENCY_OPEN,
    DEPENDENCY_LOST, /* `value` is that job's state */
    /* The job's `need` is beyond `most`. */
    OVER_MAX_TIME,
    OVER_MAX_NODES,
    UNDER_MIN_NODES,
    OVER_ALL_NODES,
    OVER_ARRAY_SIZE,
    OVER_ARRAY_INDEX,
    OVER_LICENSES,
    OVER_TIME_CHOSEN, /* the time that Slurm may give a job that names none */
    OVER_LIMIT,       /* `limit`, of a QOS or an association */
    BUDGET_RUNS_OUT,  /* only after the job has started */
    /* Slurm does not show it, or resplan does not look. These come last. */
    HIDDEN_RESERVATION,
    HIDDEN_PARTITION,
    HIDDEN_NODES,
    HIDDEN_DEFAULT_ACCOUNT,
    HIDDEN_QOS,
    HIDDEN_PARENTS,
    HIDDEN_MAINTENANCE,
    HIDDEN_DEPENDENCY,
    NOT_CHECKED, /* the options in `choices` */
};

/* Why a broken limit may yet let the job through. */
enum doubt {
    DOUBT_NONE,
    DOUBT_LIFTED,   /* the job's QOS is unknown, and may have a flag that lifts it */
    DOUBT_RELATIVE, /* the QOS's limits are percentages */
    DOUBT_NO_TIME,
    DOUBT_FLEXIBLE_TIME,
    DOUBT_SHARED_NODES,
    DOUBT_LAYOUT,
};

/* One thing that stands in a job's way. Its kind says which of the other fields it has. */
struct obstacle {
    enum obstacle_kind kind;
    enum verdict verdict; /* if there were no other */
    const char *name;
    struct string_list choices; /* the names that would do */
    const char *noun;
    const char *key; /* Slurm's setting, and its value */
    const char *value;
    int64_t most;
    int64_t need;
    struct limit limit;
    int64_t enough; /* the least value of that limit under which the job would start */
    bool waits;     /* the limit has room for the job, but not beside the others */
    bool decays;    /* the budget has room for it once past usage has decayed or been reset */
    bool together;  /* `need` is with the earlier components of a heterogeneous job */
    const struct reservation *reservation;
    enum doubt doubt;
    /* What the policy added, where the job would fare better without it: MiB, or CPUs. */
    enum {
        CAUSE_NONE,
        CAUSE_FILL,
        CAUSE_RAISE
    } cause;
    int64_t before;
    int64_t after;
    /* Where the job was tried. */
    const char *partition;
    const char *account;
    const struct qos *qos;
    bool of_other_partition; /* of the job's list, all of which Slurm may refuse for it */
};

static inline bool obstacle_is_hidden(const struct obstacle *obstacle)
{
    return obstacle->kind >= HIDDEN_RESERVATION;
}

/* Whether they are the same holder's limit on the same thing, or both are without a kind. */
bool limits_are_one(const struct limit *a, const struct limit *b);

/* A GrpTRESMins limit. The figures are minutes of its resource. */
struct budget {
    struct limit limit; /* without a kind where there is none */
    const char *holder; /* "account lab", from forecast_explain() */
    int64_t left;
    int64_t charge; /* of the whole array; UNSET with no time limit */
};

/* What would get a job within the limits. Either part may be NULL. */
struct remedy {
    const char *option; /* "qos" or "account", with which it passes as it is */
    const char *name;
    const struct suggestion *less; /* as much of the request as passes */
    bool partly_seen;              /* some limits of that account or QOS are hidden */
    bool less_partly_seen;
    bool planned; /* that has a plan */
};

struct forecast {
    enum verdict verdict;
    struct obstacle *obstacles; /* in the order in which Slurm meets them */
    size_t obstacle_count;
    struct remarks remarks; /* from forecast_explain() */
    const char *partition;  /* these three are NULL where they are not known */
    const char *account;
    const char *qos;
    const char *closed;   /* the partition that it named, where `partition` is its Alternate */
    bool stopped_by_fill; /* it breaks a limit only by the memory that the policy filled in */
    bool waits_for_decay;
    struct limits taken; /* the limits that apply to it, with its own share as `used` */
    bool limits_seen;    /* Slurm enforces limits, and showed all of the job's */
    int64_t room;        /* how many such jobs the limits let run now; INT64_MAX for any number */
    int64_t billing;     /* of one job, by TRESBillingWeights; UNSET where that is not known */
    int64_t billing_filled;  /* the part of that which is for filled memory */
    bool weighted;           /* the charge is not just the job's CPUs */
    int64_t billing_minutes; /* of the whole array, with the QOS's UsageFactor; or UNSET */
    struct budget budget;    /* that the job takes the largest part of */
};

/* A forecast of which nothing is known. */
struct forecast forecast_unknown(void);

/* Puts the obstacles of `first` before its own, and takes the worse verdict. */
void forecast_join(struct forecast *forecast, const struct forecast *first);

/* Gives it remarks on the gravest few of its obstacles. Call it once, before printing. */
void forecast_explain(struct forecast *forecast, const struct facts *facts);

void forecast_advise(struct forecast *forecast, const struct remedy *remedy,
                     const struct request *typed);

/* "Slurm will refuse this job"; NULL for one that starts or is unknown. */
const char *verdict_phrase(enum verdict verdict);

/* "never": its name in JSON. */
const char *verdict_name(enum verdict verdict);

/* Whose rule it is: "QOS normal", "account lab", "partition gpu". */
const char *obstacle_holder(const struct obstacle *obstacle, const struct facts *facts);

/* An amount of what the limit counts: "50 CPUs", "2-00:00:00". */
const char *limit_amount_phrase(const struct limit *limit, int64_t amount);

/* The charge, and that no limit holds the job, where there is something to say. */
void forecast_print(const struct forecast *forecast);

/* "36 billing-hours. ..." or NULL where the charge is the plain CPU-hours and meets no budget. */
const char *forecast_charge_text(const struct forecast *forecast);

/* Without its remarks. */
json_t *forecast_json(const struct forecast *forecast);

#endif
