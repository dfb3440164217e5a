/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job is tried in each of its partitions as slurmctld would try it: first what it names
 * (names.c), then the partition's own rules (here), then the limits of its QOS and associations
 * (limits.c), then the partition's nodes (nodes.c). Whatever stands in its way is recorded as an
 * obstacle with its figures, and the gravest obstacle is the verdict. What Slurm does not show
 * makes the verdict unknown, never a guess. */
#include "cli/limits/judge.h"

#include "cli/limits/trial.h"
#include "cli/slurm/release.h"
#include "cli/util/memory.h"

#include <grp.h>
#include <string.h>
#include <unistd.h>

static void shut_out(struct job_trial *trial, enum verdict verdict, const char *noun,
                     const char *name, const char *key, const char *value)
{
    trial_object(trial, (struct obstacle){PARTITION_SHUT, verdict, .noun = noun, .name = name,
                                          .key = key, .value = value});
}

static bool lists_account(const struct job_trial *trial, const char *list)
{
    bool inherits =
        !release_has(trial->facts->snapshot.config.release, QUIRK_ACCOUNTS_NOT_INHERITED);
    for (const struct association *at = trial->association; at; at = inherits ? at->parent : NULL) {
        if (list_has(list, at->account))
            return true;
    }
    return false;
}

static bool is_in_group(const struct facts *facts, const char *groups)
{
    int count = 0;
    getgrouplist(facts->user, facts->gid, NULL, &count);
    gid_t *own = allocate((size_t)count, sizeof(*own));
    if (getgrouplist(facts->user, facts->gid, own, &count) < 0)
        return true;
    for (struct item item; list_next_item(&groups, &item);) {
        const struct group *group = getgrnam(string_copy(item.text, item.length));
        for (int i = 0; group && i < count; i++) {
            if (own[i] == group->gr_gid)
                return true;
        }
    }
    return false;
}

static void check_admission(struct job_trial *trial)
{
    const struct facts *facts = trial->facts;
    const struct live_partition *partition = trial->partition;
    const char *account = trial->forecast.account;
    const char *qos = trial->forecast.qos;
    const struct admission *list = &partition->accounts;
    if (account && list->allowed && !lists_account(trial, list->allowed) &&
        association_is_whole(trial->association))
        shut_out(trial, trial_penalty(trial), "account", account, "AllowAccounts", list->allowed);
    if (account && !list->allowed && lists_account(trial, list->denied))
        shut_out(trial, trial_penalty(trial), "account", account, "DenyAccounts", list->denied);
    list = &partition->qos;
    if (qos && list->allowed && !list_has(list->allowed, qos))
        shut_out(trial, trial_penalty(trial), "QOS", qos, "AllowQos", list->allowed);
    if (qos && !list->allowed && list_has(list->denied, qos))
        shut_out(trial, trial_penalty(trial), "QOS", qos, "DenyQos", list->denied);
    if (partition->needs_reservation && !trial->job->request->reservation)
        shut_out(trial, VERDICT_REFUSED, "jobs without", "a reservation", "ReqResv", "YES");

    const char *as_slurm_user = string_printf("%s(%u)", facts->user, facts->uid);
    if (facts->uid == 0 || list_has(facts->snapshot.config.slurm_user, as_slurm_user))
        return;
    list = &partition->groups;
    if (list->allowed && !is_in_group(facts, list->allowed))
        shut_out(trial, trial_penalty(trial), "user", facts->user, "AllowGroups", list->allowed);
    if (partition->root_only && getuid() != 0)
        shut_out(trial, VERDICT_REFUSED, "user", facts->user, "RootOnly", "YES");
}

/* Slurm sends a new job for a partition that takes none to the first open one along its chain of
 * Alternate settings. Makes that the trial's partition, and returns whether it did. */
static bool follow_alternate(struct job_trial *trial)
{
    const struct snapshot *snapshot = &trial->facts->snapshot;
    const struct live_partition *at = trial->partition;
    if (trial->job->queued || !partition_takes_no_jobs(at))
        return false;
    /* The count ends a chain that is a circle. */
    for (size_t i = 0; i < snapshot->partition_count && at && partition_takes_no_jobs(at); i++)
        at = at->alternate ? snapshot_partition(snapshot, at->alternate) : NULL;
    if (!at || partition_takes_no_jobs(at))
        return false;
    trial->partition = at;
    trial->forecast.closed = trial->forecast.partition;
    trial->forecast.partition = at->name;
    return true;
}

