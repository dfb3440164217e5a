/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/replay/stops.h"

#include "cli/limits/judge.h"
#include "cli/limits/words.h"
#include "cli/site/membership.h"
#include "cli/util/json.h"
#include "cli/util/memory.h"
#include "core/typed.h"

#include <inttypes.h>
#include <stdlib.h>

/* Judging a job takes many times as long as the rest of its replay, and most jobs repeat a recent
 * one, as those of an array do. So this many of the latest answers are remembered. */
#define JUDGED_MAX 50000
#define REQUEST_WORDS_MAX 4096

struct stops *stops_create(const struct cluster *cluster, const struct facts *all)
{
    struct stops *stops = allocate(1, sizeof(*stops));
    *stops = (struct stops){cluster, *all, .judged = keep_json(json_object()),
                            .by_partition = allocate(cluster->partition_count, sizeof(int64_t))};
    return stops;
}

void stops_find_user(struct stops *stops, const char *user)
{
    bool is_new;
    size_t index = name_index_find(&stops->user_index, user ? user : "", &is_new);
    if (is_new) {
        stops->users = array_grow(stops->users, index, sizeof(*stops->users));
        stops->users[index] = facts_of_user(&stops->all, user ? user : "");
    }
    stops->user = &stops->users[index];
}

static bool may_stop(const struct obstacle *obstacle)
{
    return obstacle->verdict >= VERDICT_NEVER ||
           (obstacle->doubt && obstacle->doubt != DOUBT_SHARED_NODES && !obstacle->waits &&
            !obstacle->decays);
}

static bool also_stops(const struct forecast *typed, const struct obstacle *obstacle)
{
    for (size_t i = 0; i < typed->obstacle_count; i++) {
        const struct obstacle *other = &typed->obstacles[i];
        if (other->kind == obstacle->kind && limits_are_one(&other->limit, &obstacle->limit) &&
            may_stop(other) && (other->verdict >= VERDICT_NEVER || obstacle->doubt))
            return true;
    }
    return false;
}

static struct stop stop_of(const struct stops *stops, const struct replayed *job,
                           const struct obstacle *obstacle)
{
    struct remarks told = {0};
    obstacle_add_remark(&told, obstacle, stops->user);
    struct stop stop = {.verdict = obstacle->verdict,
                        .code = told.items[0].code,
                        .holder = obstacle_holder(obstacle, stops->user),
                        .value = obstacle->most,
                        .needed = obstacle->need,
                        .example = string_safe(job->record->id),
                        .text = told.items[0].text};
    if (obstacle->kind == OVER_LIMIT && obstacle->limit.kind->reach != OF_JOB_AT_LEAST) {
        stop.limit = obstacle->limit.kind->name;
        stop.tres = *obstacle->limit.tres ? obstacle->limit.tres : NULL;
        stop.value = obstacle->limit.stored;
        stop.needed = obstacle->enough;
    } else if (obstacle->kind == OVER_CPUS_A_NODE) {
        stop.limit = "MaxCPUsPerNode";
        stop.needed = job->plan.busiest_node.cpus;
    } else if (obstacle->kind == OVER_MAX_TIME || obstacle->kind == OVER_MAX_NODES) {
        stop.limit = obstacle->kind == OVER_MAX_TIME ? "MaxTime" : "MaxNodes";
    } else {
        stop.value = stop.needed = UNSET;
    }
    return stop;
}

/* Returns its number, and sets *kept if it now holds some of what the pool has gained. */
static size_t record_stop(struct stops *stops, struct stop stop, bool *kept)
{
    bool is_new;
    const char *name =
        string_printf("%s %s %s %d", stop.holder, stop.limit ? stop.limit : stop.code,
                      stop.tres ? stop.tres : "", stop.verdict);
    size_t index = name_index_find(&stops->index, name, &is_new);
    if (is_new)
        stops->items = array_grow(stops->items, stops->count++, sizeof(stop));
    else
        stop.jobs = stops->items[index].jobs;
    if (is_new || stop.needed > stops->items[index].needed) {
        stops->items[index] = stop;
        *kept = true;
    }
    return index;
}

/* Only the record has the account and the QOS that Slurm chose, and the job's time limit. */
static struct request as_it_ran(struct request request, const struct sacct_record *record)
{
    request.account = record->account;
    request.qos = record->qos;
    request.time_minutes = record->limit_minutes;
    request.array_size = UNSET;
    return request;
}

