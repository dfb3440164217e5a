/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan limits: what may I use, and how much of it is left? It needs no policy. */
#include "cli/cmd/command.h"
#include "cli/cmd/limits/holders.h"
#include "cli/limits/verdict.h"
#include "cli/print/remark_output.h"
#include "cli/slurm/conf.h"
#include "cli/util/grid.h"
#include "cli/util/json.h"
#include "cli/util/phrase.h"

#include <string.h>
#include <unistd.h>

#define BAR_CELLS 10
#define MINUTES_A_DAY 1440

struct limits_report {
    struct facts facts;
    struct holders holders;
    struct remarks remarks;
};

/* A limit on each job has no usage. */
static bool has_usage(const struct limit *limit)
{
    return limit->kind->reach != OF_JOB && limit->kind->reach != OF_JOB_AT_LEAST;
}

static int64_t left_of(const struct limit *limit)
{
    return count_max(limit->most - limit->used, 0);
}

static bool is_default(const struct facts *facts, const struct association *association)
{
    return list_has(facts->accounts.default_account, association->account);
}

static void remark_on_budgets(struct remarks *remarks, const struct live_config *config,
                              const struct holders *holders)
{
    /* Slurm shows a half-life only for the plugin that counts usage. */
    if (!config->decay_half_life) {
        remarks_add(remarks, LEVEL_ADVICE, "usage_not_counted",
                    "Slurm takes nothing from a budget here, since PriorityType is not "
                    "priority/multifactor.");
        return;
    }
    if (holders->lasting_budget_count == holders->budget_count)
        return;
    const char *but = holders->lasting_budget_count > 0 ? ", unless a QOS has NoDecay" : "";
    int64_t minutes = slurm_limit_minutes(config->decay_half_life);
    if (minutes > 0)
        remarks_add(remarks, LEVEL_ADVICE, "budget_decays",
                    "Budgets come back by themselves: what is spent halves every %s "
                    "(PriorityDecayHalfLife)%s.",
                    minutes % MINUTES_A_DAY ? config->decay_half_life
                                            : count_phrase(minutes / MINUTES_A_DAY, "day"),
                    but);
    if (config->usage_reset_period && strcasecmp(config->usage_reset_period, "NONE") != 0)
        remarks_add(remarks, LEVEL_ADVICE, "budget_resets",
                    "What is spent is set back to zero (PriorityUsageResetPeriod=%s)%s.",
                    config->usage_reset_period, but);
}

/* Returns whether it found any. */
static bool remark_on_gaps(struct limits_report *report)
{
    struct remarks *remarks = &report->remarks;
    size_t before = remarks->count;
    const char *private_data = report->facts.snapshot.config.private_data;
    if (report->holders.hides_accounts)
        remarks_add(remarks, LEVEL_WARNING, "accounts_hidden",
                    "Slurm does not show you what an account's users share (PrivateData=%s), so "
                    "there may be more limits and budgets. Ask the account's coordinator.",
                    private_data ? private_data : "unknown");
    if (report->facts.snapshot.partition_count == 0)
        remarks_add(remarks, LEVEL_WARNING, "partitions_hidden",
                    "Slurm showed no partitions%s, so a partition's QOS may have more limits.",
                    list_has(private_data, "partitions") ? " (PrivateData)" : "");
    if (report->facts.silent == SILENT_DATABASE)
        remarks_add(remarks, LEVEL_WARNING, "database_silent",
                    "slurmdbd did not answer, so the QOS that you may use, and their limits, are "
                    "missing. Try again later.");
    return remarks->count > before;
}

static void add_remarks(struct limits_report *report)
{
    const struct facts *facts = &report->facts;
    const struct live_config *config = &facts->snapshot.config;
    struct remarks *remarks = &report->remarks;
    if (!list_has(config->accounting_type, "accounting_storage/slurmdbd")) {
        remarks_add(remarks, LEVEL_ADVICE, "no_accounting",
                    "%s has no accounting database, so it has no accounts, QOS or budgets. For "
                    "its partitions' own limits, run: scontrol show partition",
                    config->cluster_name);
        return;
    }
    if (report->holders.count == 0) {
        bool needed = facts_enforce(facts, "associations");
        remarks_add(remarks, needed ? LEVEL_WARNING : LEVEL_ADVICE, "no_account",
                    "Slurm shows no account for %s on %s. %s", facts->user, config->cluster_name,
                    needed ? "It refuses jobs without one, so ask the site to add you."
                           : "Jobs need none here, and no account or QOS limits them.");
        return;
    }
    bool has_gaps = remark_on_gaps(report);
    if (report->holders.limit_count == 0 && !has_gaps)
        remarks_add(remarks, LEVEL_ADVICE, "no_limits",
                    "Your accounts and QOS set no limits on resources, time or the number of "
                    "jobs. For the partitions' own, run: scontrol show partition");
    if (report->holders.limit_count > 0 && !facts_enforce(facts, "limits")) {
        remarks_add(remarks, LEVEL_WARNING, "not_enforced",
                    "These limits are set but not enforced, since AccountingStorageEnforce lacks "
                    "'limits'. Slurm may not count their use either.");
        return;
    }
    if (report->holders.has_replaced)
        remarks_add(remarks, LEVEL_ADVICE, "qos_comes_first",
                    "Where a job's QOS and its account set the same limit, only the QOS's holds.");
    if (report->holders.budget_count > 0)
        remark_on_budgets(remarks, config, &report->holders);
}

