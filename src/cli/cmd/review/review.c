/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan review: what past jobs used, and what to ask for next time. This file chooses the jobs.
 * usage.c gathers their records, advice.c decides, and caveats.c and report.c put that in words. */
#include "cli/cmd/command.h"
#include "cli/cmd/review/report.h"
#include "cli/history/history.h"
#include "cli/slurm/conf.h"
#include "cli/slurm/values.h"
#include "cli/util/json.h"
#include "cli/util/list.h"
#include "cli/util/memory.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#define COLUMNS_START "JobID,JobIDRaw,Cluster,State,Partition,Account,User,QOS,Reservation,JobName,"
#define COLUMNS_MIDDLE "TotalCPU,Timelimit,ReqTRES,AllocTRES,NTasks,NodeList,MaxRSS,TRESUsageInTot,"
#define DEFAULT_SINCE "now-7days"
#define HEADROOM_MAX 1000
#define SLURM_DEFAULT_INTERVAL 30

struct reviews {
    struct history history;
    struct usage usage;
    struct review_settings settings;
    struct string_list ids;
    bool *found;
    const char *users; /* this and the next are comma lists, or NULL */
    const char *accounts;
    const char *since;
    bool lists;
    bool in_wanted_job; /* so that its steps are wanted */
};

/* "7" names the tasks of array 7 and the components of heterogeneous job 7 too. */
static bool names(const char *id, const struct sacct_record *record)
{
    size_t length = strlen(id);
    return (strncmp(record->id, id, length) == 0 && strchr("_+", record->id[length])) ||
           (record->raw_id && strcmp(record->raw_id, id) == 0);
}

/* Only a saved file is filtered here. A live sacct has done so, and takes user ids too. */
static bool is_chosen(const struct reviews *reviews, const char *list, const char *name)
{
    return !list || !reviews->history.source.from || (name && list_has(list, name));
}

static void visit(void *context, const struct sacct_record *record)
{
    struct reviews *reviews = context;
    if (!record->step) {
        reviews->in_wanted_job = reviews->ids.count == 0 &&
                                 is_chosen(reviews, reviews->users, record->user) &&
                                 is_chosen(reviews, reviews->accounts, record->account);
        for (size_t i = 0; i < reviews->ids.count; i++) {
            if (names(reviews->ids.items[i], record))
                reviews->in_wanted_job = reviews->found[i] = true;
        }
    }
    if (reviews->in_wanted_job)
        usage_add(&reviews->usage, reviews->history.cluster, record);
}

/* Ids come as words or in comma lists. Changes the operands. */
static bool take_ids(struct reviews *reviews, struct call *call)
{
    struct failure *failure = &call->failure;
    for (int i = 0; i < call->operand_count; i++) {
        for (char *rest = call->operands[i], *id; (id = strsep(&rest, ","));) {
            if (!sacct_is_id(id) || strpbrk(id, ".["))
                return fail(failure, OUTCOME_INVALID, "usage",
                            "'%.100s' is not a job's id. Give one like 4711, or 4711_3 for one job "
                            "of an array.",
                            id);
            string_list_add(&reviews->ids, "%s", id);
        }
    }
    reviews->found = allocate(reviews->ids.count, sizeof(bool));
    return true;
}

static bool take_choice(struct reviews *reviews, struct call *call)
{
    reviews->users = call_option(call, "user");
    reviews->accounts = call_option(call, "account");
    reviews->since = call_option(call, "since");
    bool saved = reviews->history.source.from;
    bool chosen = reviews->users || reviews->accounts;
    reviews->lists = reviews->ids.count == 0 && (chosen || !saved);
    if (reviews->ids.count > 0 && (chosen || reviews->since))
        return call_misused(call, "Name jobs, or list them with --user, --account or --since, "
                                  "but not both.");
    if ((reviews->users && !*reviews->users) || (reviews->accounts && !*reviews->accounts))
        return call_misused(call, "--user and --account need a name.");
    return !saved || !reviews->since ||
           call_misused(call, "--from reads the whole file. Give the period to sacct when you "
                              "save it, in place of --since.");
}

