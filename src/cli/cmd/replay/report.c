/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/replay/report.h"

#include "cli/history/history.h"
#include "cli/util/grid.h"
#include "cli/util/json.h"
#include "cli/util/phrase.h"

#include <inttypes.h>

#define ACCOUNTS_SHOWN 8
#define WORST_SHOWN 5

static const char *rise_phrase(const struct sum *sum, const char *unit)
{
    const char *share = percent_phrase(sum_change(sum), sum->held, true);
    return string_printf("%s %s-hours%s%s%s", change_phrase(sum_change(sum)), unit,
                         *share ? " (" : "", share, *share ? ")" : "");
}

static void print_effects(const struct replay_sums *sums)
{
    struct grid *grid = grid_create("lrrrr");
    grid_headings(grid, "|jobs|share|CPU-hours|change");
    for (enum effect effect = 0; effect < EFFECT_COUNT; effect++) {
        const struct sum *sum = &sums->effects[effect];
        if (effect == EFFECT_UNMANAGED && sum->jobs == 0)
            continue;
        grid_row(grid, STYLE_PLAIN);
        grid_cell(grid, "%s", effect_name(effect));
        grid_cell(grid, "%" PRId64, sum->jobs);
        grid_cell(grid, "%s", percent_phrase(sum->jobs, sums->total.jobs, false));
        grid_cell(grid, "%s", cpu_hours_phrase(sum->held));
        if (effect != EFFECT_REFUSED)
            grid_cell(grid, "%s", change_phrase(sum_change(sum)));
    }
    putchar('\n');
    print_labelled(stdout, STYLE_BOLD, "The jobs:",
                   string_printf("%s under this policy.", rise_phrase(&sums->total, "CPU")));
    grid_print(grid);
}

static void print_accounts(const struct replay_sums *sums)
{
    struct grid *grid = grid_create("lrrrrr");
    const char *unit = sums->slurm ? "billing" : "CPU";
    grid_headings(grid, string_printf("account|jobs|refused|%s-hours|change|", unit));
    for (size_t i = 0; i < sums->account_count && i < ACCOUNTS_SHOWN; i++) {
        const struct account_sum *account = &sums->accounts[i];
        const struct sum *paid = sums->slurm ? &account->billing : &account->sum;
        int64_t change = sum_change(paid);
        grid_row(grid, STYLE_PLAIN);
        grid_cell(grid, "%.24s", *account->name ? account->name : "(none)");
        grid_cell(grid, "%" PRId64, account->sum.jobs);
        grid_cell(grid, "%" PRId64, account->jobs[EFFECT_REFUSED]);
        grid_cell(grid, "%s", cpu_hours_phrase(paid->held));
        grid_cell(grid, "%s", change_phrase(change));
        grid_cell(grid, "%s", percent_phrase(change, paid->held, true));
    }
    putchar('\n');
    print_labelled(
        stdout, STYLE_BOLD, "Who pays:",
        sums->slurm
            ? string_printf("%s, by today's billing weights. Without any, a CPU is one unit.",
                            rise_phrase(&sums->billing, unit))
            : "Slurm's billing weights are not known, so these are CPU-hours. "
              "Where memory is billed already, bills change by less.");
    grid_print(grid);
    if (sums->account_count > ACCOUNTS_SHOWN)
        printf("  and %zu more, which --json lists\n", sums->account_count - ACCOUNTS_SHOWN);
}

static void print_worst(const struct replay_sums *sums)
{
    if (sums->worst_count == 0)
        return;
    struct grid *grid = grid_create("llrrrl");
    grid_headings(grid, "job|user|memory|CPUs|change|node type");
    for (size_t i = 0; i < sums->worst_count && i < WORST_SHOWN; i++) {
        const struct worst_case *worst = &sums->worst[i];
        grid_row(grid, STYLE_PLAIN);
        grid_cell(grid, "%s", worst->id);
        grid_cell(grid, "%s", *worst->user ? worst->user : "-");
        grid_cell(grid, "%s",
                  is_set(worst->asked_memory_mib) ? size_phrase(worst->asked_memory_mib)
                                                  : "default");
        grid_cell(grid, "%" PRId64 " to %" PRId64, worst->held_cpus, worst->planned_cpus);
        grid_cell(grid, "%s", change_phrase(sum_change(&worst->sum)));
        grid_cell(grid, "%s", node_phrase(worst->node_name));
    }
    puts("\nThe greatest rises:");
    grid_print(grid);
}

