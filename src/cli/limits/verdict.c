/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/limits/verdict.h"

#include "cli/util/json.h"
#include "cli/util/output.h"
#include "cli/util/phrase.h"

#include <inttypes.h>
#include <string.h>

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

const char *verdict_phrase(enum verdict verdict)
{
    return verdicts[verdict].phrase;
}

static const char *tres_noun(const char *tres)
{
    if (strncmp(tres, "gres/gpu:", strlen("gres/gpu:")) == 0)
        return string_printf("%s GPU", tres + strlen("gres/gpu:"));
    return strcmp(tres, "cpu") == 0 ? "CPU" : strcmp(tres, "gres/gpu") == 0 ? "GPU" : tres;
}

const char *tres_phrase(const char *tres, int64_t count)
{
    if (strcmp(tres, "mem") == 0)
        return string_printf("%s of memory", size_phrase(count));
    return count_phrase(count, strcmp(tres, "billing") == 0 ? "billing unit" : tres_noun(tres));
}

const char *tres_minutes_phrase(const char *tres, int64_t minutes)
{
    if (minutes == INT64_MAX)
        return "unlimited time";
    if (strcmp(tres, "mem") == 0)
        return string_printf("%s memory G-hours", hours_phrase(minutes / 1024));
    return string_printf("%s %s-hour%s", hours_phrase(minutes), tres_noun(tres),
                         minutes == 60 ? "" : "s");
}

const char *judgement_charge_text(const struct judgement *judgement)
{
    const struct budget *budget = &judgement->budget;
    bool in_budget = budget->holder && strcmp(budget->tres, "billing") == 0;
    struct string text = {0};
    if (judgement->weighted && is_set(judgement->billing_minutes) && !in_budget)
        string_add(&text, "%s in %s.", tres_minutes_phrase("billing", judgement->billing_minutes),
                   judgement->partition);
    else if (judgement->weighted && !is_set(judgement->billing_minutes))
        string_add(&text, "%s in %s, for as long as it runs.",
                   tres_phrase("billing", judgement->billing), judgement->partition);
    if (budget->holder && is_set(budget->charge))
        string_join(&text, " ", "%s, of the %s that %s has left.",
                    tres_minutes_phrase(budget->tres, budget->charge),
                    tres_minutes_phrase(budget->tres, budget->left), budget->holder);
    else if (budget->holder)
        string_join(&text, " ", "The budget of %s has %s left.", budget->holder,
                    tres_minutes_phrase(budget->tres, budget->left));
    if (judgement->billing_filled > 0)
        string_join(&text, " ", "Filled memory raises its billing from %" PRId64 " to %" PRId64 ".",
                    judgement->billing - judgement->billing_filled, judgement->billing);
    const char *words = string_end(&text);
    return *words ? words : NULL;
}

void judgement_print(const struct judgement *judgement)
{
    const char *charge = judgement_charge_text(judgement);
    if (charge && judgement->verdict < VERDICT_NEVER)
        print_labelled(stdout, STYLE_BOLD, "Charge:", charge);
    if (judgement->limits_seen && judgement->verdict == VERDICT_STARTS)
        print_labelled(stdout, STYLE_BOLD, "Limits:",
                       string_printf("none holds it now, in account %s with QOS %s.",
                                     judgement->account, judgement->qos));
}

static json_t *budget_json(const struct budget *budget)
{
    if (!budget->holder)
        return json_null();
    return json_pack("{s:o, s:o, s:o, s:o, s:o}", "holder", string_json(budget->holder), "tres",
                     string_json(budget->tres), "limit_minutes", count_json(budget->limit),
                     "left_minutes", count_json(budget->left), "charge_minutes",
                     count_json(budget->charge));
}

json_t *judgement_json(const struct judgement *judgement)
{
    json_t *object = json_object();
    put(object, "verdict", string_json(verdicts[judgement->verdict].name));
    put(object, "partition", string_json(judgement->partition));
    put(object, "account", string_json(judgement->account));
    put(object, "qos", string_json(judgement->qos));
    put(object, "billing", count_json(judgement->billing));
    put(object, "billing_minutes", count_json(judgement->billing_minutes));
    put(object, "budget", budget_json(&judgement->budget));
    return object;
}
