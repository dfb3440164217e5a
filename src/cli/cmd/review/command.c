/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan review: what past jobs used, and what to ask for next time. */
#include "cli/answer/history/history.h"
#include "cli/cmd/review/review.h"
#include "cli/slurm/conf.h"
#include "cli/slurm/sacct/values.h"
#include "cli/util/json.h"
#include "cli/util/memory.h"

#include <limits.h>
#include <string.h>

#define COLUMNS_START "JobID,JobIDRaw,Cluster,State,Partition,Account,User,QOS,Reservation,"
#define COLUMNS_MIDDLE "JobName,TotalCPU,ReqTRES,AllocTRES,NTasks,NodeList,MaxRSS,TRESUsageInTot,"
#define HEADROOM_MAX 1000
#define SLURM_DEFAULT_INTERVAL 30

struct reviews {
    struct history history;
    struct usage usage;
    struct review_settings settings;
    struct string_list ids;
    bool *found;
    bool in_wanted_job; /* so that its steps are wanted */
};

/* "7" names the tasks of array 7 and the components of heterogeneous job 7 too. */
static bool names(const char *id, const struct sacct_record *record)
{
    size_t length = strlen(id);
    return (strncmp(record->id, id, length) == 0 && strchr("_+", record->id[length])) ||
           (record->raw_id && strcmp(record->raw_id, id) == 0);
}

static void visit(void *context, const struct sacct_record *record)
{
    struct reviews *reviews = context;
    if (!record->step) {
        reviews->in_wanted_job = reviews->ids.count == 0;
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
    return reviews->ids.count > 0 || reviews->history.source.from ||
           fail(failure, OUTCOME_INVALID, "usage",
                "Name a job: resplan review JOBID. To list yours: sacct -X -S now-7days");
}

/* JobAcctGatherFrequency is "30", or a list such as "energy=60,task=30". */
static int64_t configured_interval(void)
{
    char *value = slurm_conf_value("JobAcctGatherFrequency");
    char *task = value ? strcasestr(value, "task=") : NULL;
    char *rest = task ? task + strlen("task=") : value;
    int64_t seconds;
    if (!rest || !sacct_read_count(strsep(&rest, ","), &seconds))
        seconds = SLURM_DEFAULT_INTERVAL;
    return seconds;
}

static bool take_settings(struct review_settings *settings, const char *headroom,
                          const char *interval, struct failure *failure)
{
    char *percent = string_printf("%.*s", (int)strcspn(headroom, "%"), headroom);
    bool sound = sacct_read_count(percent, &settings->headroom_percent) &&
                 settings->headroom_percent <= HEADROOM_MAX &&
                 strlen(headroom) <= strlen(percent) + 1;
    if (!sound)
        return fail(failure, OUTCOME_INVALID, "usage",
                    "--headroom takes a whole percentage from 0 to %d, not '%.100s'.", HEADROOM_MAX,
                    headroom);
    if (!interval)
        settings->interval_seconds = configured_interval();
    return !interval || sacct_read_count(interval, &settings->interval_seconds) ||
           fail(failure, OUTCOME_INVALID, "usage",
                "--interval takes a whole number of seconds, not '%.100s'.", interval);
}

static bool read_history(struct reviews *reviews, struct call *call)
{
    static const uint64_t needs[] = {
        COLUMN_BIT(COLUMN_JOB_ID) | COLUMN_BIT(COLUMN_JOB_ID_RAW),
        COLUMN_BIT(COLUMN_STATE),
        COLUMN_BIT(COLUMN_PARTITION),
        COLUMN_BIT(COLUMN_ALLOC_TRES),
        COLUMN_BIT(COLUMN_ELAPSED_RAW) | COLUMN_BIT(COLUMN_ELAPSED),
        COLUMN_BIT(COLUMN_NTASKS),
        COLUMN_BIT(COLUMN_MAX_RSS),
        0,
    };
    struct string ids = {0};
    for (size_t i = 0; i < reviews->ids.count; i++)
        string_join(&ids, ",", "%s", reviews->ids.items[i]);
    const struct sacct_query query = {
        .command = "review",
        .format = "--format=" COLUMNS_START COLUMNS_MIDDLE SACCT_LAST_COLUMNS,
        .options = {string_printf("--jobs=%s", string_end(&ids))},
        .needs = needs,
    };
    reviews->usage.interval_seconds = reviews->settings.interval_seconds;
    bool sound = history_read_all(&reviews->history, call, &query, visit, reviews);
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
    if (reviews->ids.count == 0 && reviews->usage.job_count == 0)
        remarks_add(&history->remarks, LEVEL_ERROR, "job_not_found",
                    "The saved output has no job to review.");
    return remarks_count(&history->remarks, LEVEL_ERROR) ? OUTCOME_ERROR : OUTCOME_OK;
}

static enum outcome print_answer(struct reviews *reviews, bool json)
{
    enum outcome outcome = report_missing(reviews);
    json_t *jobs = json_array();
    for (size_t i = 0; i < reviews->usage.job_count; i++) {
        size_t mark = memory_mark(); /* a saved file may hold any number of jobs */
        struct review review;
        review_make(&review, &reviews->usage.jobs[i], &reviews->settings);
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
    if (!take_ids(&reviews, call) ||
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
            "\n"
            "Shows the peak memory and CPU use of jobs that have ended, and the #SBATCH lines\n"
            "for next time. An array is sized for its largest job.\n"
            "\n"
            "  --headroom PERCENT  added to what was used; else 20\n"
            "  --interval SECONDS  between Slurm's samples of memory; else as in slurm.conf,\n"
            "                      else 30. A shorter job gets no advice\n"
            "  --from FILE         read sacct's saved output; - is standard input. Without a\n"
            "                      JOBID, reviews every job in it\n"
            "  -M NAME, --policy FILE, --json\n"
            "\n"
            "To save a job for --from:\n"
            "  sacct -P -j JOBID -o \\\n" COLUMNS_START "\\\n" COLUMNS_MIDDLE
            "\\\n" SACCT_LAST_COLUMNS "\n",
    .operands_max = INT_MAX,
    .options = {"from=", "headroom=", "interval="},
    .run = run,
};
