/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/slurm/jobs.h"

#include "cli/slurm/fields.h"
#include "cli/util/memory.h"

#include <string.h>

#define COMMENT_KEY "AdminComment="

#define JOB(member) offsetof(struct shown_job, member)
static const struct record_field job_fields[] = {
    {"JobId", JOB(id), AS_TEXT},
    {"JobState", JOB(state), AS_TEXT},
    {"Reason", JOB(reason), AS_TEXT},
    {"UserId", JOB(user), AS_TEXT},
    {"Partition", JOB(partition), AS_TEXT},
    {"Account", JOB(account), AS_TEXT},
    {"QOS", JOB(qos), AS_TEXT},
    {"Reservation", JOB(reservation), AS_TEXT},
    {"Features", JOB(constraint), AS_TEXT},
    {"ReqNodeList", JOB(wanted_nodes), AS_TEXT},
    {"ExcNodeList", JOB(excluded_nodes), AS_TEXT},
    {"ReqTRES", JOB(requested_tres), AS_TEXT},
    {"AllocTRES", JOB(held_tres), AS_TEXT},
    {"NodeList", JOB(node_list), AS_TEXT},
    {"ExitCode", JOB(exit_code), AS_TEXT},
    {"Dependency", JOB(dependency), AS_TEXT},
    {"StartTime", JOB(start_time), AS_TEXT},
    {"TimeLimit", JOB(limit_minutes), AS_MINUTES},
    {"TimeMin", JOB(least_minutes), AS_MINUTES},
    {"Restarts", JOB(restarts), AS_NUMBER},
    {0},
};

/* The record that starts at *next on one line, without the lines of text that a user writes. */
static const char *join_record(const struct string_list *lines, size_t *next, const char **comment)
{
    struct string record = {0};
    for (size_t first = *next; *next < lines->count && *lines->items[*next]; (*next)++) {
        char *line = lines->items[*next] + strspn(lines->items[*next], " ");
        if (*next == first)
            text_cut_at(line, " JobName=");
        if (!*comment && text_starts_with(line, COMMENT_KEY))
            *comment = line + strlen(COMMENT_KEY);
        else if (!text_starts_with(line, "Comment="))
            string_add(&record, " %s", line);
    }
    return string_end(&record);
}

static const char *id_in_queue(const char *record, const char *raw_id)
{
    const char *array = field_text(record, "ArrayJobId");
    const char *tasks = field_text(record, "ArrayTaskId");
    const char *leader = field_text(record, "HetJobId");
    const char *offset = field_text(record, "HetJobOffset");
    if (array && tasks && tasks[strspn(tasks, "0123456789")])
        return string_printf("%s_[%s]", array, tasks);
    if (array && tasks)
        return string_printf("%s_%s", array, tasks);
    return leader && offset ? string_printf("%s+%s", leader, offset) : raw_id;
}

/* scontrol prints underscores for spaces. Names, whose own must stay, come after a colon. */
static const char *reason_in_queue(const char *shown)
{
    char *reason = string_printf("%s", shown);
    for (char *at = reason; *at && *at != ':'; at++)
        *at = (char)(*at == '_' ? ' ' : *at);
    return reason;
}

static void read_job(struct shown_job *job, const char *record)
{
    fields_unset(job_fields, job);
    fields_read(job_fields, job, record, NULL);
    job->id = id_in_queue(record, job->id);
    if (job->reason)
        job->reason = reason_in_queue(job->reason);
    if (job->user)
        job->user = string_copy(job->user, strcspn(job->user, "("));
    if (job->start_time && strcmp(job->start_time, "Unknown") == 0)
        job->start_time = NULL;
    /* Before 23.02 there is one list: what is asked until the job starts, then what it holds. */
    const char *tres = field_text(record, "TRES");
    if (tres)
        *(job->node_list ? &job->held_tres : &job->requested_tres) = tres;
}

bool jobs_show(struct shown_jobs *jobs, const struct slurm_source *source, const char *id,
               struct failure *failure)
{
    *jobs = (struct shown_jobs){0};
    const char *const argv[] = {"scontrol", "show", "job", id, NULL};
    struct string_list lines = {0};
    if (!slurm_read_lines(slurm_open(source, argv, failure), &lines, failure))
        return strcmp(failure->remark.code, "slurm_failed") == 0;
    for (size_t next = 0; next < lines.count; next++) {
        struct shown_job job = {0};
        const char *record = join_record(&lines, &next, &job.admin_comment);
        if (!field_text(record, "JobId") || !field_text(record, "JobState"))
            continue;
        read_job(&job, record);
        jobs->items = array_grow(jobs->items, jobs->count, sizeof(job));
        jobs->items[jobs->count++] = job;
    }
    return true;
}

bool jobs_list_pending(struct pending_jobs *jobs, const struct slurm_source *source,
                       const char *user, struct failure *failure)
{
    static const char format[] =
        "--Format=JobArrayID:|,Dependency:|,Reason:|,RestartCnt:|,Partition:|,Account:|,QOS:|,"
        "Reservation:|,TimeLimit:|,tres-alloc:|,tres-per-node:|,OverSubscribe:|,ReqNodes:|,"
        "Feature:|";
    *jobs = (struct pending_jobs){0};
    const char *const argv[] = {"squeue",
                                "--all",
                                "--noheader",
                                "--states=PENDING",
                                "--sort=i",
                                format,
                                string_printf("--user=%s", user),
                                NULL};
    struct string_list lines = {0};
    if (!slurm_read_lines(slurm_open(source, argv, failure), &lines, failure))
        return false;
    for (size_t i = 0; i < lines.count; i++) {
        char *id = lines.items[i];
        char *dependency = text_cut_at(id, "|");
        const char *likeness = text_cut_at(dependency, "|");
        if (!*likeness)
            continue;
        bool cut_short = strchr(id, '[') && !strchr(id, ']');
        jobs->items = array_grow(jobs->items, jobs->count, sizeof(*jobs->items));
        jobs->items[jobs->count++] =
            (struct pending_job){cut_short ? string_printf("%s...]", id) : id,
                                 strchr(dependency, ':') ? dependency : NULL, likeness};
    }
    return true;
}
