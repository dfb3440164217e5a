/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan replay: should this cluster enforce? It answers from past jobs.
 *
 * Each of sacct's records is planned once and added to three things: the sums of CPU-hours and
 * bills (sums.c), the load on its nodes (load.c), and the limits that would stop it (stops.c).
 * choice.c makes a recommendation of those, and report.c prints. */
#include "cli/cmd/command.h"
#include "cli/cmd/replay/report.h"
#include "cli/history/history.h"
#include "cli/slurm/release.h"
#include "cli/util/json.h"
#include "cli/util/memory.h"
#include "cli/util/phrase.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

#define COLUMNS_START "JobID,Cluster,Partition,Account,User,QOS,Reservation,ReqTRES,AllocTRES,"
#define COLUMNS_MIDDLE "NodeList,TimelimitRaw,"
#define DEFAULT_SINCE "now-30days"
#define PROGRESS_EVERY 50000

struct replay {
    struct history history;
    struct findings findings;
    struct facts facts; /* of all users; from saved output, only the snapshot */
    struct period period;
    struct replayed job;
    const char *since;
    const char *until;
    const char *assume;
    bool has_steps;
    bool on_terminal;
    int64_t records; /* counted only there */
};

static void show_progress(const struct replay *replay)
{
    int64_t percent = sacct_percent_read(replay->history.reader);
    fprintf(stderr, "\r%" PRId64 " jobs replayed", replay->findings.sums.total.jobs);
    if (is_set(percent))
        fprintf(stderr, " (%" PRId64 "%%)", percent);
}

/* Without the controller, a live run goes on as one from saved output does. */
static void ask_slurm(struct replay *replay)
{
    struct findings *findings = &replay->findings;
    struct failure failure;
    bool has_nodes = facts_gather_all(&replay->facts, replay->history.source.cluster, &failure);
    if (has_nodes)
        findings->sums.slurm = &replay->facts.snapshot;
    if (list_has(replay->facts.snapshot.config.private_data, "jobs") && getuid() != 0)
        remarks_add(&replay->history.remarks, LEVEL_WARNING, "private_jobs",
                    "PrivateData has jobs, so unless you are an operator, sacct may show only "
                    "yours, and the load is then too low.");
    if (has_nodes && facts_ask_all_accounts(&replay->facts, &failure))
        findings->stops = stops_create(findings->cluster, &replay->facts);
    else
        remarks_add(&replay->history.remarks, LEVEL_WARNING, "limits_not_checked",
                    "Slurm did not show its %s. %s",
                    has_nodes ? "limits" : "nodes, billing weights or limits", failure.remark.text);
}

/* The first record may be what settles the cluster. */
static void start(struct replay *replay)
{
    struct findings *findings = &replay->findings;
    if (findings->cluster)
        return;
    findings->cluster = replay->history.cluster;
    if (!replay->history.source.from)
        ask_slurm(replay);
    sums_start(&findings->sums, findings->cluster);
    findings->load = load_create(findings->cluster, findings->sums.slurm, replay->period);
}

/* A history may have millions of jobs, so what one allocates goes with it. */
static void add_job(struct findings *findings, struct replayed *job)
{
    load_find_nodes(&findings->load, job->record);
    if (findings->stops)
        stops_find_user(findings->stops, job->record->user);
    size_t mark = memory_mark();
    sums_add(&findings->sums, findings->cluster, job);
    load_add(&findings->load, job);
    if (!findings->stops || !stops_add(findings->stops, job))
        memory_release(mark);
}

/* Live, sacct has left such jobs out. */
static bool is_outside(const struct replay *replay, const struct sacct_record *record)
{
    struct period ran = period_of(record);
    return replay->history.source.from && is_set(ran.start) &&
           (ran.end < replay->period.start ||
            (is_set(replay->period.end) && ran.start > replay->period.end));
}

static void visit(void *context, const struct sacct_record *record)
{
    struct replay *replay = context;
    replay->has_steps |= record->step != NULL;
    if (record->step)
        return;
    start(replay);
    if (!is_outside(replay, record) && sums_take(&replay->findings.sums, record, &replay->job))
        add_job(&replay->findings, &replay->job);
    if (replay->on_terminal && ++replay->records % PROGRESS_EVERY == 0)
        show_progress(replay);
}