/* JobAcctGatherFrequency is "30", or a list such as "energy=60,task=30". */
static int64_t configured_interval(void)
{
    char *value = slurm_conf_value("JobAcctGatherFrequency");
    char *task = value ? strcasestr(value, "task=") : NULL;
    char *rest = task ? task + strlen("task=") : value;
    int64_t seconds;
    if (!rest || !slurm_read_count(strsep(&rest, ","), &seconds))
        seconds = SLURM_DEFAULT_INTERVAL;
    return seconds;
}

static bool take_settings(struct review_settings *settings, const char *headroom,
                          const char *interval, struct failure *failure)
{
    char *percent = string_printf("%.*s", (int)strcspn(headroom, "%"), headroom);
    bool sound = slurm_read_count(percent, &settings->headroom_percent) &&
                 settings->headroom_percent <= HEADROOM_MAX &&
                 strlen(headroom) <= strlen(percent) + 1;
    if (!sound)
        return fail(failure, OUTCOME_INVALID, "usage",
                    "--headroom takes a whole percentage from 0 to %d, not '%.100s'.", HEADROOM_MAX,
                    headroom);
    if (!interval)
        settings->interval_seconds = configured_interval();
    return !interval || slurm_read_count(interval, &settings->interval_seconds) ||
           fail(failure, OUTCOME_INVALID, "usage",
                "--interval takes a whole number of seconds, not '%.100s'.", interval);
}

static void choose_jobs(struct reviews *reviews, const char **options)
{
    *options++ = "--duplicates"; /* the earlier runs of a requeued job */
    if (!reviews->lists) {
        struct string ids = {0};
        for (size_t i = 0; i < reviews->ids.count; i++)
            string_join(&ids, ",", "%s", reviews->ids.items[i]);
        *options = string_printf("--jobs=%s", string_end(&ids));
        return;
    }
    reviews->history.source.seconds = HISTORY_PERIOD_SECONDS;
    *options++ = string_printf("--starttime=%s", reviews->since ? reviews->since : DEFAULT_SINCE);
    *options++ = "--endtime=now";
    if (reviews->accounts)
        *options++ = string_printf("--accounts=%s", reviews->accounts);
    if (reviews->users)
        *options = string_printf("--user=%s", reviews->users);
    else
        *options = reviews->accounts ? "--allusers" : string_printf("--user=%u", getuid());
}

static bool read_history(struct reviews *reviews, struct call *call)
{
    uint64_t needs[] = {
        COLUMN_BIT(COLUMN_JOB_ID) | COLUMN_BIT(COLUMN_JOB_ID_RAW),
        COLUMN_BIT(COLUMN_STATE),
        COLUMN_BIT(COLUMN_PARTITION),
        COLUMN_BIT(COLUMN_ALLOC_TRES),
        COLUMN_BIT(COLUMN_ELAPSED_RAW) | COLUMN_BIT(COLUMN_ELAPSED),
        COLUMN_BIT(COLUMN_NTASKS),
        COLUMN_BIT(COLUMN_MAX_RSS),
        COLUMN_BIT(reviews->users ? COLUMN_USER : COLUMN_STATE),
        COLUMN_BIT(reviews->accounts ? COLUMN_ACCOUNT : COLUMN_STATE),
        0,
    };
    struct sacct_query query = {
        .command = "review",
        .format = "--format=" COLUMNS_START COLUMNS_MIDDLE SACCT_LAST_COLUMNS,
        .needs = needs,
    };
    choose_jobs(reviews, query.options);
    reviews->usage.interval_seconds = reviews->settings.interval_seconds;
    bool sound = history_read_all(&reviews->history, call->policy, call->clusters, &query, visit,
                                  reviews, &call->failure);
    usage_finish(&reviews->usage);
    reviews->settings.cluster = reviews->history.cluster;
    return sound;
}

