/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/limits/judge.h"

#include "cli/limits/limits.h"
#include "cli/limits/names.h"
#include "cli/limits/partition.h"
#include "cli/slurm/fields.h"
#include "cli/util/list.h"

#include <string.h>

struct judgement judgement_unknown(void)
{
    return (struct judgement){VERDICT_UNKNOWN, .room = INT64_MAX, .billing = UNSET,
                              .billing_minutes = UNSET};
}

static struct trial trial_of(const struct facts *facts, const struct live_job *job)
{
    struct trial trial = {facts, job, .judgement = judgement_unknown()};
    trial.judgement.verdict = VERDICT_STARTS;
    return trial;
}

static void check_limits(struct trial *trial)
{
    if (!facts_say(trial->facts, "AccountingStorageEnforce", "limits"))
        return;
    if (!trial->qos) {
        trial_object(trial, VERDICT_UNKNOWN, "limits_unknown", "%s",
                     trial->facts->unseen
                         ? trial->facts->unseen
                         : "the job's account or QOS is not settled, so their limits are unknown.");
        return;
    }
    limits_check(trial);
    trial->judgement.limits_seen = association_is_whole(trial->association);
    if (!trial->judgement.limits_seen)
        trial_object(trial, VERDICT_UNKNOWN, "limits_unknown",
                     "the budget and group limits of account %s are unknown: PrivateData hides "
                     "them.",
                     trial->association->account);
}

static void count_charge(struct trial *trial)
{
    const struct live_job *job = trial->job;
    struct judgement *judgement = &trial->judgement;
    if (!job->exact)
        return;
    const char *weights = field_text(trial->partition, "TRESBillingWeights");
    double factor = trial->qos ? trial->qos->usage_factor : 1;
    const char *flags = field_text(trial->facts->config, "PriorityFlags");
    struct amounts unfilled = live_job_unfilled(job);
    judgement->billing = live_job_billing(job, &job->held, weights, flags);
    judgement->billing_filled =
        judgement->billing - live_job_billing(job, &unfilled, weights, flags);
    judgement->weighted = judgement->billing != job->held.cpus || factor != 1;
    int64_t minutes = count_times(trial->minutes, value_or(job->request->array_size, 1));
    if (!trial->time_is_open && minutes != INT64_MAX)
        judgement->billing_minutes =
            count_of_real((double)count_times(judgement->billing, minutes) * factor);
}

static struct judgement judge_in(const struct facts *facts, const struct live_job *job,
                                 const char *partition)
{
    struct trial trial = trial_of(facts, job);
    struct live_job moved = *job;
    if (names_find_partition(&trial, partition)) {
        if (partition_follow_alternate(&trial)) {
            /* The plan was for other nodes, which may round its CPUs in another way. */
            moved.exact = false;
            trial.job = &moved;
        }
        names_find_account(&trial);
        partition_check(&trial);
        check_limits(&trial);
        count_charge(&trial);
    }
    return trial.judgement;
}

/* A job runs in whichever of its partitions lets it. Whether one that refuses it stops it in the
 * others turns on the release and the kind of fault, so that is left unknown. */
static struct judgement judge_list(const struct facts *facts, const struct live_job *job)
{
    struct judgement best = {.verdict = VERDICT_REFUSED};
    struct judgement worst = {.verdict = VERDICT_STARTS};
    const char *list = job->partitions;
    for (struct item item; list_next_item(&list, &item);) {
        struct judgement one = judge_in(facts, job, string_copy(item.text, item.length));
        if (!one.partition)
            return one;
        if (!best.partition || one.verdict < best.verdict)
            best = one;
        if (one.verdict > worst.verdict)
            worst = one;
    }
    if (!best.partition)
        return judgement_unknown();
    best.room = INT64_MAX;
    if (worst.verdict == VERDICT_REFUSED && best.verdict < VERDICT_NEVER) {
        best.verdict = VERDICT_UNKNOWN;
        remarks_add(&best.remarks, LEVEL_WARNING, worst.remarks.items[0].code,
                    "%s Slurm may refuse the whole list for that.", worst.remarks.items[0].text);
    }
    return best;
}

struct judgement judge(const struct facts *facts, const struct live_job *job)
{
    const char *partitions = job->partitions;
    if (!partitions && job->request->reservation) {
        const char *reservation =
            records_find(&facts->reservations, "ReservationName", job->request->reservation);
        if (!reservation)
            return judgement_unknown();
        partitions = field_text(reservation, "PartitionName");
    }
    return job->partitions && strchr(job->partitions, ',') ? judge_list(facts, job)
                                                           : judge_in(facts, job, partitions);
}

struct judgement judge_names(const struct facts *facts, const struct request *typed)
{
    struct live_job job = live_job_as_typed(typed);
    struct trial trial = trial_of(facts, &job);
    names_check_nodes(&trial, typed);
    names_check_reservation(&trial);
    return trial.judgement;
}

/* Where Slurm enforces nothing of a QOS, it still lets one lift a partition's limits and scale the
 * charge. */
bool judge_needs_database(const struct facts *facts, const struct live_job *job)
{
    if (facts_say(facts, "AccountingStorageEnforce", "limits") ||
        facts_say(facts, "AccountingStorageEnforce", "qos"))
        return true;
    struct judgement judgement = judge(facts, job);
    return judgement.verdict == VERDICT_UNKNOWN || judgement.weighted || job->request->qos;
}