static void print_case(int64_t jobs, const char *id, const char *fate, const char *why)
{
    const char *which = jobs > 1 ? string_printf("%" PRId64 " jobs, such as", jobs) : "job";
    fputs("  ", stdout);
    print_wrapped(stdout, STYLE_PLAIN, 2, 4, string_printf("%s %s %s: %s", fate, which, id, why));
}

static void print_refusals(const struct replay_sums *sums)
{
    for (size_t i = 0; i < NOTE_CODE_COUNT && sums->refusals[i].sum.jobs > 0; i++) {
        const struct refusal *refusal = &sums->refusals[i];
        print_case(refusal->sum.jobs, refusal->id, "The policy refuses", refusal->text);
    }
}

/* "MaxTRESPerUser=cpu=16", as sacctmgr or scontrol takes it. NULL where no value would help. */
static const char *setting_of(const struct stop *stop)
{
    if (!stop->limit || stop->needed == INT64_MAX)
        return NULL;
    if (!stop->tres)
        return string_printf("%s=%" PRId64, stop->limit, stop->needed);
    bool is_size = strcmp(stop->tres, "mem") == 0 && !strstr(stop->limit, "Mins");
    return string_printf("%s=%s=%s", stop->limit, stop->tres,
                         is_size ? option_size_phrase(stop->needed) : number_phrase(stop->needed));
}

static void print_breaks(const struct findings *findings)
{
    const struct stops *stops = findings->stops;
    int64_t refused = findings->sums.effects[EFFECT_REFUSED].jobs;
    putchar('\n');
    print_labelled(stdout, STYLE_BOLD, "What would break:",
                   string_printf("the policy would refuse %s. %s", count_phrase(refused, "job"),
                                 stops ? string_printf("Slurm's limits would stop %s that ran.",
                                                       count_phrase(stops->jobs, "job"))
                                       : "Slurm's limits were not checked."));
    print_refusals(&findings->sums);
    for (size_t i = 0; stops && i < stops->count; i++) {
        const struct stop *stop = &stops->items[i];
        print_case(stop->jobs, stop->example,
                   stop->verdict == VERDICT_REFUSED ? "Slurm refuses"
                   : stop->verdict == VERDICT_NEVER ? "Slurm never starts"
                                                    : "Slurm may stop",
                   stop->text);
        if (setting_of(stop))
            printf("    Needed for %s: %s\n", stop->holder, setting_of(stop));
    }
}

void replay_print(const struct findings *findings, const char *period)
{
    const struct replay_sums *sums = &findings->sums;
    const char *title = findings->cluster->title;
    if (sums->total.jobs == 0) {
        print_paragraph(stdout, STYLE_BOLD, "%s has no jobs to replay%s.", title, period);
        return;
    }
    print_paragraph(stdout, STYLE_BOLD, "Should %s enforce this policy? From %s%s.", title,
                    count_phrase(sums->total.jobs, "job"), period);
    partitions_print(findings);
    print_accounts(sums);
    print_breaks(findings);
    print_effects(sums);
    print_worst(sums);
    putchar('\n');
    print_paragraph(stdout, STYLE_PLAIN,
                    "Original requests: %" PRId64 " from command lines, %" PRId64
                    " from the plugin's records, %" PRId64 " from totals alone.",
                    sums->evidence[EVIDENCE_COMMAND_LINE], sums->evidence[EVIDENCE_PLUGIN],
                    sums->evidence[EVIDENCE_TOTALS]);
}

