/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/why/job.h"

#include "cli/slurm/sacct/reader.h"
#include "cli/util/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define WAITING_STATES "PENDING,REQUEUE_HOLD,REQUEUE_FED,RESV_DEL_HOLD,SPECIAL_EXIT"
#define FAILED_STATES "FAILED,OUT_OF_MEMORY,TIMEOUT,NODE_FAIL,BOOT_FAIL,DEADLINE,PREEMPTED"
#define REQUEUED_STATES "REQUEUED,PREEMPTED,NODE_FAIL"

bool state_is(const char *state, const char *states)
{
    return state && list_has_item(states, (struct item){state, strcspn(state, " ")});
}

const char *state_phrase(const char *state)
{
    char *words = string_safe(state ? string_copy(state, strcspn(state, " ")) : "unknown");
    for (char *at = words; *at; at++)
        *at = (char)(*at == '_' ? ' ' : tolower((unsigned char)*at));
    return words;
}

static bool ask_sacct(struct found_job *job, const struct slurm_source *source, const char *id,
                      const char *option,
                      void (*take)(struct found_job *, const struct sacct_record *),
                      struct failure *failure)
{
    static const uint64_t needs[] = {COLUMN_BIT(COLUMN_JOB_ID), 0};
    const struct sacct_query query = {
        .command = "why",
        .format = "--format=JobID,State,ExitCode,Partition,Account,User,QOS,ReqTRES,AllocTRES,"
                  "NodeList,MaxRSS,TimelimitRaw,Reservation," SACCT_LAST_COLUMNS,
        .options = {string_printf("--jobs=%s", id), option},
        .needs = needs,
    };
    struct sacct_reader *reader = sacct_open(source, &query, failure);
    if (!reader)
        return false;
    for (const struct sacct_record *record; (record = sacct_next(reader));)
        take(job, record);
    struct remarks unread = {0};
    return sacct_close(reader, &unread, failure);
}

static void add_part(struct found_job *job, const char *id, const char *state)
{
    job->parts = array_grow(job->parts, job->part_count, sizeof(*job->parts));
    job->parts[job->part_count++] = (struct array_part){string_safe(id), string_safe(state)};
}

/* The controller has every part that has not ended, and is ahead of sacct. */
static void take_part(struct found_job *job, const struct sacct_record *record)
{
    if (!strchr(record->id, '_') || !record->state || state_is(record->state, WAITING_STATES))
        return;
    for (size_t i = 0; i < job->part_count; i++) {
        if (strcmp(job->parts[i].id, record->id) == 0)
            return;
    }
    add_part(job, record->id, record->state);
}

/* The lower, the more likely that it is the one which the user is asking about. */
static int rank_of(const struct array_part *part, const char *asked)
{
    if (strcmp(part->id, asked) == 0)
        return 0;
    if (state_is(part->state, WAITING_STATES))
        return strchr(part->id, '[') ? 1 : 2;
    if (state_is(part->state, FAILED_STATES))
        return 3;
    return state_is(part->state, "COMPLETED") ? 5 : 4;
}

static int compare_parts(const void *a, const void *b)
{
    return strverscmp(((const struct array_part *)a)->id, ((const struct array_part *)b)->id);
}

/* The id of the part to explain; `number` itself for a job that is no array. */
static const char *choose_part(struct found_job *job, const struct shown_jobs *shown,
                               const struct slurm_source *source, const char *number,
                               const char *asked)
{
    const char *prefix = string_printf("%s_", number);
    for (size_t i = 0; i < shown->count; i++) {
        if (strncmp(shown->items[i].id, prefix, strlen(prefix)) == 0)
            add_part(job, shown->items[i].id, shown->items[i].state);
    }
    struct failure ignored;
    if (job->part_count > 0 || shown->count == 0)
        ask_sacct(job, source, number, "--allocations", take_part, &ignored);
    if (job->part_count == 0)
        return number;
    qsort(job->parts, job->part_count, sizeof(*job->parts), compare_parts);
    const struct array_part *best = job->parts;
    for (size_t i = 1; i < job->part_count; i++) {
        if (rank_of(&job->parts[i], asked) < rank_of(best, asked))
            best = &job->parts[i];
    }
    return best->id;
}

