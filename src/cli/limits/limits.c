/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The limits of QOS and associations, as slurmctld's acct_policy.c applies them. Each is tried
 * twice: at submission, where only some refuse a job, and when the job is to start. */
#include "cli/limits/trial.h"
#include "cli/util/memory.h"
#include "core/releases.h"

#include <string.h>

/* Those that apply to a job, in Slurm's order. */
struct applying {
    struct limits limits;
    bool denies;   /* DenyOnLimit */
    double factor; /* LimitFactor */
};

/* The first in the list that is of the same kind, or NULL. */
static const struct limit *first_like(const struct limits *limits, const struct limit *limit)
{
    for (size_t i = 0; i < limits->count; i++) {
        if (limit_replaces(&limits->items[i], limit))
            return &limits->items[i];
    }
    return NULL;
}

static void add_limits(struct applying *applying, struct limits added)
{
    struct limits *limits = &applying->limits;
    for (size_t i = 0; i < added.count; i++) {
        struct limit limit = added.items[i];
        const struct limit *first = first_like(limits, &limit);
        if (limit_is_inherited(&limit) || (first && first->qos))
            continue;
        if (limit.association && limit.kind->measure == IN_TRES)
            limit.most = count_of_real((double)limit.most * applying->factor);
        limits_add(limits, limit);
    }
}

/* The partition's QOS comes first, then the job's, then the associations from the user's up. */
static struct applying limits_of(const struct job_trial *trial)
{
    bool over = list_has(trial->qos->flags, "OverPartQOS");
    const struct qos *order[] = {over ? trial->qos : trial->partition_qos,
                                 over ? trial->partition_qos : trial->qos};
    struct applying applying = {.factor = 1};
    for (size_t i = 0; i < ARRAY_LENGTH(order); i++) {
        const struct qos *qos = order[i];
        if (!qos)
            continue;
        applying.denies |= list_has(qos->flags, "DenyOnLimit");
        if (applying.factor == 1 && qos->limit_factor > 0)
            applying.factor = qos->limit_factor;
        add_limits(&applying, qos_limits(qos, trial->facts->uid, trial->association->account));
    }
    for (const struct association *at = trial->association; at; at = at->parent)
        add_limits(&applying, association_limits(at));
    return applying;
}

static bool counts_minutes(const struct limit_kind *kind)
{
    return kind->measure == IN_MINUTES || kind->measure == IN_TRES_MINUTES;
}

static int64_t count_of(const struct job_trial *trial, const struct amounts *amounts,
                        const char *tres)
{
    if (strcmp(tres, "billing") == 0)
        return trial_billing(trial, amounts);
    /* A job that names no model passes a model's limit, and is only counted once it runs. */
    if (strchr(tres, ':') && !request_gpu_model(trial->job->request))
        return 0;
    return live_job_count(trial->job, amounts, tres);
}

static int64_t need_of(const struct job_trial *trial, const struct limit *limit,
                       const struct amounts *amounts, int64_t minutes)
{
    switch (limit->kind->measure) {
    case IN_TRES:
        return count_of(trial, amounts, limit->tres);
    case IN_TRES_A_NODE:
        return divide_down(count_of(trial, amounts, limit->tres), amounts->nodes);
    case IN_TRES_MINUTES:
        return count_times(count_of(trial, amounts, limit->tres), minutes);
    case IN_MINUTES:
        return minutes;
    default:
        return limit->kind->reach == OF_SUBMITTED ? value_or(trial->job->request->array_size, 1)
                                                  : 1;
    }
}

static bool is_safe(const struct job_trial *trial)
{
    return facts_enforce(trial->facts, "safe");
}

static int64_t with_usage_factor(const struct job_trial *trial, int64_t minutes)
{
    return minutes == INT64_MAX ? minutes
                                : count_of_real((double)minutes * trial->qos->usage_factor);
}

/* The time that Slurm counts when it decides whether to start the job. */
static int64_t counted_minutes(const struct job_trial *trial)
{
    return list_has(trial->qos->flags, "UsageFactorSafe") ? with_usage_factor(trial, trial->minutes)
                                                          : trial->minutes;
}

/* A QOS that charges nothing is not held by what others have spent. */
static int64_t left_of(const struct job_trial *trial, const struct limit *limit)
{
    bool free = trial->qos->usage_factor == 0 && limit->kind->measure == IN_TRES_MINUTES;
    return count_max(limit->most - (free ? 0 : limit->used), 0);
}