static json_t *with_billing(json_t *object, const struct sum *billing, bool known)
{
    put(object, "billing_hours", known ? cpu_hours_json(billing->held) : json_null());
    put(object, "billing_hours_change", known ? cpu_hours_json(sum_change(billing)) : json_null());
    return object;
}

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

static json_t *accounts_json(const struct replay_sums *sums)
{
    json_t *list = json_array();
    for (size_t i = 0; i < sums->account_count; i++) {
        const struct account_sum *account = &sums->accounts[i];
        json_t *object = with_sum(named("account", account->name), &account->sum);
        with_billing(object, &account->billing, sums->slurm);
        for (enum effect effect = 0; effect < EFFECT_COUNT; effect++)
            put(object, effect_name(effect), count_json(account->jobs[effect]));
        append(list, object);
    }
    return list;
}

static json_t *worst_json(const struct replay_sums *sums)
{
    json_t *list = json_array();
    for (size_t i = 0; i < sums->worst_count; i++) {
        const struct worst_case *worst = &sums->worst[i];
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

static json_t *refusals_json(const struct replay_sums *sums)
{
    json_t *list = json_array();
    for (size_t i = 0; i < NOTE_CODE_COUNT && sums->refusals[i].sum.jobs > 0; i++) {
        const struct refusal *refusal = &sums->refusals[i];
        json_t *object = with_sum(named("code", refusal->code), &refusal->sum);
        put(object, "example", string_json(refusal->id));
        put(object, "text", string_json(refusal->text));
        append(list, object);
    }
    return list;
}

static json_t *requests_json(const struct replay_sums *sums)
{
    json_t *object = named("assumed", sums->assume_per_cpu ? "mem-per-cpu" : "mem");
    put(object, "from_command_line", count_json(sums->evidence[EVIDENCE_COMMAND_LINE]));
    put(object, "from_plugin", count_json(sums->evidence[EVIDENCE_PLUGIN]));
    put(object, "lacking", count_json(sums->evidence[EVIDENCE_TOTALS]));
    put(object, "in_doubt", count_json(sums->in_doubt));
    return object;
}

static json_t *stops_json(const struct stops *stops)
{
    json_t *list = json_array();
    for (size_t i = 0; stops && i < stops->count; i++) {
        const struct stop *stop = &stops->items[i];
        json_t *object = named("holder", stop->holder);
        put(object, "code", string_json(stop->code));
        put(object, "verdict", string_json(verdict_name(stop->verdict)));
        put(object, "jobs", count_json(stop->jobs));
        put(object, "limit", string_json(stop->limit));
        put(object, "tres", string_json(stop->tres));
        put(object, "value", count_json(stop->value));
        put(object, "needed", count_json(setting_of(stop) ? stop->needed : UNSET));
        put(object, "setting", string_json(setting_of(stop)));
        put(object, "example", string_json(stop->example));
        put(object, "text", string_json(stop->text));
        append(list, object);
    }
    json_t *object = json_object();
    put(object, "checked", json_boolean(stops));
    put(object, "jobs", count_json(stops ? stops->jobs : UNSET));
    put(object, "in_doubt", count_json(stops ? stops->in_doubt : UNSET));
    put(object, "unchecked", count_json(stops ? stops->unchecked : UNSET));
    put(object, "limits", list);
    return object;
}

void replay_add_to_json(const struct findings *findings, json_t *object)
{
    const struct replay_sums *sums = &findings->sums;
    partitions_add_to_json(findings, object);
    put(object, "over_limits", stops_json(findings->stops));
    put(object, "billing", with_billing(json_object(), &sums->billing, sums->slurm));
    put(object, "total", with_sum(json_object(), &sums->total));
    for (enum effect effect = 0; effect < EFFECT_COUNT; effect++)
        put(object, effect_name(effect), with_sum(json_object(), &sums->effects[effect]));
    put(object, "capped", count_json(sums->capped));
    put(object, "requests", requests_json(sums));
    put(object, "accounts", accounts_json(sums));
    put(object, "worst", worst_json(sums));
    put(object, "refusals", refusals_json(sums));
}
