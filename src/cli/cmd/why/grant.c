/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A rule is named only where three things agree: the plugin's record, what today's policy makes of
 * the options in it, and what Slurm has for the job. */
#include "cli/cmd/why/job.h"
#include "cli/site/membership.h"
#include "cli/slurm/release.h"
#include "cli/util/memory.h"
#include "cli/util/phrase.h"

#include <string.h>

static bool policy_agrees(const struct plan *plan, const struct recorded_totals *granted)
{
    return plan->status == PLAN_PLANNED && plan->total.cpus == granted->cpus &&
           plan->total.memory_mib == granted->memory_mib &&
           list_within(granted->partition, plan->partitions);
}

static bool slurm_agrees(const struct plan *plan, const struct totals *shown, bool started,
                         const char *partition)
{
    if (!list_within(partition, plan->partitions))
        return false;
    /* Until a job starts, Slurm counts neither whole cores nor whole nodes. */
    if (!started)
        return shown->cpus >= plan->least_cpus && shown->cpus <= plan->total.cpus;
    return plan->exact
               ? shown->cpus == plan->total.cpus && shown->memory_mib == plan->total.memory_mib
               : shown->cpus >= plan->total.cpus;
}

/* The plugin leaves no record where it only bills. */
static void explain_bill(struct grant *grant, const struct partition *partition, const char *id)
{
    int64_t memory_mib = grant->granted.memory_mib;
    int64_t units = divide_down(count_max(memory_mib, 0), partition->mem_per_cpu_mib);
    const char *charge =
        partition->free || units <= grant->granted.cpus
            ? ""
            : string_printf(" At %s a CPU, its %s cost as much as %s. `sacct -j %s -o "
                            "AllocTRES%%60` shows Slurm's own count.",
                            size_phrase(partition->mem_per_cpu_mib), size_phrase(memory_mib),
                            count_phrase(units, "CPU"),
                            string_copy(id, strcspn(id, strchr(id, '[') ? "_" : "")));
    remarks_add(&grant->remarks, LEVEL_CHANGE, "bill_mode",
                "The policy only bills in %s, and changes no job there.%s", partition->name,
                charge);
}

static void give_reasons(struct grant *grant, bool policy_same)
{
    const struct original *original = &grant->original;
    const struct notes *notes = &grant->plan.notes;
    struct remarks *remarks = &grant->remarks;
    for (size_t i = 0; grant->explained && i < notes->count; i++)
        remarks_add_note(remarks, &notes->items[i])->level =
            note_level(&notes->items[i]) == LEVEL_WARNING ? LEVEL_WARNING : LEVEL_CHANGE;
    if (remarks->count > 0)
        return;
    if (!original->record.found)
        remarks_add(remarks, LEVEL_CHANGE, "not_recorded",
                    "The job has no record from the plugin, so what it asked for is unknown. "
                    "These are Slurm's figures.");
    else if (original->outdated || (policy_same && !grant->explained))
        remarks_add(remarks, LEVEL_CHANGE, "job_differs",
                    "Slurm does not have the job as the plugin left it at submission. An update, "
                    "or another plugin, may have changed it.");
    else if (grant->explained || !original->rewritten)
        remarks_add(remarks, LEVEL_CHANGE, "as_asked", "The policy had nothing to change.");
    else if (!grant->typed_known)
        remarks_add(remarks, LEVEL_CHANGE, "options_unknown",
                    "The plugin changed this job. Its record has totals but no options, so the "
                    "rule is unknown.");
    else
        remarks_add(remarks, LEVEL_CHANGE, "plan_differs",
                    "The plugin changed this job, but today's policy makes something else of the "
                    "same options, so the rule is unknown.");
}

static void take_asked(struct grant *grant, const struct sacct_record *record)
{
    const struct plugin_record *recorded = &grant->original.record;
    const struct request *request = &grant->original.request;
    grant->asked = (struct totals){UNSET, UNSET, UNSET, .gpus = UNSET};
    if (!recorded->found)
        return;
    grant->asked.cpus = recorded->asked.cpus;
    if (recorded->asked.memory_mib > 0)
        grant->asked.memory_mib = recorded->asked.memory_mib;
    if (grant->typed_known)
        grant->asked.nodes = request->min_nodes;
    grant->asked.gpus =
        grant->typed_known ? live_job_as_typed(request).submitted.gpus : record->requested.gpus;
}

struct grant *grant_explain(const struct found_job *job, const struct cluster *cluster)
{
    const struct sacct_record *record = &job->record;
    struct grant *grant = allocate(1, sizeof(*grant));
    struct original *original = &grant->original;
    const struct recorded_totals *recorded = &original->record.granted;
    bool started = record->held.cpus > 0 && !job->pending;
    grant->granted = started || record->requested.cpus <= 0 ? record->held : record->requested;
    grant->cluster = cluster;
    original_rebuild(original, cluster, record);
    grant->typed_known =
        original->exact || (original->record.found && original->evidence == EVIDENCE_COMMAND_LINE);
    if (grant->typed_known)
        plan_for_installed_release(cluster, &original->request, &grant->plan);
    bool policy_same = grant->typed_known && policy_agrees(&grant->plan, recorded);
    grant->explained = policy_same && !original->outdated &&
                       slurm_agrees(&grant->plan, &grant->granted, started, record->partition);
    if (!started &&
        (grant->explained || (original->exact && !original->outdated && !policy_same))) {
        grant->granted.cpus = recorded->cpus;
        grant->granted.memory_mib = recorded->memory_mib;
        grant->granted.nodes = recorded->nodes;
    }
    /* Slurm counts GPUs only where AccountingStorageTRES has them. */
    if (grant->explained && grant->granted.gpus <= 0)
        grant->granted.gpus = grant->plan.total.gpus;
    take_asked(grant, record);
    const struct partition *partition = partition_named(cluster, record->partition);
    if (partition && partition->mode == MODE_BILL && !original->record.found)
        explain_bill(grant, partition, record->id);
    else
        give_reasons(grant, policy_same);
    return grant;
}
