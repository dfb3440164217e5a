/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/why/grant.h"

#include "cli/limits/job.h"
#include "cli/slurm/release.h"
#include "cli/util/list.h"
#include "cli/util/memory.h"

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
