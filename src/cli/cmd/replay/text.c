/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/replay/report.h"
#include "cli/history/hours.h"
#include "cli/util/grid.h"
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

static void print_heading(const struct tally *tally, const struct cluster *cluster,
                          const char *period)
{
    const struct sum *total = &tally->total;
    const char *share = percent_phrase(sum_change(total), total->held, true);
    print_paragraph(stdout, STYLE_BOLD, "%s, %s%s: %s CPU-hours%s%s%s under this policy",
                    cluster->title, count_phrase(total->jobs, "job"), period,
                    change_phrase(sum_change(total)), *share ? " (" : "", share, *share ? ")" : "");
}

static void print_verdicts(const struct tally *tally)
{
    struct grid *grid = grid_create("lrrrr");
    grid_headings(grid, "|jobs|share|CPU-hours|change");
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        const struct sum *sum = &tally->verdicts[verdict];
        if (verdict == VERDICT_UNMANAGED && sum->jobs == 0)
            continue;
        grid_row(grid, STYLE_PLAIN);
        grid_cell(grid, "%s", verdict_name(verdict));
        grid_cell(grid, "%" PRId64, sum->jobs);
        grid_cell(grid, "%s", percent_phrase(sum->jobs, tally->total.jobs, false));
        grid_cell(grid, "%s", cpu_hours_phrase(sum->held));
        if (verdict != VERDICT_REFUSED)
            grid_cell(grid, "%s", change_phrase(sum_change(sum)));
    }
    putchar('\n');
    grid_print(grid);
}

static void print_accounts(const struct tally *tally)
{
    struct grid *grid = grid_create("lrrrrr");
    grid_headings(grid, "account|jobs|refused|CPU-hours|change|");
    for (size_t i = 0; i < tally->account_count && i < ACCOUNTS_SHOWN; i++) {
        const struct account *account = &tally->accounts[i];
        int64_t change = sum_change(&account->sum);
        grid_row(grid, STYLE_PLAIN);
        grid_cell(grid, "%.24s", *account->name ? account->name : "(none)");
        grid_cell(grid, "%" PRId64, account->sum.jobs);
        grid_cell(grid, "%" PRId64, account->jobs[VERDICT_REFUSED]);
        grid_cell(grid, "%s", cpu_hours_phrase(account->sum.held));
        grid_cell(grid, "%s", change_phrase(change));
        grid_cell(grid, "%s", percent_phrase(change, account->sum.held, true));
    }
    putchar('\n');
    grid_print(grid);
    if (tally->account_count > ACCOUNTS_SHOWN)
        printf("  and %zu more, which --json lists\n", tally->account_count - ACCOUNTS_SHOWN);
}

static void print_worst(const struct tally *tally)
{
    if (tally->worst_count == 0)
        return;
    struct grid *grid = grid_create("llrrrl");
    grid_headings(grid, "job|user|memory|CPUs|change|node type");
    for (size_t i = 0; i < tally->worst_count && i < WORST_SHOWN; i++) {
        const struct worst_case *worst = &tally->worst[i];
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

static void print_refusals(const struct tally *tally)
{
    if (tally->refusals[0].sum.jobs > 0)
        puts("\nRefused:");
    for (size_t i = 0; i < NOTE_CODE_COUNT && tally->refusals[i].sum.jobs > 0; i++) {
        const struct refusal *refusal = &tally->refusals[i];
        struct string text = {0};
        if (refusal->sum.jobs > 1)
            string_add(&text, "%" PRId64 " jobs, such as ", refusal->sum.jobs);
        string_add(&text, "%s%s: %s", text.length ? "" : "Job ", refusal->id, refusal->text);
        fputs("  ", stdout);
        print_wrapped(stdout, STYLE_PLAIN, 2, 4, string_end(&text));
    }
}

void replay_print(const struct tally *tally, const struct cluster *cluster, const char *period)
{
    if (tally->total.jobs == 0) {
        print_paragraph(stdout, STYLE_BOLD, "%s has no jobs to replay%s.", cluster->title, period);
        return;
    }
    print_heading(tally, cluster, period);
    print_verdicts(tally);
    print_accounts(tally);
    print_worst(tally);
    print_refusals(tally);
    putchar('\n');
    print_paragraph(stdout, STYLE_PLAIN,
                    "Original requests: %" PRId64 " from command lines, %" PRId64
                    " from the plugin's records, %" PRId64 " lacking.",
                    tally->evidence[EVIDENCE_COMMAND_LINE], tally->evidence[EVIDENCE_PLUGIN],
                    tally->evidence[EVIDENCE_TOTALS]);
}
