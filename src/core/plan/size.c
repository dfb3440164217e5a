/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/plan/size.h"

#include "core/plan/cpus.h"
#include "core/plan/memory.h"
#include "core/plan/notes.h"
#include "core/plan/quirks.h"
#include "core/plan/totals.h"
#include "core/syntax/constraint.h"

/* srun works out a missing task count from the job's CPUs and its own -c, and so runs copies. A
 * batch job is told the count; srun, salloc and the later components of a heterogeneous job have
 * settled theirs before the plugin is asked. */
static struct sizing state_tasks(struct sizing sizing)
{
    const struct layout *layout = &sizing.layout;
    const struct request *request = sizing_request(&sizing);
    struct request *job = &sizing.job;
    if (!request_reaches_steps(request)) {
        if (request->cpus_per_task > 0 && layout->shape->tasks_implied) {
            return sizing_refusal(NOTE(NOTE_NEEDS_TASK_COUNT, layout->type, NULL, layout->unit_cpus,
                                       request->cpus_per_task, layout->nodes));
        }
        if (request->mem_per_cpu_mib > job->mem_per_cpu_mib) {
            int64_t cpus = count_max(request->cpus_per_task, 1);
            sizing_note(&sizing,
                        NOTE(NOTE_STEP_KEEPS_CPUS, layout->type, NULL, cpus,
                             cpus * job->mem_per_cpu_mib, layout->unit_cpus, job->mem_per_cpu_mib));
        }
    }
    /* Beside --ntasks-per-gpu, a task count would ask for GPUs. */
    if (!layout->shape->tasks_implied || request->ntasks_per_gpu > 0)
        return sizing;
    sizing = stop_spreading(sizing, "a task's memory");
    /* From 24.11, a job with a task count and a * in its constraint may never start. */
    if (layout_nodes_fixed(layout) && constraint_counted_nodes(request->constraint) == 0) {
        job->ntasks = layout->nodes;
    } else {
        job->ntasks_per_node = 1;
        job->min_nodes = layout->nodes;
    }
    return sizing;
}

static struct sizing rewrite_job(struct sizing sizing, int64_t asked_unit_cpus)
{
    const struct layout *layout = &sizing.layout;
    const struct request *request = sizing_request(&sizing);
    struct request *job = &sizing.job;
    job->exclusive = layout->exclusive;
    if (layout->unit_is_gpu) {
        job->cpus_per_gpu = layout->unit_cpus;
        if (layout->exclusive)
            job->cpus_per_gpu = count_min(layout->unit_cpus, layout_most_unit_cpus(layout));
        return sizing;
    }
    if (is_set(layout->units.total) &&
        (layout->units.per_node != layout->shape->tasks.per_node || layout->units.total == 1))
        job->ntasks_per_node = layout->units.per_node;
    if (layout->least_units > 1 && layout->nodes > 1 && !is_set(layout->units.per_node) &&
        !layout->exclusive) {
        job->min_cpus_per_node = layout->least_units * layout->unit_cpus;
        /* Slurm counts that in tasks' CPUs, without the threads that --ntasks-per-core idles. */
        if (layout->unit_cpus > count_max(request->cpus_per_task, 1))
            job->cpus_per_task = layout->unit_cpus;
    }
    if (layout->unit_cpus == asked_unit_cpus)
        return sizing;
    job->cpus_per_task = layout->unit_cpus;
    return state_tasks(sizing);
}

struct sizing size_job(const struct shape *shape, const struct node_type *type,
                       struct choices choices)
{
    struct sizing sizing = {.job = *shape->request};
    struct note refusal;
    if (!layout_start(&sizing.layout, shape, type, &refusal))
        return sizing_refusal(refusal);
    int64_t asked_unit_cpus = sizing.layout.unit_cpus;
    sizing.asked = sizing_total(&sizing);

    sizing = quirk_tie_tasks_to_gpus(sizing);
    sizing = quirk_give_tasks_a_cpu(sizing);
    sizing = quirk_cover_mincpus(sizing);
    sizing = settle_memory(sizing, choices);
    if (sizing.fit != FIT_NONE)
        sizing = rewrite_job(sizing, asked_unit_cpus);
    if (sizing.fit == FIT_NONE)
        return sizing;
    if (sizing.pinned)
        sizing.job.min_nodes = sizing.job.max_nodes = sizing.layout.nodes;
    return quirk_hold_nodes_to_tasks(sizing);
}