static enum outcome report_missing(struct reviews *reviews)
{
    struct history *history = &reviews->history;
    for (size_t i = 0; i < reviews->ids.count; i++) {
        if (!reviews->found[i])
            remarks_add(&history->remarks, LEVEL_ERROR, "job_not_found",
                        "%s no job %s of %s. Check the id, and the cluster (-M).",
                        history->source.from ? "The saved output has" : "sacct shows",
                        reviews->ids.items[i], history->cluster->title);
    }
    if (reviews->history.source.from && reviews->ids.count == 0 && reviews->usage.job_count == 0)
        remarks_add(&history->remarks, LEVEL_ERROR, "job_not_found",
                    "The saved output has no job to review%s.",
                    reviews->lists ? " of that user or account" : "");
    return remarks_count(&history->remarks, LEVEL_ERROR) ? OUTCOME_ERROR : OUTCOME_OK;
}

static enum outcome print_answer(struct reviews *reviews, bool json)
{
    enum outcome outcome = report_missing(reviews);
    struct job_list list = {.count = reviews->usage.job_count};
    if (reviews->lists)
        list =
            job_list_make(&reviews->usage, &reviews->settings, reviews->users || reviews->accounts);
    if (reviews->lists && !json && outcome == OUTCOME_OK)
        job_list_print(&list, reviews->accounts || (reviews->users && strchr(reviews->users, ',')));
    json_t *jobs = json_array();
    for (size_t i = 0; i < list.count && (json || !reviews->lists); i++) {
        size_t mark = memory_mark(); /* a saved file may hold any number of jobs */
        struct review review;
        review_make(&review, reviews->lists ? list.items[i].job : &reviews->usage.jobs[i],
                    &reviews->settings);
        review_add_caveats(&review, reviews->settings.interval_seconds);
        if (json) {
            append(jobs, review_json(&review));
        } else {
            fputs(i > 0 ? "\n" : "", stdout);
            review_print(&review);
        }
        memory_release(mark);
    }
    if (json) {
        json_t *object = history_json(&reviews->history, outcome);
        put(object, "headroom_percent", count_json(reviews->settings.headroom_percent));
        put(object, "jobs", json_incref(jobs));
        print_json(object);
    } else {
        history_print_remarks(&reviews->history);
    }
    json_decref(jobs);
    return outcome;
}

static bool run(struct call *call)
{
    struct reviews reviews = {.history.source.from = call_option(call, "from")};
    const char *headroom = call_option(call, "headroom");
    if (!take_ids(&reviews, call) || !take_choice(&reviews, call) ||
        !take_settings(&reviews.settings, headroom ? headroom : "20", call_option(call, "interval"),
                       &call->failure) ||
        !read_history(&reviews, call))
        return false;
    call->outcome = print_answer(&reviews, call->json);
    return true;
}

const struct command review_command = {
    .name = "review",
    .summary = "show what past jobs used, and what to ask for next time",
    .help = "Usage: resplan review JOBID... [options]\n"
            "       resplan review [-u NAMES] [-A NAMES] [--since TIME] [options]\n"
            "\n"
            "Shows the memory, CPUs, time and GPUs that jobs used, and the #SBATCH lines for\n"
            "next time. An array is sized for its largest job. Without a JOBID, lists your\n"
            "recent jobs, a line each.\n"
            "\n"
            "  -u, --user NAMES    list the jobs of these users, the most wasteful first\n"
            "  -A, --account NAMES the same for these accounts\n"
            "  --since TIME        as sacct takes it: 2026-11-01; else " DEFAULT_SINCE "\n"
            "  --headroom PERCENT  added to what was used; else 20\n"
            "  --interval SECONDS  between Slurm's samples of memory; else as in slurm.conf,\n"
            "                      else 30. A shorter job gets no advice\n"
            "  --from FILE         read sacct's saved output; - is standard input. Without a\n"
            "                      JOBID, reviews every job in it\n"
            "  -M NAME, --policy FILE, --json\n"
            "\n"
            "To save a job for --from:\n"
            "  sacct -P -D -j JOBID -o \\\n" COLUMNS_START "\\\n" COLUMNS_MIDDLE
            "\\\n" SACCT_LAST_COLUMNS "\n",
    .operands_max = INT_MAX,
    .options = {"user=", "account=", "since=", "from=", "headroom=", "interval="},
    .letters = "u:A:",
    .run = run,
};
