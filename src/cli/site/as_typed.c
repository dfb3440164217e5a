/* SPDX-License-Identifier: GPL-2.0-or-later */
/* These are the planner's steps that count, without those that decide: no overflow, raise, filling
 * or steering, and no workaround for a release. slurmctld has no use for them, so they are here. */
#include "cli/site/as_typed.h"

#include "core/plan/steps.h"

/* Nothing keeps the job to the usual type of a partition that holds others. */
static const struct overflow any_type;

/* Where no node has the features that a job names, the planner falls back on all of them. */
static bool gather(struct candidates *candidates, const char *partitions)
{
    return candidates_gather(candidates, (struct destination){partitions, &any_type, true}) &&
           candidates->fit == FIT_ALL && (!candidates->keep_all || candidates->filter.uncertain);
}

/* Whether Slurm chooses something that the planner would have settled. */
static bool is_left_open(const struct plan *plan, const struct request *typed)
{
    bool may_be_short =
        is_set(plan->job.mem_mib) && plan->nodes > 1 && plan->cpus_per_task > 1 &&
        plan->tasks > plan->nodes && typed->ntasks_per_node <= 0 && !typed->exclusive &&
        (!is_set(typed->release) || release_has(typed->release, QUIRK_SHORT_OF_CPUS));
    return may_be_short || request_follows_reservation(typed) ||
           (strchr(plan->partitions, ',') && !request_names_memory(typed));
}

void plan_as_typed(const struct cluster *cluster, const struct request *request, struct plan *plan)
{
    const char *partitions = plan_partitions_asked(cluster, request);
    *plan = (struct plan){.status = PLAN_UNMANAGED,
                          .mode = cluster_mode_in(cluster, partitions),
                          .partitions = partitions,
                          .asked_partitions = partitions,
                          .job = *request,
                          .step_tasks = UNSET};
    struct shape shape = shape_of(request);
    if (!plan_check_options(&shape, &plan->notes))
        return;
    struct candidate items[candidates_most(cluster, partitions)];
    struct candidates candidates = candidates_in(items, ARRAY_LENGTH(items), cluster, &shape);
    bool fits = gather(&candidates, partitions);
    struct request full = fits ? with_defaults(&candidates) : *request;
    note_defaults(request, &full, &plan->notes);
    /* Without a default, Slurm gives all of each node's memory. */
    if (!request_names_memory(&full))
        full.mem_mib = 0;
    shape = shape_of(&full);
    if (!fits || !gather(&candidates, partitions)) {
        plan->notes.count = 0;
        if (candidates.misfit.code != NOTE_NO_FIT && candidates.misfit.code != NOTE_NO_GPUS)
            notes_add(&plan->notes, candidates.misfit);
        return;
    }

    struct basis basis = basis_of(&candidates);
    basis.default_memory = !request_names_memory(request);
    struct sizing sizing = size_as_typed(&basis, &(struct notes){.count = 0});
    plan_totals(plan, &basis, &sizing);
    plan_types(plan, &candidates, items, &sizing);
    plan->status = PLAN_PLANNED;
    plan->ratio_mib = plan->partition->mem_per_cpu_mib;
    plan->exact &= !is_left_open(plan, request);
}

bool request_is_billed(const struct cluster *cluster, const struct request *request)
{
    const char *partitions = plan_partitions_asked(cluster, request);
    return cluster_mode_in(cluster, partitions) == MODE_BILL &&
           cluster_governs(cluster, partitions);
}

void plan_unless_billed(const struct cluster *cluster, const struct request *request,
                        struct plan *plan)
{
    if (!request_is_billed(cluster, request)) {
        plan_request(cluster, request, plan);
        return;
    }
    plan_as_typed(cluster, request, plan);
    if (plan->status == PLAN_PLANNED)
        return;
    plan->status = PLAN_REFUSED;
    if (plan->notes.count == 0)
        notes_add(&plan->notes, NOTE(NOTE_NO_FIT));
}