static bool read_history(struct replay *replay, struct call *call)
{
    static const uint64_t needs[] = {
        COLUMN_BIT(COLUMN_JOB_ID) | COLUMN_BIT(COLUMN_JOB_ID_RAW),
        COLUMN_BIT(COLUMN_PARTITION),
        COLUMN_BIT(COLUMN_ACCOUNT),
        COLUMN_BIT(COLUMN_REQ_TRES) | COLUMN_BIT(COLUMN_REQ_CPUS),
        COLUMN_BIT(COLUMN_REQ_TRES) | COLUMN_BIT(COLUMN_REQ_MEM),
        COLUMN_BIT(COLUMN_REQ_TRES) | COLUMN_BIT(COLUMN_REQ_NODES) | COLUMN_BIT(COLUMN_NNODES),
        COLUMN_BIT(COLUMN_ELAPSED_RAW) | COLUMN_BIT(COLUMN_ELAPSED),
        0,
    };
    char *since = string_printf("--starttime=%s", replay->since ? replay->since : DEFAULT_SINCE);
    char *until = string_printf("--endtime=%s", replay->until ? replay->until : "now");
    const struct sacct_query query = {
        .command = "replay",
        .format = "--format=" COLUMNS_START COLUMNS_MIDDLE SACCT_LAST_COLUMNS,
        .options = {"--allocations", "--allusers", "--duplicates", since, until},
        .needs = needs,
    };
    replay->findings.sums.release = replay->history.source.from ? UNSET : slurm_installed_release();
    replay->on_terminal = isatty(STDERR_FILENO);
    bool sound = history_read_all(&replay->history, call->policy, call->clusters, &query, visit,
                                  replay, &call->failure);
    if (replay->on_terminal && replay->records >= PROGRESS_EVERY)
        fprintf(stderr, "\r%40s\r", "");
    return sound;
}

/* "2026-11-01", with or without a time of day; else UNSET. */
static int64_t read_date(const char *text)
{
    static const char *const endings[] = {"", ":00", "T00:00:00"};
    int64_t moment = UNSET;
    for (size_t i = 0; text && strchr(text, '-') && i < ARRAY_LENGTH(endings); i++)
        slurm_read_moment(string_printf("%s%s", text, endings[i]), &moment);
    return moment;
}

/* The same, or "now-7days", on the clock of sacct's records. sacct takes other forms too, for which
 * the jobs' own times have to show the period. */
static int64_t read_time(const char *text)
{
    static const struct {
        const char *name;
        int64_t seconds;
    } units[] = {
        {"seconds", 1}, {"minutes", 60}, {"hours", 3600}, {"days", 86400}, {"weeks", 604800}};
    struct tm parts;
    if (strncasecmp(text, "now", strlen("now")) != 0 || !localtime_r(&(time_t){time(NULL)}, &parts))
        return read_date(text);
    char *unit;
    int64_t count = strtoll(text + strlen("now"), &unit, 10);
    for (size_t i = 0; i < ARRAY_LENGTH(units) && count <= 0 && count > INT32_MIN; i++) {
        if (strncasecmp(unit, units[i].name, strlen(unit)) == 0)
            return count_max(timegm(&parts) + count * units[i].seconds, 0);
    }
    return UNSET;
}

static bool check_period(struct replay *replay, struct failure *failure)
{
    struct period *period = &replay->period;
    if (!replay->history.source.from) {
        *period = (struct period){read_time(replay->since ? replay->since : DEFAULT_SINCE),
                                  replay->until ? read_time(replay->until) : UNSET};
        return true;
    }
    *period = (struct period){read_date(replay->since), read_date(replay->until)};
    return ((!replay->since || is_set(period->start)) && (!replay->until || is_set(period->end))) ||
           fail(failure, OUTCOME_INVALID, "usage",
                "With --from, --since and --until take a date, such as 2026-11-01 or "
                "2026-11-01T08:00.");
}