/* A drained partition still starts the jobs that it has. */
static void check_state(struct job_trial *trial)
{
    const char *state = trial->partition->state;
    if (partition_takes_no_jobs(trial->partition) && !trial->job->queued)
        trial_object(trial, (struct obstacle){PARTITION_CLOSED, VERDICT_REFUSED, .value = state});
    else if ((list_has(state, "DOWN") || list_has(state, "INACTIVE")) && !trial->job->alone)
        trial_object(trial, (struct obstacle){PARTITION_DOWN, VERDICT_WAITS, .value = state});
}

/* Breaks a limit of the partition, unless the job's QOS has the flag that lifts it. */
static void exceed(struct job_trial *trial, enum obstacle_kind kind, const char *flag, int64_t most,
                   int64_t need)
{
    if (trial->qos && list_has(trial->qos->flags, flag))
        return;
    const struct facts *facts = trial->facts;
    bool may_be_lifted =
        !trial->qos && (facts->silent || accounts_may_flag(&facts->accounts, flag));
    trial_object(trial,
                 (struct obstacle){kind, may_be_lifted ? VERDICT_UNKNOWN : trial_penalty(trial),
                                   .most = most, .need = need,
                                   .doubt = may_be_lifted ? DOUBT_LIFTED : DOUBT_NONE});
}

/* Also sets the trial's time. */
static void check_time(struct job_trial *trial)
{
    int64_t most = value_or(trial->partition->max_minutes, TIME_UNLIMITED);
    int64_t minutes =
        value_or(trial->job->request->time_minutes, trial->partition->default_minutes);
    trial->time_is_open = !is_set(minutes) || trial->job->flexible_time;
    trial->minutes = value_or(minutes, most);
    if (!trial->time_is_open && minutes > most)
        exceed(trial, OVER_MAX_TIME, "PartitionTimeLimit", most, minutes);
}

/* Whatever EnforcePartLimits says, a job of more nodes than its partition has is refused: on 24.11
 * always, and on 25.05 if it has --nodes. */
static enum verdict beyond_all_nodes(const struct job_trial *trial)
{
    struct quirk refuses = {241100, trial->job->request->min_nodes > 0 ? 251100 : 250500};
    return release_has(trial->facts->snapshot.config.release, refuses) ? VERDICT_REFUSED
                                                                       : trial_penalty(trial);
}

static void check_size(struct job_trial *trial)
{
    const struct request *request = trial->job->request;
    const struct live_partition *partition = trial->partition;
    int64_t nodes = trial->job->held.nodes;
    /* Slurm holds the top of a range against it. */
    int64_t top = count_max(nodes, request->max_nodes);
    if (is_set(partition->max_nodes) && top > partition->max_nodes)
        exceed(trial, OVER_MAX_NODES, "PartitionMaxNodes", partition->max_nodes, top);
    if (request->max_nodes > 0 && request->max_nodes < partition->min_nodes)
        exceed(trial, UNDER_MIN_NODES, "PartitionMinNodes", partition->min_nodes,
               request->max_nodes);
    if (is_set(partition->total_nodes) && nodes > partition->total_nodes && !request->reservation)
        trial_object(trial, (struct obstacle){OVER_ALL_NODES, beyond_all_nodes(trial),
                                              .most = partition->total_nodes, .need = nodes});
}

static void check_limits(struct job_trial *trial)
{
    if (!facts_enforce(trial->facts, "limits"))
        return;
    if (!trial->qos) {
        trial_object(trial, (struct obstacle){HIDDEN_QOS, .verdict = VERDICT_UNKNOWN});
        return;
    }
    limits_check(trial);
    trial->forecast.limits_seen = association_is_whole(trial->association);
    if (!trial->forecast.limits_seen)
        trial_object(trial, (struct obstacle){HIDDEN_PARENTS, .verdict = VERDICT_UNKNOWN});
}

static void count_charge(struct job_trial *trial)
{
    const struct live_job *job = trial->job;
    struct forecast *forecast = &trial->forecast;
    if (!job->exact)
        return;
    double factor = trial->qos ? trial->qos->usage_factor : 1;
    struct amounts unfilled = live_job_unfilled(job);
    forecast->billing = trial_billing(trial, &job->held);
    forecast->billing_filled = forecast->billing - trial_billing(trial, &unfilled);
    forecast->weighted = forecast->billing != job->held.cpus || factor != 1;
    int64_t minutes = trial_array_minutes(trial);
    if (is_set(minutes))
        forecast->billing_minutes =
            count_of_real((double)count_times(forecast->billing, minutes) * factor);
}