/* Of the limits in minutes, Slurm then tries only the first of each kind. */
static enum verdict at_submission(const struct job_trial *trial, const struct applying *applying,
                                  const struct limit *limit, int64_t need)
{
    bool broken;
    if (limit->kind->reach == OF_SUBMITTED)
        broken = need > left_of(trial, limit);
    else if (!applying->denies || limit->kind->measure == IN_JOBS ||
             (counts_minutes(limit->kind) && first_like(&applying->limits, limit) != limit))
        broken = false;
    else
        broken = limit->kind->reach == OF_JOB_AT_LEAST ? need < limit->most : need > limit->most;
    return broken && !trial->job->queued ? VERDICT_REFUSED : VERDICT_STARTS;
}

/* Whether what a budget has spent comes back in time. */
static bool decays(const struct job_trial *trial, const struct limit *limit)
{
    const struct live_config *config = &trial->facts->snapshot.config;
    const char *half_life = config->decay_half_life;
    const char *period = config->usage_reset_period;
    return !(limit->qos && list_has(limit->qos->flags, "NoDecay")) &&
           ((half_life && strpbrk(half_life, "123456789")) ||
            (period && !list_has("NONE,NOW", period)));
}

static bool is_spent(const struct job_trial *trial, const struct limit *limit, int64_t need)
{
    int64_t left = left_of(trial, limit);
    return limit->kind->reach == OF_BUDGET && need > 0 &&
           (left == 0 || (is_safe(trial) && need > left));
}

static enum verdict at_start(const struct job_trial *trial, const struct limit *limit, int64_t need)
{
    int64_t left = left_of(trial, limit);
    switch (limit->kind->reach) {
    case OF_JOB:
        return need > limit->most ? VERDICT_NEVER : VERDICT_STARTS;
    case OF_JOB_AT_LEAST:
        return need < limit->most ? VERDICT_NEVER : VERDICT_STARTS;
    case OF_RUNNING:
        return need > limit->most ? VERDICT_NEVER : need > left ? VERDICT_WAITS : VERDICT_STARTS;
    case OF_BUDGET:
        if (is_spent(trial, limit, need))
            return decays(trial, limit) && limit->most >= (is_safe(trial) ? need : 1)
                       ? VERDICT_WAITS
                       : VERDICT_NEVER;
        return need > 0 && is_safe(trial) && trial->qos->usage_factor != 0 &&
                       count_plus(need, limit->promised) > left
                   ? VERDICT_WAITS
                   : VERDICT_STARTS;
    default:
        return VERDICT_STARTS;
    }
}

static enum doubt doubt_of(const struct job_trial *trial, const struct limit *limit,
                           enum verdict verdict)
{
    const struct limit_kind *kind = limit->kind;
    if (limit->qos && list_has(limit->qos->flags, "Relative"))
        return DOUBT_RELATIVE;
    if (counts_minutes(kind) && trial->time_is_open && left_of(trial, limit) > 0)
        return trial->job->flexible_time ? DOUBT_FLEXIBLE_TIME : DOUBT_NO_TIME;
    if (verdict == VERDICT_WAITS && strcmp(limit->tres, "node") == 0 && kind->measure == IN_TRES)
        return DOUBT_SHARED_NODES;
    if (!trial->job->exact && (kind->reach == OF_JOB_AT_LEAST ||
                               (kind->measure == IN_TRES_A_NODE && verdict != VERDICT_REFUSED)))
        return DOUBT_LAYOUT;
    return DOUBT_NONE;
}

/* Whether the job would fare better under that limit if it held only so much. */
static bool passes_with(const struct job_trial *trial, const struct limit *limit,
                        enum verdict verdict, const struct amounts *less)
{
    int64_t need = need_of(trial, limit, less, counted_minutes(trial));
    return need < need_of(trial, limit, &trial->job->held, counted_minutes(trial)) &&
           limit->kind->reach != OF_JOB_AT_LEAST &&
           at_start(trial, limit, need) < (verdict > VERDICT_NEVER ? VERDICT_NEVER : verdict);
}

static void find_cause(struct job_trial *trial, struct obstacle *obstacle)
{
    const struct live_job *job = trial->job;
    struct amounts unfilled = live_job_unfilled(job);
    struct amounts unraised = job->held;
    unraised.cpus = job->cpus_unraised;
    if (passes_with(trial, &obstacle->limit, obstacle->verdict, &unfilled)) {
        trial->forecast.stopped_by_fill |= obstacle->verdict >= VERDICT_NEVER;
        obstacle->cause = CAUSE_FILL;
        obstacle->before = unfilled.memory_mib;
        obstacle->after = job->held.memory_mib;
    } else if (passes_with(trial, &obstacle->limit, obstacle->verdict, &unraised)) {
        obstacle->cause = CAUSE_RAISE;
        obstacle->before = unraised.cpus;
    }
}

