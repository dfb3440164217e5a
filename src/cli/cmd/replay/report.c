/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The sorted sums of a replay, as text and as JSON. */
#include "cli/cmd/replay/sums.h"
#include "cli/history/history.h"
#include "cli/util/grid.h"
#include "cli/util/json.h"
#include "cli/util/phrase.h"

#include <inttypes.h>

#define ACCOUNTS_SHOWN 8
#define WORST_SHOWN 5

static const char *percent_phrase(int64_t part, int64_t whole, bool with_sign)
{
    if (whole <= 0)
        return "";
    return string_printf("%s%.1f%%", with_sign && part > 0 ? "+" : "",
                         100.0 * (double)part / (double)whole);
}

static void print_heading(const struct replay_sums *sums, const struct cluster *cluster,
                          const char *period)
{
    const struct sum *total = &sums->total;
    const char *share = percent_phrase(sum_change(total), total->held, true);
    print_paragraph(stdout, STYLE_BOLD, "%s, %s%s: %s CPU-hours%s%s%s under this policy",
                    cluster->title, count_phrase(total->jobs, "job"), period,
                    change_phrase(sum_change(total)), *share ? " (" : "", share, *share ? ")" : "");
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
    grid_print(grid);
}

static void print_accounts(const struct replay_sums *sums)
{
    struct grid *grid = grid_create("lrrrrr");
    grid_headings(grid, "account|jobs|refused|CPU-hours|change|");
    for (size_t i = 0; i < sums->account_count && i < ACCOUNTS_SHOWN; i++) {
        const struct account_sum *account = &sums->accounts[i];
        int64_t change = sum_change(&account->sum);
        grid_row(grid, STYLE_PLAIN);
        grid_cell(grid, "%.24s", *account->name ? account->name : "(none)");
        grid_cell(grid, "%" PRId64, account->sum.jobs);
        grid_cell(grid, "%" PRId64, account->jobs[EFFECT_REFUSED]);
        grid_cell(grid, "%s", cpu_hours_phrase(account->sum.held));
        grid_cell(grid, "%s", change_phrase(change));
        grid_cell(grid, "%s", percent_phrase(change, account->sum.held, true));
    }
    putchar('\n');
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
        grid_cell(grid, "%s", size_phrase(worst->asked_memory_mib));
        grid_cell(grid, "%" PRId64 " to %" PRId64, worst->held_cpus, worst->planned_cpus);
        grid_cell(grid, "%s", change_phrase(sum_change(&worst->sum)));
        grid_cell(grid, "%s", node_phrase(worst->node_name));
    }
    puts("\nThe greatest rises:");
    grid_print(grid);
}

static void print_refusals(const struct replay_sums *sums)
{
    if (sums->refusals[0].sum.jobs > 0)
        puts("\nRefused:");
    for (size_t i = 0; i < NOTE_CODE_COUNT && sums->refusals[i].sum.jobs > 0; i++) {
        const struct refusal *refusal = &sums->refusals[i];
        struct string text = {0};
        if (refusal->sum.jobs > 1)
            string_add(&text, "%" PRId64 " jobs, such as ", refusal->sum.jobs);
        string_add(&text, "%s%s: %s", text.length ? "" : "Job ", refusal->id, refusal->text);
        fputs("  ", stdout);
        print_wrapped(stdout, STYLE_PLAIN, 2, 4, string_end(&text));
    }
}

void replay_print(const struct replay_sums *sums, const struct cluster *cluster, const char *period)
{
    if (sums->total.jobs == 0) {
        print_paragraph(stdout, STYLE_BOLD, "%s has no jobs to replay%s.", cluster->title, period);
        return;
    }
    print_heading(sums, cluster, period);
    print_effects(sums);
    print_accounts(sums);
    print_worst(sums);
    print_refusals(sums);
    putchar('\n');
    print_paragraph(stdout, STYLE_PLAIN,
                    "Original requests: %" PRId64 " from command lines, %" PRId64
                    " from the plugin's records, %" PRId64 " lacking.",
                    sums->evidence[EVIDENCE_COMMAND_LINE], sums->evidence[EVIDENCE_PLUGIN],
                    sums->evidence[EVIDENCE_TOTALS]);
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

void replay_add_to_json(const struct replay_sums *sums, json_t *object)
{
    put(object, "total", with_sum(json_object(), &sums->total));
    for (enum effect effect = 0; effect < EFFECT_COUNT; effect++)
        put(object, effect_name(effect), with_sum(json_object(), &sums->effects[effect]));
    put(object, "capped", count_json(sums->capped));
    put(object, "requests", requests_json(sums));
    put(object, "accounts", accounts_json(sums));
    put(object, "worst", worst_json(sums));
    put(object, "refusals", refusals_json(sums));
}