static struct forecast judge_in(const struct facts *facts, const struct live_job *job,
                                const char *partition)
{
    struct job_trial trial = trial_of(facts, job);
    struct live_job here = *job;
    trial.job = &here;
    if (!names_find_partition(&trial, partition))
        return trial.forecast;
    /* The plan was for other nodes, which may round its CPUs in another way. */
    if (follow_alternate(&trial))
        here.exact = false;
    if (!job->planned && !job->queued)
        nodes_size_job(&trial, &here);
    names_find_account(&trial);
    names_check_admission(&trial);
    check_admission(&trial);
    check_state(&trial);
    check_time(&trial);
    check_size(&trial);
    check_limits(&trial);
    nodes_check(&trial);
    count_charge(&trial);
    return trial.forecast;
}

/* A job runs in whichever of its partitions lets it. Whether one that refuses it stops it in the
 * others turns on the release and the kind of fault, so that is left unknown. */
static struct forecast judge_list(const struct facts *facts, const struct live_job *job)
{
    struct forecast best = {.verdict = VERDICT_REFUSED};
    struct forecast worst = {.verdict = VERDICT_STARTS};
    const char *list = job->partitions;
    for (struct item item; list_next_item(&list, &item);) {
        struct forecast one = judge_in(facts, job, string_copy(item.text, item.length));
        if (!one.partition)
            return one;
        if (!best.partition || one.verdict < best.verdict)
            best = one;
        if (one.verdict > worst.verdict)
            worst = one;
    }
    if (!best.partition)
        return forecast_unknown();
    best.room = INT64_MAX;
    if (worst.verdict == VERDICT_REFUSED && best.verdict < VERDICT_NEVER) {
        best.verdict = VERDICT_UNKNOWN;
        struct obstacle *refusal = worst.obstacles;
        while (refusal->verdict != VERDICT_REFUSED)
            refusal++;
        refusal->of_other_partition = true;
        best.obstacles = array_grow(best.obstacles, best.obstacle_count, sizeof(*refusal));
        best.obstacles[best.obstacle_count++] = *refusal;
    }
    return best;
}

struct forecast judge(const struct facts *facts, const struct live_job *job)
{
    const char *partitions = job->partitions;
    if (!partitions && job->request->reservation) {
        const struct reservation *reservation =
            snapshot_reservation(&facts->snapshot, job->request->reservation);
        if (!reservation) {
            struct job_trial trial = trial_of(facts, job);
            names_check_admission(&trial);
            trial.forecast.verdict = VERDICT_UNKNOWN;
            return trial.forecast;
        }
        partitions = reservation->partition;
    }
    return job->partitions && strchr(job->partitions, ',') ? judge_list(facts, job)
                                                           : judge_in(facts, job, partitions);
}

struct forecast judge_names(const struct facts *facts, const struct request *typed)
{
    struct live_job job = live_job_as_typed(typed);
    struct job_trial trial = trial_of(facts, &job);
    names_check_nodes(&trial, typed);
    names_check_reservation(&trial);
    return trial.forecast;
}

void forecast_join(struct forecast *forecast, const struct forecast *first)
{
    size_t count = first->obstacle_count + forecast->obstacle_count;
    struct obstacle *all = NULL;
    for (size_t i = 0; i < count; i++) {
        all = array_grow(all, i, sizeof(*all));
        all[i] = i < first->obstacle_count ? first->obstacles[i]
                                           : forecast->obstacles[i - first->obstacle_count];
    }
    forecast->obstacles = all;
    forecast->obstacle_count = count;
    if (first->verdict > forecast->verdict)
        forecast->verdict = first->verdict;
}

/* Where Slurm enforces nothing of a QOS, it still lets one lift a partition's limits and scale the
 * charge. */
static bool needs_database(const struct facts *facts, const struct live_job *job)
{
    if (facts_enforce(facts, "limits") || facts_enforce(facts, "qos"))
        return true;
    struct forecast forecast = judge(facts, job);
    return forecast.verdict == VERDICT_UNKNOWN || forecast.weighted || job->request->qos;
}

void judge_ask(struct facts *facts, const struct live_job *job)
{
    /* Judging the job shows where its default, its reservation or an Alternate sends it. */
    bool is_list = job->partitions && strchr(job->partitions, ',');
    const char *names = is_list ? job->partitions : judge(facts, job).partition;
    for (struct item item; list_next_item(&names, &item);) {
        const struct live_partition *partition =
            snapshot_partition(&facts->snapshot, string_copy(item.text, item.length));
        if (partition)
            facts_ask_nodes(facts, partition);
    }
    if (needs_database(facts, job))
        facts_ask_database(facts);
}