bool limits_are_one(const struct limit *a, const struct limit *b)
{
    return a->kind == b->kind && a->qos == b->qos && a->association == b->association &&
           (!a->kind || strcmp(a->tres, b->tres) == 0);
}

/* What the earlier components of a heterogeneous job take of that limit. */
static int64_t need_beside(const struct live_job *job, const struct limit *limit)
{
    int64_t need = 0;
    for (size_t i = 0; i < job->beside.count; i++) {
        const struct limit *other = &job->beside.items[i];
        if (limits_are_one(other, limit))
            need = count_plus(need, other->used);
    }
    return need;
}

static void take(struct job_trial *trial, struct limit limit)
{
    limit.used = need_of(trial, &limit, &trial->job->held, counted_minutes(trial));
    limits_add(&trial->forecast.taken, limit);
}

/* A job that is refused for what it asks may need more still once Slurm has laid it out. */
static int64_t enough_for(const struct job_trial *trial, const struct applying *applying,
                          const struct limit *limit, int64_t need)
{
    need = count_max(need, need_of(trial, limit, &trial->job->held, counted_minutes(trial)));
    if (limit->kind->reach == OF_BUDGET)
        return count_plus(need, limit->used);
    double factor = limit->association && limit->kind->measure == IN_TRES ? applying->factor : 1;
    int64_t enough = count_of_real((double)need / factor);
    return count_plus(enough, count_of_real((double)enough * factor) < need);
}

/* When Slurm takes a heterogeneous job, it holds its sum against a job's own limit on resources.
 * Later releases refuse a sum that is above a shared limit instead. */
#define QUIRK_SUMS_COMPONENTS QUIRK_BEFORE(260500)

/* A heterogeneous job's components share the limits on many jobs. */
static void check(struct job_trial *trial, const struct applying *applying,
                  const struct limit *limit)
{
    const struct live_job *job = trial->job;
    const struct limit_kind *kind = limit->kind;
    bool shared = kind->reach != OF_JOB && kind->reach != OF_JOB_AT_LEAST;
    bool sums = release_has(trial->facts->snapshot.config.release, QUIRK_SUMS_COMPONENTS);
    bool summed = sums && kind->reach == OF_JOB && kind->measure == IN_TRES;
    int64_t beside = shared || summed ? need_beside(job, limit) : 0;
    int64_t need = count_plus(need_of(trial, limit, &job->submitted, trial->minutes), beside);
    enum verdict verdict = at_submission(trial, applying, limit, need);
    if (verdict == VERDICT_STARTS) {
        beside = shared ? beside : 0;
        need = count_plus(need_of(trial, limit, &job->held, counted_minutes(trial)), beside);
        verdict = at_start(trial, limit, need);
        if (verdict == VERDICT_NEVER && beside > 0 && !sums)
            verdict = VERDICT_REFUSED;
    }
    bool on_larger_nodes = verdict == VERDICT_STARTS && job->at_most.nodes > 0;
    if (on_larger_nodes) {
        need = count_plus(need_of(trial, limit, &job->at_most, counted_minutes(trial)), beside);
        verdict = at_start(trial, limit, need);
    }
    if (verdict == VERDICT_STARTS)
        return;
    bool spent = is_spent(trial, limit, need);
    struct obstacle obstacle = {OVER_LIMIT,
                                verdict,
                                .need = need,
                                .limit = *limit,
                                .enough = enough_for(trial, applying, limit, need),
                                .waits = verdict == VERDICT_WAITS && !spent,
                                .decays = verdict == VERDICT_WAITS && spent,
                                .together = beside > 0,
                                .doubt = on_larger_nodes ? DOUBT_LAYOUT
                                                         : doubt_of(trial, limit, verdict)};
    if (!obstacle.together)
        find_cause(trial, &obstacle);
    if (obstacle.doubt) {
        trial->may_never_start |= verdict >= VERDICT_NEVER;
        obstacle.verdict = VERDICT_UNKNOWN;
    }
    trial->forecast.waits_for_decay |= obstacle.decays && !obstacle.doubt;
    trial_object(trial, obstacle);
}