static void keep_record(struct sacct_record *kept, const struct sacct_record *record)
{
    *kept = *record;
    const char **texts[] = {&kept->id,        &kept->state,       &kept->exit_code,
                            &kept->partition, &kept->account,     &kept->user,
                            &kept->qos,       &kept->constraint,  &kept->reservation,
                            &kept->node_list, &kept->submit_line, &kept->admin_comment};
    for (size_t i = 0; i < ARRAY_LENGTH(texts); i++)
        *texts[i] = *texts[i] ? string_printf("%s", *texts[i]) : NULL;
}

static void close_run(struct found_job *job)
{
    if (state_is(job->record.state, REQUEUED_STATES)) {
        job->requeued_as = job->record.state;
        job->restarts++;
    }
    job->step_out_of_memory = job->script_killed = false;
    job->task_peak_mib = UNSET;
}

/* sacct prints a job's runs in order, each before its steps. */
static void take_run(struct found_job *job, const struct sacct_record *record)
{
    if (job->record.id && strcmp(job->record.id, record->id) != 0)
        return;
    if (!record->step) {
        close_run(job);
        keep_record(&job->record, record);
        return;
    }
    job->step_out_of_memory |= state_is(record->state, "OUT_OF_MEMORY");
    job->script_killed |= !strcmp(record->step, "batch") && state_is(record->state, "CANCELLED");
    job->task_peak_mib = count_max(job->task_peak_mib, record->task_peak_mib);
}

/* The controller is ahead of sacct, so what it shows wins. */
static void take_shown(struct found_job *job)
{
    struct sacct_record *record = &job->record;
    const struct shown_job *shown = &job->shown;
    if (shown->restarts > job->restarts)
        close_run(job);
    job->restarts = shown->restarts;
    const struct {
        enum column column;
        const char *value;
    } values[] = {
        {COLUMN_PARTITION, shown->partition},
        {COLUMN_ACCOUNT, shown->account},
        {COLUMN_USER, shown->user},
        {COLUMN_QOS, shown->qos},
        {COLUMN_RESERVATION, shown->reservation},
        {COLUMN_CONSTRAINTS, shown->constraint},
        {COLUMN_NODE_LIST, shown->node_list},
        {COLUMN_EXIT_CODE, shown->exit_code},
        {COLUMN_REQ_TRES, shown->requested_tres},
        {COLUMN_ALLOC_TRES, shown->held_tres},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(values); i++) {
        if (values[i].value)
            sacct_record_set(record, values[i].column, values[i].value);
    }
    /* Only sacct says who cancelled a job. */
    if (!state_is(record->state, shown->state))
        record->state = shown->state;
    record->id = shown->id;
    record->limit_minutes = shown->limit_minutes;
    record->admin_comment = shown->admin_comment;
}

/* sacct adds nothing to a job that has never run, unless its record is of the old form. */
static bool needs_sacct(const struct shown_job *shown)
{
    struct plugin_record record = plugin_record_read(shown->admin_comment);
    return !state_is(shown->state, WAITING_STATES) || shown->restarts > 0 ||
           (record.found && !record.has_options);
}

bool job_find(struct found_job *job, const struct slurm_source *source, const char *id,
              struct failure *failure)
{
    *job = (struct found_job){.task_peak_mib = UNSET};
    sacct_record_clear(&job->record);
    bool whole = !strpbrk(id, "_+") || strchr(id, '[');
    const char *exact = whole ? string_copy(id, strcspn(id, "_")) : id;
    struct shown_jobs shown;
    if (!jobs_show(&shown, source, exact, failure))
        return false;
    if (whole)
        exact = choose_part(job, &shown, source, exact, id);
    for (size_t i = 0; i < shown.count; i++) {
        if (strcmp(shown.items[i].id, exact) == 0 || (i == 0 && job->part_count == 0))
            job->shown = shown.items[i];
    }
    exact = job->shown.state ? job->shown.id : exact;
    /* sacct takes no range of an array, but its number brings the range's record too. */
    if (strchr(exact, '[')) {
        job->record.id = exact;
        exact = string_copy(exact, strcspn(exact, "_"));
    }
    bool recorded = needs_sacct(&job->shown) &&
                    ask_sacct(job, source, exact, "--duplicates", take_run, failure);
    if (job->shown.state)
        take_shown(job);
    else if (!recorded && strcmp(failure->remark.code, "accounting_off") != 0)
        return false;
    if (!job->record.id)
        return fail(failure, OUTCOME_ERROR, "job_not_found",
                    "Slurm shows no job %s%s. Check the id, and the cluster (-M).", id,
                    recorded ? "" : ", and without accounting it forgets those that have ended");
    job->pending = state_is(job->record.state, WAITING_STATES);
    return true;
}
