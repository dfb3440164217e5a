/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/limits/limits.h"

#include "cli/limits/limit_list.h"
#include "cli/slurm/fields.h"
#include "cli/util/list.h"
#include "cli/util/memory.h"
#include "cli/util/phrase.h"

#include <inttypes.h>
#include <string.h>

static bool counts_minutes(const struct rule *rule)
{
    return rule->measure == IN_MINUTES || rule->measure == IN_TRES_MINUTES;
}

static int64_t count_of(const struct trial *trial, const struct amounts *amounts, const char *tres)
{
    if (strcmp(tres, "billing") == 0)
        return live_job_billing(trial->job, amounts,
                                field_text(trial->partition, "TRESBillingWeights"),
                                field_text(trial->facts->config, "PriorityFlags"));
    /* A job that names no model passes a model's limit, and is only counted once it runs. */
    if (strchr(tres, ':') && !request_gpu_model(trial->job->request))
        return 0;
    return live_job_count(trial->job, amounts, tres);
}

static int64_t need_of(const struct trial *trial, const struct limit *limit,
                       const struct amounts *amounts, int64_t minutes)
{
    switch (limit->rule->measure) {
    case IN_TRES:
        return count_of(trial, amounts, limit->tres);
    case IN_TRES_A_NODE:
        return divide_down(count_of(trial, amounts, limit->tres), amounts->nodes);
    case IN_TRES_MINUTES:
        return count_times(count_of(trial, amounts, limit->tres), minutes);
    case IN_MINUTES:
        return minutes;
    default:
        return limit->rule->reach == OF_SUBMITTED ? value_or(trial->job->request->array_size, 1)
                                                  : 1;
    }
}

static const char *amount_phrase(const struct limit *limit, int64_t amount)
{
    switch (limit->rule->measure) {
    case IN_TRES_MINUTES:
        return tres_minutes_phrase(limit->tres, amount);
    case IN_MINUTES:
        return time_phrase(amount);
    case IN_JOBS:
        return count_phrase(amount, "job");
    default:
        return tres_phrase(limit->tres, amount);
    }
}

static bool is_safe(const struct trial *trial)
{
    return facts_say(trial->facts, "AccountingStorageEnforce", "safe");
}

static int64_t with_usage_factor(const struct trial *trial, int64_t minutes)
{
    return minutes == INT64_MAX ? minutes
                                : count_of_real((double)minutes * trial->qos->usage_factor);
}

/* The time that Slurm counts when it decides whether to start the job. */
static int64_t counted_minutes(const struct trial *trial)
{
    return list_has(trial->qos->flags, "UsageFactorSafe") ? with_usage_factor(trial, trial->minutes)
                                                          : trial->minutes;
}

/* A QOS that charges nothing is not held by what others have spent. */
static int64_t left_of(const struct trial *trial, const struct limit *limit)
{
    bool free = trial->qos->usage_factor == 0 && limit->rule->measure == IN_TRES_MINUTES;
    return count_max(limit->most - (free ? 0 : limit->used), 0);
}

static enum verdict at_submission(const struct trial *trial, const struct limits *limits,
                                  const struct limit *limit, int64_t need)
{
    bool broken;
    if (limit->rule->reach == OF_SUBMITTED)
        broken = need > left_of(trial, limit);
    else if (!limits->denies || limit->rule->measure == IN_JOBS ||
             (counts_minutes(limit->rule) && !limit->first))
        broken = false;
    else
        broken = limit->rule->reach == OF_JOB_AT_LEAST ? need < limit->most : need > limit->most;
    return broken && !trial->job->queued ? VERDICT_REFUSED : VERDICT_STARTS;
}

static enum verdict at_start(const struct trial *trial, const struct limit *limit, int64_t need)
{
    int64_t left = left_of(trial, limit);
    switch (limit->rule->reach) {
    case OF_JOB:
        return need > limit->most ? VERDICT_NEVER : VERDICT_STARTS;
    case OF_JOB_AT_LEAST:
        return need < limit->most ? VERDICT_NEVER : VERDICT_STARTS;
    case OF_RUNNING:
        return need > limit->most ? VERDICT_NEVER : need > left ? VERDICT_WAITS : VERDICT_STARTS;
    case OF_BUDGET:
        if (need > 0 && (left == 0 || (is_safe(trial) && need > left)))
            return VERDICT_NEVER;
        return need > 0 && is_safe(trial) && trial->qos->usage_factor != 0 &&
                       count_plus(need, limit->promised) > left
                   ? VERDICT_WAITS
                   : VERDICT_STARTS;
    default:
        return VERDICT_STARTS;
    }
}