static const char *association_heading(const struct facts *facts, const struct association *own)
{
    if (!own->of_user)
        return string_printf("Account %s, shared by all in it", own->account);
    struct string text = {0};
    string_add(&text, "You in account %s%s", own->account,
               is_default(facts, own) ? " (default)" : "");
    if (own->partition)
        string_add(&text, ", in partition %s", own->partition);
    const char *list = own->qos_list;
    const char *separator = ", with QOS ";
    for (struct item item; list_next_item(&list, &item); separator = ", ") {
        bool marked =
            strchr(own->qos_list, ',') && list_has_item(association_default_qos(own), item);
        string_add(&text, "%s%.*s%s", separator, (int)item.length, item.text,
                   marked ? " (default)" : "");
    }
    return string_end(&text);
}

static const char *qos_heading(const struct holder *holder)
{
    if (holder->partitions.list.count == 0)
        return string_printf("QOS %s", holder->qos->name);
    return string_printf("QOS %s, for every job in %s", holder->qos->name,
                         string_list_phrase(&holder->partitions.list, "partition"));
}

static const char *limit_phrase(const struct held_limit *held)
{
    const struct limit *limit = &held->limit;
    const struct limit_kind *kind = limit->kind;
    struct string text = {0};
    string_add(&text, "%s%s %s", kind->reach == OF_JOB_AT_LEAST ? "at least " : "",
               limit_amount_phrase(limit, limit->most), kind->scope);
    if (kind->reach == OF_BUDGET)
        string_add(&text, "; %s left", limit_amount_phrase(limit, left_of(limit)));
    else if (kind->measure == IN_JOBS)
        string_add(&text, "; %s now", number_phrase(limit->used));
    else if (has_usage(limit))
        string_add(&text, "; %s in use",
                   limit->used ? limit_amount_phrase(limit, limit->used) : "none");
    if (held->account)
        string_add(&text, " in %s", held->account);
    if (limit->promised > 0)
        string_add(&text, ", and running jobs may take %s",
                   limit_amount_phrase(limit, limit->promised));
    return string_end(&text);
}

static void add_limit_row(struct grid *grid, const struct held_limit *held)
{
    const struct limit *limit = &held->limit;
    bool full = has_usage(limit) && left_of(limit) == 0;
    grid_row(grid, full ? STYLE_WARNING : STYLE_PLAIN);
    grid_cell(grid, "%s", limit->kind->name);
    /* A limit of zero is as full as one that is used up. */
    grid_cell(grid, "%s",
              !has_usage(limit) ? ""
              : full            ? bar_phrase(1, 1, BAR_CELLS)
                                : bar_phrase(limit->used, limit->most, BAR_CELLS));
    grid_cell(grid, "%s", limit_phrase(held));
}

static void add_sentence(struct grid *grid, const char *words)
{
    grid_row(grid, STYLE_PLAIN);
    grid_rest(grid, words);
}

/* What changes the meaning of a QOS's figures, or of an account's. */
static void add_qos_terms(struct grid *grid, const struct qos *qos)
{
    if (qos->usage_factor != 1)
        add_sentence(grid, string_printf("Its jobs are charged %g times their use (UsageFactor).",
                                         qos->usage_factor));
    if (qos->limit_factor > 0 && qos->limit_factor != 1)
        add_sentence(grid, string_printf("For its jobs, an account's limits on resources are %g "
                                         "times as large (LimitFactor).",
                                         qos->limit_factor));
    if (list_has(qos->flags, "NoDecay"))
        add_sentence(grid, "What is spent of its own budgets does not decay (NoDecay).");
    if (list_has(qos->flags, "Relative"))
        add_sentence(grid, "Its limits on resources may be percentages, not counts (Relative).");
}

static void report_print_text(const struct limits_report *report)
{
    if (report->holders.count > 0)
        printf("Limits of %s on %s. A bar shows what is used.\n\n", report->facts.user,
               report->facts.snapshot.config.cluster_name);
    for (size_t i = 0; i < report->holders.count; i++) {
        const struct holder *holder = &report->holders.items[i];
        print_paragraph(stdout, STYLE_BOLD, "%s:%s",
                        holder->qos ? qos_heading(holder)
                                    : association_heading(&report->facts, holder->association),
                        holder->limit_count > 0 ? "" : " no limits of its own");
        struct grid *grid = grid_create("lll");
        for (size_t k = 0; k < holder->limit_count; k++)
            add_limit_row(grid, &holder->limits[k]);
        if (holder->qos)
            add_qos_terms(grid, holder->qos);
        grid_print(grid);
    }
    if (report->holders.count > 0 && report->remarks.count > 0)
        putchar('\n');
    remarks_print_all(stdout, &report->remarks, NULL);
}

