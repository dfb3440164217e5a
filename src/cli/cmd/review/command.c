/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan review: what past jobs used, and what to ask for next time. */
#include "cli/cmd/review/review.h"

#include "cli/answer/history/history.h"
#include "cli/slurm/conf.h"
#include "cli/slurm/sacct/values.h"
#include "cli/util/json.h"
#include "cli/util/memory.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define COLUMNS_START "JobID,JobIDRaw,Cluster,State,Partition,Account,User,QOS,Reservation,"
#define COLUMNS_MIDDLE "JobName,TotalCPU,ReqTRES,AllocTRES,NTasks,NodeList,MaxRSS,TRESUsageInTot,"
#define HEADROOM_MAX 1000
#define SLURM_DEFAULT_INTERVAL 30

struct reviews {
    struct history history;
    struct usage usage;
    struct review_settings settings;
    char **ids;
    bool *found;
    int id_count;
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
        reviews->in_wanted_job = reviews->id_count == 0;
        for (int i = 0; i < reviews->id_count; i++) {
            if (names(reviews->ids[i], record))
                reviews->in_wanted_job = reviews->found[i] = true;
        }
    }
    if (reviews->in_wanted_job)
        usage_add(&reviews->usage, reviews->history.cluster, record);
}

/* Ids come as words or in comma lists. Changes the operands. */
static bool take_ids(struct reviews *reviews, const struct arguments *arguments,
                     struct failure *failure)
{
    for (int i = 0; i < arguments->operand_count; i++) {
        for (char *rest = arguments->operands[i], *id; (id = strsep(&rest, ","));) {
            if (!sacct_is_id(id) || strpbrk(id, ".["))
                return fail(failure, OUTCOME_INVALID, "usage",
                            "'%.100s' is not a job's id. Give one like 4711, or 4711_3 for one job "
                            "of an array.",
                            id);
            reviews->ids = array_grow(reviews->ids, (size_t)reviews->id_count, sizeof(char *));
            reviews->ids[reviews->id_count++] = id;
        }
    }
    reviews->found = allocated(calloc((size_t)reviews->id_count + 1, sizeof(bool)));
    return reviews->id_count > 0 || reviews->history.source.from ||
           fail(failure, OUTCOME_INVALID, "usage",
                "Name a job: resplan review JOBID. To list yours: sacct -X -S now-7days");
}

/* JobAcctGatherFrequency is "30", or a list such as "energy=60,task=30". */
static int64_t configured_interval(void)
{
    const char *conf = slurm_conf_path();
    char *value = conf ? slurm_conf_value(conf, "JobAcctGatherFrequency") : NULL;
    char *task = value ? strcasestr(value, "task=") : NULL;
    char *rest = task ? task + strlen("task=") : value;
    int64_t seconds;
    if (!rest || !sacct_read_count(strsep(&rest, ","), &seconds))
        seconds = SLURM_DEFAULT_INTERVAL;
    free(value);
    return seconds;
}

static bool take_settings(struct review_settings *settings, const char *headroom,
                          const char *interval, struct failure *failure)
{
    char *percent = string_printf("%.*s", (int)strcspn(headroom, "%"), headroom);
    bool sound = sacct_read_count(percent, &settings->headroom_percent) &&
                 settings->headroom_percent <= HEADROOM_MAX &&
                 strlen(headroom) <= strlen(percent) + 1;
    free(percent);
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

static char *jobs_option(const struct reviews *reviews)
{
    size_t capacity = sizeof("--jobs=");
    for (int i = 0; i < reviews->id_count; i++)
        capacity += strlen(reviews->ids[i]) + 1;
    struct text option = text_on(allocated(malloc(capacity)), capacity);
    text_add(&option, "--jobs=");
    for (int i = 0; i < reviews->id_count; i++)
        text_printf(&option, "%s%s", i ? "," : "", reviews->ids[i]);
    return option.buffer;
}

static bool read_history(struct reviews *reviews, const struct arguments *arguments,
                         struct failure *failure)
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
    char *jobs = jobs_option(reviews);
    const struct sacct_query query = {
        .command = "review",
        .format = "--format=" COLUMNS_START COLUMNS_MIDDLE SACCT_LAST_COLUMNS,
        .options = {jobs},
        .needs = needs,
    };
    reviews->usage.interval_seconds = reviews->settings.interval_seconds;
    bool sound = history_read_all(&reviews->history, arguments, &query, visit, reviews, failure);
    usage_finish(&reviews->usage);
    reviews->settings.cluster = reviews->history.cluster;
    free(jobs);
    return sound;
}

static enum outcome report_missing(struct reviews *reviews)
{
    struct history *history = &reviews->history;
    for (int i = 0; i < reviews->id_count; i++) {
        if (!reviews->found[i])
            remarks_printf(&history->remarks, LEVEL_ERROR, "job_not_found",
                           "%s no job %s of %s. Check the id, and the cluster (-M).",
                           history->source.from ? "The saved output has" : "sacct shows",
                           reviews->ids[i], history->cluster->title);
    }
    if (reviews->id_count == 0 && reviews->usage.job_count == 0)
        remarks_add(&history->remarks, LEVEL_ERROR, "job_not_found",
                    "The saved output has no job to review.");
    return remarks_have(&history->remarks, LEVEL_ERROR) ? OUTCOME_ERROR : OUTCOME_OK;
}

static int print_answer(struct reviews *reviews, bool json)
{
    enum outcome outcome = report_missing(reviews);
    json_t *jobs = allocated(json_array());
    for (size_t i = 0; i < reviews->usage.job_count; i++) {
        struct review review;
        review_make(&review, &reviews->usage.jobs[i], &reviews->settings);
        if (json) {
            append(jobs, review_json(&review));
        } else {
            fputs(i > 0 ? "\n" : "", stdout);
            review_print(&review);
        }
        review_clear(&review);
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
    return outcome_exit_status(outcome);
}

static int run(int argc, char **argv)
{
    struct reviews reviews = {0};
    const char *headroom = "20";
    const char *interval = NULL;
    const struct own_option own[] = {SLURM_FROM_OPTION(&reviews.history.source),
                                     {"headroom", NULL, &headroom},
                                     {"interval", NULL, &interval},
                                     {0}};
    struct arguments arguments;
    if (!arguments_parse(&arguments, &review_command, own, argc, argv))
        return arguments.exit_status;
    struct failure failure;
    bool sound = take_ids(&reviews, &arguments, &failure) &&
                 take_settings(&reviews.settings, headroom, interval, &failure) &&
                 read_history(&reviews, &arguments, &failure);
    int status =
        sound ? print_answer(&reviews, arguments.json) : failure_report(&failure, arguments.json);
    usage_clear(&reviews.usage);
    history_close(&reviews.history);
    free(reviews.found);
    free(reviews.ids);
    return status;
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
    .run = run,
};