/* Why a broken limit may yet let the job through, or NULL. */
static const char *doubt_of(const struct trial *trial, const struct limit *limit,
                            enum verdict verdict)
{
    const struct rule *rule = limit->rule;
    if (limit->holder->qos && list_has(limit->holder->qos->flags, "Relative"))
        return "That QOS's limits are relative, so whether this one holds the job is unknown.";
    if (counts_minutes(rule) && trial->time_is_open && left_of(trial, limit) > 0)
        return trial->job->flexible_time
                   ? "Slurm chooses the job's time, so it may be held. Give a shorter --time."
                   : "Slurm chooses the job's time, so it may be held. Give --time.";
    if (verdict == VERDICT_WAITS && strcmp(limit->tres, "node") == 0 && rule->measure == IN_TRES)
        return "It waits for those jobs, unless it fits on their nodes.";
    if (!trial->job->exact && (rule->reach == OF_JOB_AT_LEAST ||
                               (rule->measure == IN_TRES_A_NODE && verdict != VERDICT_REFUSED)))
        return "It may be held, depending on how Slurm lays it out.";
    return NULL;
}

static void add_figures(struct string *text, const struct limit *limit, enum verdict verdict,
                        int64_t need)
{
    const struct rule *rule = limit->rule;
    const char *most = amount_phrase(limit, limit->most);
    if (rule->reach == OF_BUDGET)
        string_add(text, "%s has %s left of %s (%s)", limit->holder->phrase,
                   amount_phrase(limit, count_max(limit->most - limit->used, 0)), most, rule->name);
    else
        string_add(text, "%s has a %s of %s %s (%s)", limit->holder->phrase,
                   rule->reach == OF_JOB_AT_LEAST ? "minimum" : "limit", most, rule->scope,
                   rule->name);
    if (rule->reach == OF_SUBMITTED)
        string_add(text, ". It has %" PRId64 ", and this adds %" PRId64 ".", limit->used, need);
    else if (rule->measure == IN_JOBS)
        string_add(text, ", with %" PRId64 " running.", limit->used);
    else if (verdict == VERDICT_WAITS)
        string_add(text, ". Running jobs hold %s, and this one takes %s.",
                   amount_phrase(limit, rule->reach == OF_BUDGET ? limit->promised : limit->used),
                   amount_phrase(limit, need));
    else
        string_add(text, ", and this job takes %s.", amount_phrase(limit, need));
}

static bool is_own(const struct limit *limit)
{
    return strstr(limit->rule->key, "PU") || (!limit->holder->qos && !limit->holder->is_parent);
}

/* Whether the job would fare better under that limit if it held only so much. */
static bool passes_with(const struct trial *trial, const struct limit *limit, enum verdict verdict,
                        const struct amounts *less)
{
    int64_t need = need_of(trial, limit, less, counted_minutes(trial));
    return need < need_of(trial, limit, &trial->job->held, counted_minutes(trial)) &&
           limit->rule->reach != OF_JOB_AT_LEAST &&
           at_start(trial, limit, need) < (verdict > VERDICT_NEVER ? VERDICT_NEVER : verdict);
}

/* Says so where the job would pass without something that the policy added. */
static void add_cause(struct string *text, struct trial *trial, const struct limit *limit,
                      enum verdict verdict)
{
    const struct live_job *job = trial->job;
    struct amounts unfilled = live_job_unfilled(job);
    struct amounts unraised = job->held;
    unraised.cpus = job->cpus_unraised;
    if (passes_with(trial, limit, verdict, &unfilled)) {
        trial->judgement.stopped_by_fill |= verdict >= VERDICT_NEVER;
        string_add(text,
                   " The cause is the policy's 'spare_memory: fill', which turns the job's %s into "
                   "%s. The site can change that to 'keep'.",
                   size_phrase(unfilled.memory_mib), size_phrase(job->held.memory_mib));
    } else if (passes_with(trial, limit, verdict, &unraised)) {
        string_add(text, " The cause is the policy's raise from %s to %" PRId64 ".",
                   count_phrase(job->cpus_unraised, "CPU"), job->held.cpus);
    }
}

static void check(struct trial *trial, const struct limits *limits, const struct limit *limit)
{
    const struct live_job *job = trial->job;
    int64_t need = need_of(trial, limit, &job->submitted, trial->minutes);
    enum verdict verdict = at_submission(trial, limits, limit, need);
    if (verdict == VERDICT_STARTS) {
        need = need_of(trial, limit, &job->held, counted_minutes(trial));
        verdict = at_start(trial, limit, need);
    }
    if (verdict == VERDICT_STARTS)
        return;
    struct string text = {0};
    add_figures(&text, limit, verdict, need);
    add_cause(&text, trial, limit, verdict);
    const char *doubt = doubt_of(trial, limit, verdict);
    trial->may_never_start |= doubt && verdict >= VERDICT_NEVER;
    bool budget = limit->rule->reach == OF_BUDGET;
    if (doubt)
        string_add(&text, " %s", doubt);
    else if (verdict == VERDICT_WAITS)
        string_add(&text, " It waits for %s.",
                   is_own(limit) ? "your other jobs" : "the other jobs under that limit");
    else if (budget && verdict == VERDICT_NEVER && need <= limit->most)
        string_add(&text, " It cannot start until that usage decays or is reset.");
    trial_object(trial, doubt ? VERDICT_UNKNOWN : verdict, budget ? "over_budget" : "over_limit",
                 "%s", string_end(&text));
}