static bool check_assumption(struct replay *replay, struct failure *failure)
{
    replay->findings.sums.assume_per_cpu = strcmp(replay->assume, "mem-per-cpu") == 0;
    return replay->findings.sums.assume_per_cpu || strcmp(replay->assume, "mem") == 0 ||
           fail(failure, OUTCOME_INVALID, "usage",
                "--assume takes mem or mem-per-cpu, not '%.100s'.", replay->assume);
}

static bool read_scontrol(struct replay *replay, struct call *call)
{
    const struct slurm_source source = {.from = call_option(call, "scontrol")};
    const char *records = replay->history.source.from;
    if (!source.from)
        return true;
    if (!records || (strcmp(records, "-") == 0 && strcmp(source.from, "-") == 0))
        return call_misused(call, "--scontrol goes with --from, and names another file.");
    replay->findings.sums.slurm = &replay->facts.snapshot;
    return snapshot_take(&replay->facts.snapshot, &source, SNAPSHOT_ALL, SNAPSHOT_ALL,
                         &call->failure);
}

static bool check_cluster(const struct replay *replay, struct failure *failure)
{
    const struct snapshot *slurm = replay->findings.sums.slurm;
    const struct cluster *cluster = replay->findings.cluster;
    return !slurm ||
           policy_find_cluster(replay->history.site.policy, slurm->config.cluster_name) ==
               cluster ||
           fail(failure, OUTCOME_ERROR, "unknown_cluster",
                "The jobs are replayed for %s, but scontrol's nodes are those of %s. Name the "
                "cluster with -M, or give its own output to --scontrol.",
                cluster->name, slurm->config.cluster_name);
}

static void add_load_remarks(const struct findings *findings, struct remarks *remarks)
{
    struct short_list overfull = {0};
    for (size_t p = 0; p < findings->cluster->partition_count; p++) {
        const struct partition_load *load = &findings->load.partitions[p];
        if (load->before.seconds_over > 0 && load->capacity.cpus > 0)
            short_list_add(&overfull, findings->cluster->partitions[p].name);
    }
    if (overfull.count > 0)
        remarks_add(remarks, LEVEL_WARNING, "over_capacity_before",
                    "Even as they ran, jobs held more CPUs than there are in %s. Look for nodes "
                    "that have gone or that the policy lacks, suspended jobs, or OverSubscribe.",
                    short_list_phrase(&overfull, "partition"));
    if (findings->load.capacity_guessed && load_seconds(&findings->load) > 0)
        remarks_add(remarks, LEVEL_WARNING, "capacity_guessed",
                    "The policy does not count the nodes of every type, so only those that ran a "
                    "job are counted. Give each type its 'nodes', or use --scontrol.");
    if (findings->stops && findings->stops->unchecked > 0)
        remarks_add(remarks, LEVEL_WARNING, "limits_unknown",
                    "For %s, the user, account or QOS is gone or hidden, so not all limits were "
                    "checked. Where PrivateData is set, run this as an operator.",
                    count_phrase(findings->stops->unchecked, "job"));
}

static void add_billing_remark(const struct snapshot *slurm, struct remarks *remarks)
{
    bool weighs = false;
    for (size_t i = 0; slurm && i < slurm->partition_count; i++)
        weighs |= slurm->partitions[i].billing_weights.count > 1;
    if (weighs && config_hides_priority_flags(&slurm->config))
        remarks_add(remarks, LEVEL_WARNING, "priority_flags_assumed",
                    "scontrol shows no PriorityFlags under priority/basic, so the bills assume "
                    "that there is no MAX_TRES. Run this on the cluster, or add the line "
                    "'PriorityFlags = MAX_TRES' to the saved configuration.");
}

