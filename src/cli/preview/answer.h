/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a submission gets on one cluster, ready to print as text or JSON. */
#ifndef RESPLAN_CLI_PREVIEW_ANSWER_H
#define RESPLAN_CLI_PREVIEW_ANSWER_H

#include "cli/limits/verdict.h"
#include "cli/sbatch/submission.h"
#include "cli/site/site.h"
#include "cli/util/remark.h"

#define WARN_MODE_TEXT                                                                             \
    "The policy only warns for now, so Slurm gets the job as typed and decides what it gets."

/* What Slurm bills for a part that reaches it as typed. */
struct charge {
    const char *partition; /* NULL where there is no charge to show */
    const char *weights;   /* its TRESBillingWeights, or NULL for none */
    bool assumed;          /* Slurm's weights, or its PriorityFlags, were not seen */
    int64_t units;         /* of one job */
    int64_t units_without_memory;
    int64_t minutes; /* of the whole array, with the QOS's UsageFactor; or UNSET */
};

/* A job, or one component of a heterogeneous job. */
struct part {
    const struct request *request;
    struct plan plan;
    bool billed; /* its partitions bill, so the plan is Slurm's own grant */
    struct charge charge;
    struct remarks remarks;
    struct forecast forecast; /* all zeros unless the answer is live */
    bool has_lasting_fault;   /* it has a warning or worse that an empty queue would not cure */
};

/* Borrows the submission and the site's policy. */
struct answer {
    enum outcome outcome;  /* what Slurm will see: `enforced`, or unmanaged if only_warned */
    enum outcome enforced; /* the worst of its parts */
    bool only_warned;      /* the parts say what enforcing would give, and it is not enforced */
    bool is_live;          /* the cluster was asked, and `outcome` has its verdict too */
    const struct submission *submission;
    const struct cluster *cluster; /* NULL, with no parts, if it is invalid or an error */
    struct part *parts;
    size_t part_count;
    struct remarks remarks; /* about the input as a whole */
};

/* Plans a submission that is not invalid. `cluster` is one of the site's. */
struct answer *answer_create(const struct submission *submission, const struct site *site,
                             const struct cluster *cluster);

/* For a submission that could not be planned: an invalid one (`failure` is NULL), or one for which
 * there is no policy or cluster. */
struct answer *answer_create_failed(const struct submission *submission,
                                    const struct failure *failure);

enum outcome part_outcome(const struct part *part);

/* Whether Slurm's own charge is shown in place of the policy's cost, which it would repeat or
 * contradict. */
bool part_is_priced_by_slurm(const struct part *part);

/* Whether a billed part's charge is to be shown, since its forecast does not show it. */
bool part_shows_own_charge(const struct part *part);

/* "40 billing-hours in day.", for a part with a charge. */
const char *charge_phrase(const struct part *part);

/* The worst of its parts'. */
enum verdict answer_verdict(const struct answer *answer);

/* What --strict fails: a warning, or a lasting fault that the cluster showed. */
bool answer_has_fault(const struct answer *answer);

/* A plan or a refusal goes to standard output; why there is neither, to standard error. */
void answer_print(const struct answer *answer);

/* docs/json.md lists its keys. A command adds its own, then calls site_add_to_json() and
 * print_json(). */
json_t *answer_to_json(const struct answer *answer);

#endif
