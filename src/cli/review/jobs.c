/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/review/jobs.h"
#include "cli/slurm/conf.h"
#include "cli/slurm/release.h"
#include "cli/slurm/values.h"
#include "cli/util/list.h"
#include "cli/util/memory.h"
#include "cli/util/names.h"

#include <string.h>
#include <unistd.h>

#define HEADROOM_MAX 1000
#define SLURM_DEFAULT_INTERVAL 30
/* jobacct_gather/cgroup records the cgroup's own peak, where the kernel keeps one. */
#define QUIRK_RECORDS_CGROUP_PEAK QUIRK_SINCE(241100)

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

bool reviews_add_id(struct reviews *reviews, const char *id, struct failure *failure)
{
    if (!sacct_is_id(id) || strpbrk(id, ".["))
        return fail(failure, OUTCOME_INVALID, "usage",
                    "'%.100s' is not a job's id. Give one like 4711, or 4711_3 for one job of an "
                    "array.",
                    id);
    string_list_add(&reviews->ids, "%s", id);
    return true;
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

/* The kernel's peak includes file cache, so Slurm cannot use it with no_file_cache. */
static bool records_cgroup_peak(void)
{
    const char *type = slurm_conf_value("JobAcctGatherType");
    const char *parameters = slurm_conf_value("JobAcctGatherParams");
    return type && strstr(type, "cgroup") &&
           !(parameters && strcasestr(parameters, "no_file_cache")) &&
           is_set(slurm_installed_release()) && slurm_installed_has(QUIRK_RECORDS_CGROUP_PEAK);
}

bool reviews_take_settings(struct reviews *reviews, const char *headroom, const char *interval,
                           struct failure *failure)
{
    struct review_settings *settings = &reviews->settings;
    headroom = headroom ? headroom : "20";
    char *percent = string_printf("%.*s", (int)strcspn(headroom, "%"), headroom);
    bool sound = slurm_read_count(percent, &settings->headroom_percent) &&
                 settings->headroom_percent <= HEADROOM_MAX &&
                 strlen(headroom) <= strlen(percent) + 1;
    if (!sound)
        return fail(failure, OUTCOME_INVALID, "usage",
                    "--headroom takes a whole percentage from 0 to %d, not '%.100s'.", HEADROOM_MAX,
                    headroom);
    if (!interval)
        settings->sampling = (struct sampling){configured_interval(), records_cgroup_peak()};
    return !interval || slurm_read_count(interval, &settings->sampling.interval_seconds) ||
           fail(failure, OUTCOME_INVALID, "usage",
                "--interval takes a whole number of seconds, not '%.100s'.", interval);
}

static void choose_jobs(struct reviews *reviews, const char **options)
{
    *options++ = "--duplicates"; /* the earlier runs of a requeued job */
    if (!reviews->lists) {
        *options = string_printf("--jobs=%s", string_list_join(&reviews->ids, ","));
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

static void report_missing(struct reviews *reviews)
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
}

bool reviews_read(struct reviews *reviews, const char *policy, const char *clusters,
                  struct failure *failure)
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
    reviews->found = allocate(reviews->ids.count, sizeof(bool));
    reviews->usage.sampling = reviews->settings.sampling;
    bool sound =
        history_read_all(&reviews->history, policy, clusters, &query, visit, reviews, failure);
    usage_finish(&reviews->usage);
    reviews->settings.cluster = reviews->history.cluster;
    if (sound)
        report_missing(reviews);
    return sound;
}