static json_t *limit_json(const struct held_limit *held)
{
    const struct limit *limit = &held->limit;
    json_t *object = json_object();
    put(object, "name", string_json(limit->kind->name));
    put(object, "tres", string_json(*limit->tres ? limit->tres : NULL));
    put(object, "account", string_json(held->account));
    put(object, "limit", count_json(limit->most));
    put(object, "used", count_json(has_usage(limit) ? limit->used : UNSET));
    put(object, "left", count_json(has_usage(limit) ? left_of(limit) : UNSET));
    put(object, "promised", count_json(limit->kind->reach == OF_BUDGET ? limit->promised : UNSET));
    return object;
}

/* null for NULL. */
static json_t *names_json(const char *list)
{
    json_t *names = list ? json_array() : json_null();
    for (struct item item; list_next_item(&list, &item);)
        append(names, string_json(string_copy(item.text, item.length)));
    return names;
}

static json_t *holder_json(const struct facts *facts, const struct holder *holder)
{
    const struct association *association = holder->association;
    const struct qos *qos = holder->qos;
    json_t *object = json_object();
    put(object, "name", string_json(qos ? qos->name : association->account));
    if (qos) {
        put(object, "partitions", string_list_json(&holder->partitions.list));
        put(object, "flags", names_json(qos->flags));
        put(object, "usage_factor", qos->is_complete ? json_real(qos->usage_factor) : json_null());
    } else if (association->of_user) {
        put(object, "partition", string_json(association->partition));
        put(object, "default", json_boolean(is_default(facts, association)));
        put(object, "qos", names_json(association->qos_list));
        put(object, "default_qos", string_json(association_default_qos(association)));
    }
    json_t *limits = json_array();
    for (size_t i = 0; i < holder->limit_count; i++)
        append(limits, limit_json(&holder->limits[i]));
    put(object, "limits", limits);
    return object;
}

static void report_print_json(const struct limits_report *report)
{
    json_t *own = json_array();
    json_t *accounts = json_array();
    json_t *qos = json_array();
    for (size_t i = 0; i < report->holders.count; i++) {
        const struct holder *holder = &report->holders.items[i];
        json_t *list = holder->qos ? qos : holder->association->of_user ? own : accounts;
        append(list, holder_json(&report->facts, holder));
    }
    json_t *object = outcome_json(OUTCOME_OK);
    put(object, "cluster", string_json(report->facts.snapshot.config.cluster_name));
    put(object, "user", string_json(report->facts.user));
    put(object, "enforced", json_boolean(facts_enforce(&report->facts, "limits")));
    put(object, "associations", own);
    put(object, "accounts", accounts);
    put(object, "qos", qos);
    remarks_add_to_json(&report->remarks, UNSET, object);
    print_json(object);
}

static bool run(struct call *call)
{
    if (call->clusters && (!policy_is_name(call->clusters) || !strcasecmp(call->clusters, "all")))
        return call_misused(call, "-M takes one cluster here, by its ClusterName.");
    if (!slurm_is_configured())
        return fail(&call->failure, OUTCOME_ERROR, "slurm_unreachable",
                    "This host has no slurm.conf that can be read. Run this on the cluster, or set "
                    "SLURM_CONF.");
    struct limits_report report = {0};
    if (!facts_gather(&report.facts, call->clusters, getuid(), 0, &call->failure))
        return false;
    if (report.facts.silent == SILENT_CONTROLLER)
        return fail(&call->failure, OUTCOME_ERROR, "slurm_failed",
                    "The controller did not show its accounts. Try again, or give it more seconds "
                    "in RESPLAN_TIMEOUT.");
    facts_ask_database(&report.facts);
    report.holders = holders_find(&report.facts);
    add_remarks(&report);
    if (call->json)
        report_print_json(&report);
    else
        report_print_text(&report);
    return true;
}

const struct command limits_command = {
    .name = "limits",
    .summary = "show your accounts and QOS, their limits, and what is left",
    .help = "Usage: resplan limits [-M NAME] [--json]\n"
            "\n"
            "Shows your accounts and QOS, each limit with what is in use, and what is left\n"
            "of each budget. It says so where limits are not enforced, where a budget comes\n"
            "back by itself, and where Slurm may hide some from you.\n"
            "\n"
            "To see whether a limit holds one job, run resplan on its script, or resplan why.\n",
    .run = run,
};