static void add_remarks(struct replay *replay)
{
    const struct replay_sums *sums = &replay->findings.sums;
    struct remarks *remarks = &replay->history.remarks;
    add_load_remarks(&replay->findings, remarks);
    add_billing_remark(sums->slurm, remarks);
    if (replay->history.source.from && sums->total.jobs > 0)
        remarks_add(remarks, LEVEL_ADVICE, "limits_not_checked",
                    "From saved output, the limits of QOS, accounts and partitions are not "
                    "checked. Before you enforce, run resplan replay on the cluster.");
    if (replay->has_steps && sums->total.jobs == 0)
        remarks_add(remarks, LEVEL_WARNING, "only_steps",
                    "Every record has the id of a step, such as 7.0, and none that of a job. Save "
                    "the jobs' own records, with their ids as sacct prints them.");
    if (sums->evidence[EVIDENCE_TOTALS] > 0)
        remarks_add(remarks, LEVEL_WARNING, "requests_lacking",
                    "For %s, the totals that Slurm recorded stand in for the request. They "
                    "include Slurm's defaults, and any rewrite that left no record.",
                    count_phrase(sums->evidence[EVIDENCE_TOTALS], "job"));
    if (sums->in_doubt > 0)
        remarks_add(remarks, LEVEL_WARNING, "memory_option_assumed",
                    "Totals do not tell --mem from --mem-per-cpu, which matters for %s. This "
                    "assumes --%s; compare with --assume=%s.",
                    count_phrase(sums->in_doubt, "job"), replay->assume,
                    sums->assume_per_cpu ? "mem" : "mem-per-cpu");
    if (sums->repeats > 0)
        remarks_add(remarks, LEVEL_ADVICE, "repeated_records",
                    "%s repeated a job. Each job counts once, with the time of each of its runs.",
                    count_phrase(sums->repeats, "record"));
    if (sums->capped > 0)
        remarks_add(remarks, LEVEL_WARNING, "memory_capped",
                    "%s would get less memory than was asked for.",
                    count_phrase(sums->capped, "job"));
}

static void print_answer(const struct replay *replay, bool json)
{
    if (json) {
        json_t *object = history_json(&replay->history, OUTCOME_OK);
        replay_add_to_json(&replay->findings, object);
        print_json(object);
        return;
    }
    struct string period = {0};
    if (replay->since || !replay->history.source.from)
        string_add(&period, " since %s", replay->since ? replay->since : DEFAULT_SINCE);
    if (replay->until)
        string_add(&period, " until %s", replay->until);
    replay_print(&replay->findings, string_safe(string_end(&period)));
    history_print_remarks(&replay->history);
}

static bool run(struct call *call)
{
    struct replay replay = {
        .history.source = {.from = call_option(call, "from"), .seconds = HISTORY_PERIOD_SECONDS},
        .since = call_option(call, "since"),
        .until = call_option(call, "until"),
        .assume = call_option(call, "assume") ? call_option(call, "assume") : "mem",
    };
    if (!check_period(&replay, &call->failure) || !check_assumption(&replay, &call->failure) ||
        !read_scontrol(&replay, call) || !read_history(&replay, call))
        return false;
    start(&replay);
    if (!check_cluster(&replay, &call->failure))
        return false;
    sums_sort(&replay.findings.sums);
    load_measure(&replay.findings.load);
    if (replay.findings.stops)
        stops_sort(replay.findings.stops);
    add_remarks(&replay);
    print_answer(&replay, call->json);
    return true;
}

const struct command replay_command = {
    .name = "replay",
    .summary = "show from past jobs whether to enforce this policy",
    .help = "Usage: resplan replay [--since TIME] [--until TIME] [options]\n"
            "\n"
            "Plans past jobs as if the policy had been enforced, and recommends for each\n"
            "partition: enforce, bill or leave alone. Shows what stood idle for lack of\n"
            "memory, the load before and after, who pays, and what a limit would stop.\n"
            "\n"
            "  --since TIME     as sacct takes it: 2026-11-01, now-7days; else " DEFAULT_SINCE "\n"
            "  --until TIME     else now\n"
            "  --assume OPTION  mem (the default) or mem-per-cpu: what a job is taken to have\n"
            "                   used where its record does not tell\n"
            "  --from FILE      read sacct's saved output; - is standard input\n"
            "  --scontrol FILE  with --from: the nodes and billing weights, as saved from\n"
            "                   scontrol show config, -a -o show partitions and nodes\n"
            "  -M NAME, --policy FILE, --json\n"
            "\n"
            "To save a period for --from, which then takes the same --since and --until:\n"
            "  sacct -P -X -a -D -S 2026-11-01 -E 2026-12-01 -o \\\n" COLUMNS_START
            "\\\n" COLUMNS_MIDDLE SACCT_LAST_COLUMNS "\n",
    .options = {"from=", "since=", "until=", "assume=", "scontrol="},
    .run = run,
};
