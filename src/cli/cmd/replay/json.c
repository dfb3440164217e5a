/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/util/json.h"
#include "cli/cmd/replay/report.h"
#include "cli/history/hours.h"

static json_t *with_sum(json_t *object, const struct sum *sum)
{
    put(object, "jobs", count_json(sum->jobs));
    put(object, "cpu_hours", cpu_hours_json(sum->held));
    put(object, "cpu_hours_change", cpu_hours_json(sum_change(sum)));
    return object;
}

static json_t *named(const char *key, const char *name)
{
    json_t *object = json_object();
    put(object, key, string_json(*name ? name : NULL));
    return object;
}

static json_t *accounts_json(const struct tally *tally)
{
    json_t *list = json_array();
    for (size_t i = 0; i < tally->account_count; i++) {
        const struct account *account = &tally->accounts[i];
        json_t *object = with_sum(named("account", account->name), &account->sum);
        for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
            put(object, verdict_name(verdict), count_json(account->jobs[verdict]));
        append(list, object);
    }
    return list;
}

static json_t *worst_json(const struct tally *tally)
{
    json_t *list = json_array();
    for (size_t i = 0; i < tally->worst_count; i++) {
        const struct worst_case *worst = &tally->worst[i];
        json_t *object = named("job", worst->id);
        put(object, "user", string_json(*worst->user ? worst->user : NULL));
        put(object, "account", string_json(*worst->account ? worst->account : NULL));
        put(object, "asked_memory_mib", count_json(worst->asked_memory_mib));
        put(object, "held_cpus", count_json(worst->held_cpus));
        put(object, "planned_cpus", count_json(worst->planned_cpus));
        put(object, "node_type", string_json(worst->type->name));
        put(object, "cpu_hours_change", cpu_hours_json(sum_change(&worst->sum)));
        append(list, object);
    }
    return list;
}

static json_t *refusals_json(const struct tally *tally)
{
    json_t *list = json_array();
    for (size_t i = 0; i < NOTE_CODE_COUNT && tally->refusals[i].sum.jobs > 0; i++) {
        const struct refusal *refusal = &tally->refusals[i];
        json_t *object = with_sum(named("code", refusal->code), &refusal->sum);
        put(object, "example", string_json(refusal->id));
        put(object, "text", string_json(refusal->text));
        append(list, object);
    }
    return list;
}

static json_t *requests_json(const struct tally *tally)
{
    json_t *object = named("assumed", tally->assume_per_cpu ? "mem-per-cpu" : "mem");
    put(object, "from_command_line", count_json(tally->evidence[EVIDENCE_COMMAND_LINE]));
    put(object, "from_plugin", count_json(tally->evidence[EVIDENCE_PLUGIN]));
    put(object, "lacking", count_json(tally->evidence[EVIDENCE_TOTALS]));
    put(object, "in_doubt", count_json(tally->in_doubt));
    return object;
}

void replay_add_to_json(const struct tally *tally, json_t *object)
{
    put(object, "total", with_sum(json_object(), &tally->total));
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        put(object, verdict_name(verdict), with_sum(json_object(), &tally->verdicts[verdict]));
    put(object, "capped", count_json(tally->capped));
    put(object, "requests", requests_json(tally));
    put(object, "accounts", accounts_json(tally));
    put(object, "worst", worst_json(tally));
    put(object, "refusals", refusals_json(tally));
}