/* The numbers of the job's stops, or null where its limits are not to be seen. */
static json_t *judge_job(struct stops *stops, const struct replayed *job, bool *kept)
{
    const struct facts *facts = stops->user;
    struct request rewritten = as_it_ran(job->plan.job, job->record);
    struct live_job planned =
        live_job_as_planned(stops->cluster, &job->original.request, &job->plan);
    planned.request = &rewritten;
    planned.partitions = job->partition_after;
    planned.alone = true;
    struct forecast after = judge(facts, &planned);
    bool seen = after.limits_seen || !facts_enforce(facts, "limits");

    struct request original = as_it_ran(job->original.request, job->record);
    struct live_job typed = live_job_as_typed(&original);
    /* Where the plugin has moved the job already, the record's partition is not the one typed. */
    typed.partitions = job->original.rewritten ? original.partition : job->record->partition;
    typed.alone = true;
    struct forecast before = {0};
    bool has_before = false;
    json_t *numbers = json_array();
    for (size_t i = 0; i < after.obstacle_count; i++) {
        const struct obstacle *obstacle = &after.obstacles[i];
        if (!may_stop(obstacle))
            continue;
        if (!has_before)
            before = judge(facts, &typed);
        has_before = true;
        if (!also_stops(&before, obstacle))
            append(numbers,
                   count_json((int64_t)record_stop(stops, stop_of(stops, job, obstacle), kept)));
    }
    if (seen || json_array_size(numbers) > 0)
        return numbers;
    json_decref(numbers);
    return json_null();
}

/* All that judge_job() depends on. False if that is too long. */
static bool describe(const struct stops *stops, const struct replayed *job, struct text *words)
{
    const struct sacct_record *record = job->record;
    const char *const names[] = {stops->user->user, record->account, record->qos,
                                 record->partition};
    typed_write(&job->original.request, words);
    bool written = words->length > 0;
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
        text_printf(words, "\n%s", names[i] ? names[i] : "");
    text_printf(words, "\n%" PRId64 " %d", record->limit_minutes, job->original.rewritten);
    return written && !words->truncated;
}

static void count_job(struct stops *stops, const struct replayed *job, const json_t *numbers)
{
    bool sure = false;
    for (size_t i = 0; i < json_array_size(numbers); i++) {
        struct stop *stop = &stops->items[json_integer_value(json_array_get(numbers, i))];
        stop->jobs++;
        sure |= stop->verdict >= VERDICT_NEVER;
    }
    stops->jobs += sure;
    stops->in_doubt += !sure && json_array_size(numbers) > 0;
    stops->unchecked += json_is_null(numbers);
    const struct partition *partition = partition_named(stops->cluster, job->record->partition);
    if (partition)
        stops->by_partition[partition - stops->cluster->partitions] += sure;
}

bool stops_add(struct stops *stops, const struct replayed *job)
{
    bool changes = job->effect != EFFECT_UNCHANGED || job->after.cpus > job->before.cpus ||
                   job->after.memory_mib > job->before.memory_mib;
    if (!job->is_first_run || job->plan.status != PLAN_PLANNED || !changes)
        return false;
    if (!stops->user->user) {
        stops->unchecked++;
        return false;
    }
    char buffer[REQUEST_WORDS_MAX];
    struct text words = text_on(buffer, sizeof(buffer));
    bool kept = false;
    json_t *numbers = describe(stops, job, &words) ? json_object_get(stops->judged, buffer) : NULL;
    if (!numbers) {
        if (json_object_size(stops->judged) == JUDGED_MAX)
            json_object_clear(stops->judged);
        numbers = judge_job(stops, job, &kept);
        json_object_set_new_nocheck(stops->judged, buffer, numbers);
    }
    count_job(stops, job, numbers);
    return kept;
}

static int compare_stops(const void *first, const void *second)
{
    const struct stop *a = first;
    const struct stop *b = second;
    return a->jobs == b->jobs ? strcmp(a->text, b->text) : a->jobs < b->jobs ? 1 : -1;
}

void stops_sort(struct stops *stops)
{
    if (stops->items)
        qsort(stops->items, stops->count, sizeof(*stops->items), compare_stops);
}
