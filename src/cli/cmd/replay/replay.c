/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan replay: what this policy would have done to past jobs. */
#include "cli/cmd/command.h"
#include "cli/cmd/replay/sums.h"
#include "cli/history/history.h"
#include "cli/slurm/release.h"
#include "cli/util/json.h"
#include "cli/util/phrase.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define COLUMNS_START "JobID,Cluster,Partition,Account,User,QOS,Reservation,ReqTRES,AllocTRES,"
#define DEFAULT_SINCE "now-30days"
#define PROGRESS_EVERY 50000

struct replay {
    struct history history;
    struct replay_sums sums;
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
    fprintf(stderr, "\r%" PRId64 " jobs replayed", replay->sums.total.jobs);
    if (is_set(percent))
        fprintf(stderr, " (%" PRId64 "%%)", percent);
}

static void visit(void *context, const struct sacct_record *record)
{
    struct replay *replay = context;
    replay->has_steps |= record->step != NULL;
    if (record->step)
        return;
    sums_add(&replay->sums, replay->history.cluster, record);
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
        .format = "--format=" COLUMNS_START SACCT_LAST_COLUMNS,
        .options = {"--allocations", "--allusers", since, until},
        .needs = needs,
    };
    replay->sums.release = replay->history.source.from ? UNSET : slurm_installed_release();
    replay->on_terminal = isatty(STDERR_FILENO);
    bool sound = history_read_all(&replay->history, call->policy, call->clusters, &query, visit,
                                  replay, &call->failure);
    if (replay->on_terminal && replay->records >= PROGRESS_EVERY)
        fprintf(stderr, "\r%40s\r", "");
    return sound;
}

static bool check_options(struct replay *replay, struct failure *failure)
{
    if (replay->history.source.from && (replay->since || replay->until))
        return fail(failure, OUTCOME_INVALID, "usage",
                    "--from replays the whole file. Give the period to sacct when you save it, in "
                    "place of --since and --until.");
    replay->sums.assume_per_cpu = strcmp(replay->assume, "mem-per-cpu") == 0;
    return replay->sums.assume_per_cpu || strcmp(replay->assume, "mem") == 0 ||
           fail(failure, OUTCOME_INVALID, "usage",
                "--assume takes mem or mem-per-cpu, not '%.100s'.", replay->assume);
}

static void add_remarks(struct replay *replay)
{
    const struct replay_sums *sums = &replay->sums;
    struct remarks *remarks = &replay->history.remarks;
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
        replay_add_to_json(&replay->sums, object);
        print_json(object);
        return;
    }
    struct string period = {0};
    if (!replay->history.source.from)
        string_add(&period, " since %s", replay->since ? replay->since : DEFAULT_SINCE);
    if (replay->until)
        string_add(&period, " until %s", replay->until);
    replay_print(&replay->sums, replay->history.cluster, string_safe(string_end(&period)));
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
    if (!check_options(&replay, &call->failure) || !read_history(&replay, call))
        return false;
    sums_sort(&replay.sums);
    add_remarks(&replay);
    print_answer(&replay, call->json);
    return true;
}

const struct command replay_command = {
    .name = "replay",
    .summary = "show what this policy would have done to past jobs",
    .help = "Usage: resplan replay [--since TIME] [--until TIME] [options]\n"
            "\n"
            "Plans past jobs as if the policy had been enforced. Shows how many would be\n"
            "raised, redirected or refused, the change in CPU-hours by account, and the\n"
            "worst cases.\n"
            "\n"
            "  --since TIME     as sacct takes it: 2026-11-01, now-7days; else " DEFAULT_SINCE "\n"
            "  --until TIME     else now\n"
            "  --assume OPTION  mem (the default) or mem-per-cpu: what a job is taken to have\n"
            "                   used where its record does not tell\n"
            "  --from FILE      read sacct's saved output; - is standard input\n"
            "  -M NAME, --policy FILE, --json\n"
            "\n"
            "To save a period for --from:\n"
            "  sacct -P -X -a -S 2026-11-01 -E 2026-12-01 -o \\\n" COLUMNS_START
            "\\\n" SACCT_LAST_COLUMNS "\n",
    .options = {"from=", "since=", "until=", "assume="},
    .run = run,
};
