/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/plan/size.h"

#include "core/plan/cpus.h"
#include "core/plan/doubt.h"
#include "core/plan/memory.h"
#include "core/plan/notes.h"
#include "core/plan/quirks.h"
#include "core/plan/totals.h"

/* srun works out a missing task count from the job's CPUs and its own -c. A batch job can be told
 * the count; srun, salloc and the later components of a heterogeneous job cannot. */
static bool would_run_copies(const struct layout *layout, int64_t asked_unit_cpus)
{
    const struct request *request = layout->shape->request;
    int64_t units = value_or(layout->units.per_node, 1);
    return !request_reaches_steps(request) && request->cpus_per_task > 0 &&
           layout->shape->tasks_implied &&
           layout_cpus_for(layout, units) / request->cpus_per_task >
               round_up(units * asked_unit_cpus, layout->core_cpus) / request->cpus_per_task;
}

static void rewrite_job(struct sizing *sizing, int64_t asked_unit_cpus)
{
    const struct layout *layout = &sizing->layout;
    const struct request *request = sizing_request(sizing);
    struct request *job = &sizing->job;
    job->exclusive |= layout->exclusive && !layout->offer.partition->whole_nodes;
    if (layout->unit_is_gpu) {
        job->cpus_per_gpu = layout->unit_cpus;
        if (layout->exclusive)
            job->cpus_per_gpu = count_min(layout->unit_cpus, layout_most_unit_cpus(layout));
        return;
    }
    /* From 25.05 it must stay what sbatch worked out from the GPUs. */
    bool follows_gpus = layout->shape->gpus_per_task && request->gres_per_node;
    /* Slurm finds room for --mincpus in the spare places. */
    bool needs_places =
        request_has_mincpus_above_task(request) && layout->unit_cpus == asked_unit_cpus;
    bool capped =
        is_set(layout->units.total) && layout->units.per_node != layout->shape->tasks.per_node;
    if (capped || (layout->units.total == 1 && !follows_gpus && !needs_places))
        job->ntasks_per_node = layout->units.per_node;
    /* From 24.11, a --mincpus that those tasks cannot fill is refused. */
    if (capped && layout->least_cpus <= 0)
        job->min_cpus_per_node = count_min(job->min_cpus_per_node,
                                           count_times(layout->units.per_node, layout->unit_cpus));
    if (layout->least_units > 1 && layout->max_nodes > 1 && !is_set(layout->units.per_node) &&
        !layout->exclusive) {
        job->min_cpus_per_node =
            count_max(layout->least_units * layout->unit_cpus, request->min_cpus_per_node);
        /* Slurm counts that in tasks' CPUs, without the threads that --ntasks-per-core idles. */
        if (layout->unit_cpus > count_max(request->cpus_per_task, 1))
            job->cpus_per_task = layout->unit_cpus;
    }
    if (layout->unit_cpus == asked_unit_cpus)
        return;
    job->cpus_per_task = layout->unit_cpus;
    /* Slurm rounds --mincpus down to whole tasks, and with no task count it decides their number.
     */
    if (layout->shape->tasks_implied && layout->units.per_node > 1)
        job->min_cpus_per_node =
            count_min(layout->units.per_node, layout_room(layout)) * layout->unit_cpus;
    job->min_cpus_per_node = count_min(job->min_cpus_per_node, layout_usable_cpus(layout));
    if (!would_run_copies(layout, asked_unit_cpus))
        return;
    if (request->launch == LAUNCH_NOTHING)
        sizing_note(sizing, NOTE(NOTE_SRUN_NEEDS_COUNT, NULL, NULL, layout->nodes));
    else if (request->launch == LAUNCH_COMMAND &&
             release_has(request->release, QUIRK_SRUN_KEEPS_TYPED_CPUS))
        *sizing = sizing_refusal(NOTE(NOTE_NEEDS_TASK_COUNT, layout->type, NULL, layout->unit_cpus,
                                      request->cpus_per_task, layout->nodes));
}

struct sizing size_job(const struct shape *shape, const struct offer *offer, struct choices choices)
{
    struct sizing sizing = {.job = *shape->request};
    struct note refusal;
    if (!layout_start(&sizing.layout, shape, offer, &refusal))
        return sizing_refusal(refusal);
    int64_t asked_unit_cpus = sizing.layout.unit_cpus;
    sizing.asked = sizing_total(&sizing);
    sizing.cpus_typed = layout_typed_cpus(&sizing.layout);

    quirk_tie_tasks_to_gpus(&sizing);
    quirk_give_tasks_a_cpu(&sizing);
    quirk_cover_mincpus(&sizing);
    settle_memory(&sizing, choices);
    if (sizing.fit != FIT_NONE)
        rewrite_job(&sizing, asked_unit_cpus);
    if (sizing.fit == FIT_NONE)
        return sizing;
    quirk_hold_nodes_to_gpus(&sizing);
    if (sizing.pinned)
        sizing.job.min_nodes = sizing.job.max_nodes = sizing.layout.nodes;
    quirk_keep_one_task_a_node(&sizing);
    quirk_ask_gpus_of_the_node(&sizing);
    admit_doubt(&sizing);
    return sizing;
}
