/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/why/job.h"

#include "cli/slurm/release.h"
#include "cli/slurm/sacct/reader.h"
#include "cli/util/memory.h"

#include <string.h>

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

/* The controller is ahead of sacct, so what it shows wins. */
static void take_shown(struct sacct_record *record, const struct shown_job *shown, const char *id)
{
    const struct {
        enum column column;
        const char *value;
    } values[] = {
        {COLUMN_STATE, shown->state},
        {COLUMN_PARTITION, shown->partition},
        {COLUMN_ACCOUNT, shown->account},
        {COLUMN_QOS, shown->qos},
        {COLUMN_RESERVATION, shown->reservation},
        {COLUMN_CONSTRAINTS, shown->constraint},
        {COLUMN_REQ_TRES, shown->requested_tres},
        {COLUMN_ALLOC_TRES, shown->held_tres},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(values); i++) {
        if (values[i].value)
            sacct_record_set(record, values[i].column, values[i].value);
    }
    if (shown->user)
        record->user = shown->user;
    record->admin_comment = shown->admin_comment;
    if (!record->id)
        record->id = id;
}

bool job_find(struct found_job *job, const struct slurm_source *source, const char *id,
              struct failure *failure)
{
    *job = (struct found_job){0};
    sacct_record_clear(&job->record);
    job->record.id = NULL;
    if (!facts_show_job(&job->shown, source, id, failure))
        return false;
    const char *task = job->shown.array_tasks;
    bool one_task = task && job->shown.array_id && !strchr(id, '_') &&
                    strspn(task, "0123456789") == strlen(task);
    const char *exact = one_task ? string_printf("%s_%s", job->shown.array_id, task) : id;
    bool recorded = ask_sacct(job, source, exact, failure);
    if (job->shown.state)
        take_shown(&job->record, &job->shown, exact);
    else if (!recorded && strcmp(failure->remark.code, "accounting_off") != 0)
        return false;
    if (!job->record.id)
        return fail(failure, OUTCOME_ERROR, "job_not_found",
                    "Slurm shows no job %s%s. Check the id, and the cluster (-M).", id,
                    recorded ? "" : ", and without accounting it forgets those that have ended");
    job->pending = job->record.state && strcmp(job->record.state, "PENDING") == 0;
    return true;
}

static bool plan_matches(struct grant *grant, const struct found_job *job,
                         const struct cluster *cluster)
{
    struct request *request = &grant->original.request;
    const struct plan *plan = &grant->plan;
    plan_for_installed_release(cluster, request, &grant->plan);
    if (plan->status != PLAN_PLANNED || !list_within(job->record.partition, plan->partitions))
        return false;
    /* Until a job starts, Slurm counts neither whole cores nor whole nodes. */
    if (job->pending || job->record.held.cpus <= 0)
        return grant->granted.cpus == plan->total.cpus || grant->granted.cpus == plan->least_cpus;
    return plan->exact ? grant->granted.cpus == plan->total.cpus &&
                             grant->granted.memory_mib == plan->total.memory_mib
                       : grant->granted.cpus >= plan->total.cpus;
}

/* Until a job starts, Slurm shows the memory that its options add up to. */
static bool memory_matches(const struct grant *grant)
{
    int64_t shown_mib = grant->granted.memory_mib;
    return shown_mib == grant->plan.total.memory_mib ||
           shown_mib == live_job_as_typed(&grant->plan.job).submitted.memory_mib;
}

/* The record may not tell --mem from --mem-per-cpu. Where both lead to the job's CPUs, its memory
 * decides. */
static bool find_plan(struct grant *grant, const struct found_job *job,
                      const struct cluster *cluster)
{
    struct original *original = &grant->original;
    bool matches = plan_matches(grant, job, cluster);
    if (!is_set(original->or_mem_per_cpu_mib) || (matches && memory_matches(grant)))
        return matches;
    struct request first = original->request;
    original->request.mem_mib = UNSET;
    original->request.mem_per_cpu_mib = original->or_mem_per_cpu_mib;
    if (plan_matches(grant, job, cluster) && (!matches || memory_matches(grant)))
        return true;
    original->request = first;
    return plan_matches(grant, job, cluster);
}

static void give_reasons(struct grant *grant)
{
    const struct plan *plan = &grant->plan;
    bool rewritten = grant->original.rewritten;
    for (size_t i = 0; i < plan->notes.count; i++) {
        if (grant->explained || (plan->status == PLAN_UNMANAGED && !rewritten))
            remarks_add_note(&grant->remarks, &plan->notes.items[i])->level =
                note_level(&plan->notes.items[i]) == LEVEL_WARNING ? LEVEL_WARNING : LEVEL_CHANGE;
    }
    if (grant->remarks.count > 0)
        return;
    if (grant->explained)
        remarks_add(&grant->remarks, LEVEL_CHANGE, "as_asked",
                    "Slurm's record shows nothing that the policy had to change.");
    else if (rewritten)
        remarks_add(&grant->remarks, LEVEL_CHANGE, "plan_differs",
                    "The plugin changed this job, but today's policy does not lead to the same "
                    "result. The policy or the job has changed since, or the record lacks an "
                    "option that mattered.");
    else
        remarks_add(&grant->remarks, LEVEL_CHANGE, "not_recorded",
                    "The job has no record of a change by the plugin, so this is Slurm's own "
                    "grant, or the site keeps no such record.");
}

struct grant *grant_explain(const struct found_job *job, const struct cluster *cluster)
{
    const struct sacct_record *record = &job->record;
    struct grant *grant = allocate(1, sizeof(*grant));
    grant->granted = record->held.cpus > 0 && !job->pending ? record->held : record->requested;
    grant->cluster = cluster;
    original_rebuild(&grant->original, cluster, record);
    grant->explained = find_plan(grant, job, cluster) &&
                       (grant->original.rewritten || grant->plan.mode == MODE_ENFORCE);
    const struct request *request = &grant->original.request;
    grant->asked = (struct totals){grant->original.cpus, UNSET, request->min_nodes,
                                   .gpus = value_or(record->requested.gpus, grant->granted.gpus)};
    if (request->mem_mib > 0)
        grant->asked.memory_mib = count_times(request->mem_mib, count_max(request->min_nodes, 1));
    else if (request->mem_per_cpu_mib > 0)
        grant->asked.memory_mib = count_times(request->mem_per_cpu_mib, grant->asked.cpus);
    if (grant->plan.status == PLAN_PLANNED)
        grant->asked.memory_mib = grant->plan.asked.memory_mib;
    give_reasons(grant);
    return grant;
}