/* Slurm gives a job with no time limit what the first limit that it tries allows, even beyond the
 * partition's MaxTime, and may pass over billing. Which is first depends on the release and the
 * QOS's flags, so this takes the longest. It tries those in TRES-minutes only under DenyOnLimit. */
static void choose_time(struct job_trial *trial, const struct applying *applying)
{
    const struct limits *limits = &applying->limits;
    int64_t most = trial->minutes;
    int64_t longest = UNSET;
    for (size_t i = 0; i < limits->count; i++) {
        const struct limit *limit = &limits->items[i];
        int64_t a_minute = need_of(trial, limit, &trial->job->submitted, 1);
        if (!counts_minutes(limit->kind) || a_minute == 0 ||
            (limit->kind->measure == IN_TRES_MINUTES && !applying->denies))
            continue;
        int64_t least = strcmp(limit->tres, "billing") == 0 ? most : 1;
        longest = count_max(longest, count_max(limit->most / a_minute, least));
    }
    /* If none does, Slurm shows MaxTime, but counts endless minutes against the limits. */
    trial->minutes = value_or(longest, TIME_UNLIMITED);
    if (!is_set(longest) || longest <= most || list_has(trial->qos->flags, "PartitionTimeLimit"))
        return;
    trial->may_never_start = true;
    trial_object(trial, (struct obstacle){OVER_TIME_CHOSEN, VERDICT_UNKNOWN, .most = most,
                                          .need = trial->minutes});
}

static void count_room(struct job_trial *trial, const struct limit *limit)
{
    const struct limit_kind *kind = limit->kind;
    int64_t need = need_of(trial, limit, &trial->job->held, counted_minutes(trial));
    bool shared = kind->reach == OF_RUNNING || kind->reach == OF_SUBMITTED ||
                  (kind->reach == OF_BUDGET && kind->measure != IN_MINUTES && is_safe(trial));
    if (!shared || need == 0 || doubt_of(trial, limit, VERDICT_WAITS))
        return;
    int64_t left = count_max(left_of(trial, limit) - limit->promised, 0);
    trial->forecast.room =
        count_min(trial->forecast.room, kind->reach == OF_SUBMITTED ? left : left / need);
}

static double part_of(const struct budget *budget)
{
    return (double)value_or(budget->charge, 1) / (double)count_max(budget->left, 1);
}

static void weigh_budget(struct job_trial *trial, const struct limit *limit)
{
    if (limit->kind->reach != OF_BUDGET || limit->kind->measure != IN_TRES_MINUTES)
        return;
    int64_t a_minute = need_of(trial, limit, &trial->job->held, 1);
    int64_t minutes = trial_array_minutes(trial);
    bool known = trial->job->exact && is_set(minutes);
    struct budget budget = {*limit, NULL, count_max(limit->most - limit->used, 0),
                            known ? with_usage_factor(trial, count_times(a_minute, minutes))
                                  : UNSET};
    struct budget *tightest = &trial->forecast.budget;
    if (a_minute > 0 && (!tightest->limit.kind || part_of(&budget) > part_of(tightest)))
        *tightest = budget;
}

static void warn_of_budget(struct job_trial *trial)
{
    const struct budget *budget = &trial->forecast.budget;
    if (!budget->limit.kind || budget->charge <= budget->left ||
        trial->forecast.verdict >= VERDICT_NEVER || trial->forecast.waits_for_decay)
        return;
    trial_object(trial, (struct obstacle){BUDGET_RUNS_OUT, VERDICT_STARTS, .limit = budget->limit,
                                          .need = trial->job->request->array_size});
}

/* What a budget has spent stays, since it does not come back when jobs end. */
static void empty_queue(struct limits *limits)
{
    for (size_t i = 0; i < limits->count; i++) {
        limits->items[i].promised = 0;
        if (limits->items[i].kind->reach != OF_BUDGET)
            limits->items[i].used = 0;
    }
}

void limits_check(struct job_trial *trial)
{
    struct applying applying = limits_of(trial);
    struct limits limits = applying.limits;
    if (trial->job->alone)
        empty_queue(&limits);
    if (trial->time_is_open && !trial->job->flexible_time)
        choose_time(trial, &applying);
    for (size_t i = 0; i < limits.count; i++) {
        check(trial, &applying, &limits.items[i]);
        take(trial, limits.items[i]);
        count_room(trial, &limits.items[i]);
        weigh_budget(trial, &limits.items[i]);
    }
    if (trial->may_never_start && trial->forecast.verdict == VERDICT_WAITS)
        trial->forecast.verdict = VERDICT_UNKNOWN;
    warn_of_budget(trial);
}
