/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/why/job.h"

#include "cli/slurm/fields.h"
#include "cli/slurm/sacct/reader.h"

#include <string.h>

#define COMMENT_KEY "AdminComment="

static const char *copy_of(const char *text)
{
    return text ? string_printf("%s", text) : NULL;
}

static void keep_record(struct sacct_record *kept, const struct sacct_record *record)
{
    *kept = *record;
    const char **texts[] = {&kept->id,          &kept->cluster,      &kept->state,
                            &kept->partition,   &kept->account,      &kept->user,
                            &kept->qos,         &kept->constraint,   &kept->reservation,
                            &kept->submit_line, &kept->admin_comment};
    for (size_t i = 0; i < ARRAY_LENGTH(texts); i++)
        *texts[i] = copy_of(*texts[i]);
}

static bool ask_sacct(struct found_job *job, const struct slurm_source *source, const char *id,
                      struct failure *failure)
{
    static const uint64_t needs[] = {COLUMN_BIT(COLUMN_JOB_ID), 0};
    const struct sacct_query query = {
        .command = "why",
        .format = "--format=JobID,State,Partition,Account,User,QOS,ReqTRES,AllocTRES,"
                  "Reservation," SACCT_LAST_COLUMNS,
        .options = {string_printf("--jobs=%s", id), "--allocations"},
        .needs = needs,
    };
    struct sacct_reader *reader = sacct_open(source, &query, failure);
    if (!reader)
        return false;
    for (const struct sacct_record *record; (record = sacct_next(reader));) {
        if (!job->record.id)
            keep_record(&job->record, record);
    }
    struct remarks unread = {0};
    return sacct_close(reader, &unread, failure);
}

/* Its first record on one line, without the lines of text that a user writes. */
static const char *join_record(const struct string_list *lines, const char **comment)
{
    struct string record = {0};
    for (size_t i = 0; i < lines->count && *lines->items[i]; i++) {
        char *line = lines->items[i] + strspn(lines->items[i], " ");
        char *name = i == 0 ? strstr(line, " JobName=") : NULL;
        if (name)
            *name = '\0';
        if (!*comment && strncmp(line, COMMENT_KEY, strlen(COMMENT_KEY)) == 0)
            *comment = line + strlen(COMMENT_KEY);
        else if (strncmp(line, "Comment=", strlen("Comment=")) != 0)
            string_add(&record, " %s", line);
    }
    return string_end(&record);
}

static void take_shown(struct found_job *job, const char *id, const char *comment)
{
    static const struct {
        const char *key;
        enum column column;
    } keys[] = {
        {"JobState", COLUMN_STATE},          {"Partition", COLUMN_PARTITION},
        {"Account", COLUMN_ACCOUNT},         {"QOS", COLUMN_QOS},
        {"Reservation", COLUMN_RESERVATION}, {"Features", COLUMN_CONSTRAINTS},
        {"ReqTRES", COLUMN_REQ_TRES},        {"AllocTRES", COLUMN_ALLOC_TRES},
    };
    struct sacct_record *record = &job->record;
    for (size_t i = 0; i < ARRAY_LENGTH(keys); i++) {
        const char *value = field_text(job->shown, keys[i].key);
        if (value)
            sacct_record_set(record, keys[i].column, value);
    }
    /* Before 23.02 there is one list: what is asked until the job starts, then what it holds. */
    const char *tres = field_text(job->shown, "TRES");
    if (tres)
        sacct_record_set(record,
                         field_text(job->shown, "BatchHost") || field_text(job->shown, "NodeList")
                             ? COLUMN_ALLOC_TRES
                             : COLUMN_REQ_TRES,
                         tres);
    const char *user = field_text(job->shown, "UserId");
    if (user)
        record->user = string_copy(user, strcspn(user, "("));
    record->admin_comment = comment;
    if (!record->id)
        record->id = id;
}

bool job_find(struct found_job *job, const struct slurm_source *source, const char *id,
              struct failure *failure)
{
    *job = (struct found_job){0};
    sacct_record_clear(&job->record);
    job->record.id = NULL;
    const char *const argv[] = {"scontrol", "show", "job", id, NULL};
    struct string_list lines = {0};
    bool shown = slurm_read_lines(slurm_open(source, argv, failure), &lines, failure);
    /* The controller forgets a job minutes after its end, and scontrol then fails. */
    if (!shown && strcmp(failure->remark.code, "slurm_failed") != 0)
        return false;
    const char *comment = NULL;
    const char *record = shown ? join_record(&lines, &comment) : NULL;
    job->shown = field_text(record, "JobState") ? record : NULL;

    const char *task = field_text(job->shown, "ArrayTaskId");
    bool one_task = task && !strchr(id, '_') && strspn(task, "0123456789") == strlen(task);
    const char *exact =
        one_task ? string_printf("%s_%s", field_text(job->shown, "ArrayJobId"), task) : id;
    bool recorded = ask_sacct(job, source, exact, failure);
    if (job->shown)
        take_shown(job, exact, comment);
    else if (!recorded && strcmp(failure->remark.code, "accounting_off") != 0)
        return false;
    if (!job->record.id)
        return fail(failure, OUTCOME_ERROR, "job_not_found",
                    "Slurm shows no job %s%s. Check the id, and the cluster (-M).", id,
                    recorded ? "" : ", and without accounting it forgets those that have ended");
    job->pending = job->record.state && strcmp(job->record.state, "PENDING") == 0;
    return true;
}