/* Slurm gives a job with no time limit what the first limit that it tries allows, even beyond the
 * partition's MaxTime, and may pass over billing. Which is first depends on the release and the
 * QOS's flags, so this takes the longest. It tries those in TRES-minutes only under DenyOnLimit. */
static void choose_time(struct trial *trial, const struct limits *limits)
{
    int64_t most = trial->minutes;
    int64_t longest = UNSET;
    for (size_t i = 0; i < limits->count; i++) {
        const struct limit *limit = &limits->at[i];
        int64_t a_minute = need_of(trial, limit, &trial->job->submitted, 1);
        if (!counts_minutes(limit->rule) || a_minute == 0 ||
            (limit->rule->measure == IN_TRES_MINUTES && !limits->denies))
            continue;
        int64_t least = strcmp(limit->tres, "billing") == 0 ? most : 1;
        longest = count_max(longest, count_max(limit->most / a_minute, least));
    }
    /* If none does, Slurm shows MaxTime, but counts endless minutes against the limits. */
    trial->minutes = value_or(longest, TIME_UNLIMITED);
    if (!is_set(longest) || longest <= most || list_has(trial->qos->flags, "PartitionTimeLimit"))
        return;
    trial->may_never_start = true;
    trial_object(trial, VERDICT_UNKNOWN, "over_limit",
                 "the job has no time limit, so Slurm may give it %s by the limits of its account "
                 "or QOS. It could then never start, since partition %s allows %s. Give --time.",
                 time_phrase(trial->minutes), trial->judgement.partition, time_phrase(most));
}

static void count_room(struct trial *trial, const struct limit *limit)
{
    const struct rule *rule = limit->rule;
    int64_t need = need_of(trial, limit, &trial->job->held, counted_minutes(trial));
    bool shared = rule->reach == OF_RUNNING || rule->reach == OF_SUBMITTED ||
                  (rule->reach == OF_BUDGET && rule->measure != IN_MINUTES && is_safe(trial));
    if (!shared || need == 0 || doubt_of(trial, limit, VERDICT_WAITS))
        return;
    int64_t left = count_max(left_of(trial, limit) - limit->promised, 0);
    trial->judgement.room =
        count_min(trial->judgement.room, rule->reach == OF_SUBMITTED ? left : left / need);
}

static double part_of(const struct budget *budget)
{
    return (double)value_or(budget->charge, 1) / (double)count_max(budget->left, 1);
}

static void weigh_budget(struct trial *trial, const struct limit *limit)
{
    if (limit->rule->reach != OF_BUDGET || limit->rule->measure != IN_TRES_MINUTES)
        return;
    int64_t a_minute = need_of(trial, limit, &trial->job->held, 1);
    int64_t minutes = count_times(trial->minutes, value_or(trial->job->request->array_size, 1));
    bool known = trial->job->exact && !trial->time_is_open && minutes != INT64_MAX;
    struct budget budget = {
        limit->holder->phrase, limit->tres, limit->most, count_max(limit->most - limit->used, 0),
        known ? with_usage_factor(trial, count_times(a_minute, minutes)) : UNSET};
    struct budget *tightest = &trial->judgement.budget;
    if (a_minute > 0 && (!tightest->holder || part_of(&budget) > part_of(tightest)))
        *tightest = budget;
}

static void warn_of_budget(struct trial *trial)
{
    const struct budget *budget = &trial->judgement.budget;
    if (!budget->holder || budget->charge <= budget->left ||
        trial->judgement.verdict >= VERDICT_NEVER)
        return;
    remarks_add(&trial->judgement.remarks, LEVEL_WARNING, "budget_runs_out",
                "At its time limit, %s is charged more than %s has left (GrpTRESMins). %s",
                trial->job->request->array_size > 1 ? "the array" : "the job", budget->holder,
                is_safe(trial) ? "Later jobs will then be held."
                               : "Slurm ends running jobs when the budget is spent.");
}

/* What a budget has spent stays, since it does not come back when jobs end. */
static void empty_queue(struct limits *limits)
{
    for (size_t i = 0; i < limits->count; i++) {
        limits->at[i].promised = 0;
        if (limits->at[i].rule->reach != OF_BUDGET)
            limits->at[i].used = 0;
    }
}

void limits_check(struct trial *trial)
{
    struct limits limits = limits_of(trial);
    if (trial->job->alone)
        empty_queue(&limits);
    if (trial->time_is_open && !trial->job->flexible_time)
        choose_time(trial, &limits);
    for (size_t i = 0; i < limits.count; i++) {
        check(trial, &limits, &limits.at[i]);
        count_room(trial, &limits.at[i]);
        weigh_budget(trial, &limits.at[i]);
    }
    if (trial->may_never_start && trial->judgement.verdict == VERDICT_WAITS)
        trial->judgement.verdict = VERDICT_UNKNOWN;
    warn_of_budget(trial);
}
