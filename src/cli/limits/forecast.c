/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts a verdict, its remedy and the charge into words, and picks the obstacles to tell of. Nothing
 * is decided here. */
#include "cli/limits/verdict.h"

#include "cli/limits/words.h"
#include "cli/print/options.h"
#include "cli/util/json.h"
#include "cli/util/names.h"
#include "cli/util/output.h"
#include "cli/util/phrase.h"

#include <inttypes.h>
#include <string.h>

#define OBSTACLES_TOLD_MAX 2

static const struct {
    const char *name;
    const char *phrase;
} verdicts[] = {
    [VERDICT_STARTS] = {"starts", NULL},
    [VERDICT_UNKNOWN] = {"unknown", NULL},
    [VERDICT_WAITS] = {"waits", "This job will have to wait"},
    [VERDICT_NEVER] = {"never", "This job will wait for ever"},
    [VERDICT_REFUSED] = {"refused", "Slurm will refuse this job"},
};

struct forecast forecast_unknown(void)
{
    return (struct forecast){VERDICT_UNKNOWN, .room = INT64_MAX, .billing = UNSET,
                             .billing_minutes = UNSET};
}

const char *verdict_phrase(enum verdict verdict)
{
    return verdicts[verdict].phrase;
}

const char *verdict_name(enum verdict verdict)
{
    return verdicts[verdict].name;
}

/* Past the first few, an obstacle is told only if it is graver than all before it. Where the job
 * cannot run, only what has that verdict is told. */
void forecast_explain(struct forecast *forecast, const struct facts *facts)
{
    enum verdict gravest = VERDICT_STARTS;
    for (size_t i = 0; i < forecast->obstacle_count; i++) {
        const struct obstacle *obstacle = &forecast->obstacles[i];
        if (forecast->verdict >= VERDICT_NEVER && obstacle->verdict < forecast->verdict)
            continue;
        if (forecast->remarks.count < OBSTACLES_TOLD_MAX || obstacle->verdict > gravest ||
            obstacle->kind == BUDGET_RUNS_OUT || obstacle->kind == NOT_CHECKED)
            obstacle_add_remark(&forecast->remarks, obstacle, facts);
        if (obstacle->verdict > gravest)
            gravest = obstacle->verdict;
    }
    struct budget *budget = &forecast->budget;
    if (budget->limit.kind)
        budget->holder =
            holder_phrase(&budget->limit, forecast->qos, forecast->partition, facts->user);
}

void forecast_advise(struct forecast *forecast, const struct remedy *remedy,
                     const struct request *typed)
{
    struct remarks *remarks = &forecast->remarks;
    const char *limits =
        remedy->less_partly_seen ? "the limits that Slurm shows you" : "the limits";
    if (remedy->option && remedy->partly_seen)
        remarks_add(remarks, LEVEL_ADVICE, "within_limits",
                    "--%s=%s may help: the job passes the limits that Slurm shows you there, but "
                    "PrivateData hides the account's budget and group limits.",
                    remedy->option, remedy->name);
    else if (remedy->option)
        remarks_add(remarks, LEVEL_ADVICE, "within_limits",
                    "With --%s=%s, the job is within the limits as it is.", remedy->option,
                    remedy->name);
    if (!remedy->less)
        return;
    struct string_list changed = options_not_in(&remedy->less->request, typed);
    const struct share *total = &remedy->less->plan.total;
    if (!remedy->planned)
        remarks_add(remarks, LEVEL_ADVICE, "within_limits", "This much is within %s: %s", limits,
                    string_list_join(&changed, " "));
    else if (changed.count == 1 && remedy->less->request.time_minutes != typed->time_minutes)
        remarks_add(remarks, LEVEL_ADVICE, "within_limits", "This much time is within %s.", limits)
            ->suggestion = remedy->less;
    else
        remarks_add(remarks, LEVEL_ADVICE, "within_limits",
                    "This much is within %s, and gets %s and %s.", limits,
                    count_phrase(total->cpus, "CPU"), size_phrase(total->memory_mib))
            ->suggestion = remedy->less;
}

const char *forecast_charge_text(const struct forecast *forecast)
{
    const struct budget *budget = &forecast->budget;
    bool in_budget = budget->holder && strcmp(budget->limit.tres, "billing") == 0;
    struct string text = {0};
    if (forecast->weighted && is_set(forecast->billing_minutes) && !in_budget)
        string_add(&text, "%s in %s.", tres_minutes_phrase("billing", forecast->billing_minutes),
                   forecast->partition);
    else if (forecast->weighted && !is_set(forecast->billing_minutes))
        string_add(&text, "%s in %s, for as long as it runs.",
                   tres_phrase("billing", forecast->billing), forecast->partition);
    if (budget->holder && is_set(budget->charge))
        string_join(&text, " ", "%s, of the %s that %s has left.",
                    tres_minutes_phrase(budget->limit.tres, budget->charge),
                    tres_minutes_phrase(budget->limit.tres, budget->left), budget->holder);
    else if (budget->holder)
        string_join(&text, " ", "The budget of %s has %s left.", budget->holder,
                    tres_minutes_phrase(budget->limit.tres, budget->left));
    if (forecast->billing_filled > 0)
        string_join(&text, " ", "Filled memory raises its billing from %" PRId64 " to %" PRId64 ".",
                    forecast->billing - forecast->billing_filled, forecast->billing);
    const char *words = string_end(&text);
    return *words ? words : NULL;
}

void forecast_print(const struct forecast *forecast)
{
    const char *charge = forecast_charge_text(forecast);
    if (charge && forecast->verdict < VERDICT_NEVER)
        print_labelled(stdout, STYLE_BOLD, "Charge:", charge);
    if (forecast->limits_seen && forecast->verdict == VERDICT_STARTS)
        print_labelled(stdout, STYLE_BOLD, "Limits:",
                       string_printf("none holds it now, in account %s with QOS %s.",
                                     forecast->account, forecast->qos));
}

static json_t *budget_json(const struct budget *budget)
{
    if (!budget->holder)
        return json_null();
    return json_pack("{s:o, s:o, s:o, s:o, s:o}", "holder", string_json(budget->holder), "tres",
                     string_json(budget->limit.tres), "limit_minutes",
                     count_json(budget->limit.most), "left_minutes", count_json(budget->left),
                     "charge_minutes", count_json(budget->charge));
}

json_t *forecast_json(const struct forecast *forecast)
{
    json_t *object = json_object();
    put(object, "verdict", string_json(verdicts[forecast->verdict].name));
    put(object, "partition", string_json(forecast->partition));
    put(object, "account", string_json(forecast->account));
    put(object, "qos", string_json(forecast->qos));
    put(object, "billing", count_json(forecast->billing));
    put(object, "billing_minutes", count_json(forecast->billing_minutes));
    put(object, "budget", budget_json(&forecast->budget));
    return object;
}
