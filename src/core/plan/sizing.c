/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/plan/sizing.h"

#include "core/plan/steps.h"
#include "core/syntax/constraint.h"

/* srun works out a missing task count from the job's CPUs and its own -c, and so runs copies. A
 * batch job is told the count; srun, salloc and the later components of a heterogeneous job have
 * settled theirs before the plugin is asked. */
static bool state_tasks(struct sizing *sizing)
{
    const struct layout *layout = &sizing->layout;
    const struct request *request = sizing->request;
    struct request *job = &sizing->plan->job;
    if (!request_reaches_steps(request)) {
        if (request->cpus_per_task > 0 && layout->shape->tasks_implied) {
            return plan_refuse(sizing->plan,
                               NOTE(NOTE_NEEDS_TASK_COUNT, layout->type, NULL, layout->unit_cpus,
                                    request->cpus_per_task, layout->nodes));
        }
        if (request->mem_per_cpu_mib > job->mem_per_cpu_mib) {
            int64_t cpus = count_max(request->cpus_per_task, 1);
            plan_note(sizing->plan,
                      NOTE(NOTE_STEP_KEEPS_CPUS, layout->type, NULL, cpus,
                           cpus * job->mem_per_cpu_mib, layout->unit_cpus, job->mem_per_cpu_mib));
        }
    }
    /* Beside --ntasks-per-gpu, a task count would ask for GPUs. */
    if (!layout->shape->tasks_implied || request->ntasks_per_gpu > 0)
        return true;
    sizing_stop_spreading(sizing, "a task's memory");
    /* From 24.11, a job with a task count and a * in its constraint may never start. */
    if (layout_nodes_fixed(layout) && constraint_counted_nodes(request->constraint) == 0) {
        job->ntasks = layout->nodes;
    } else {
        job->ntasks_per_node = 1;
        job->min_nodes = layout->nodes;
    }
    return true;
}

static bool rewrite_job(struct sizing *sizing, int64_t asked_unit_cpus)
{
    const struct layout *layout = &sizing->layout;
    const struct request *request = sizing->request;
    struct request *job = &sizing->plan->job;
    job->exclusive = layout->exclusive;
    if (layout->unit_is_gpu) {
        job->cpus_per_gpu = layout->unit_cpus;
        if (layout->exclusive)
            job->cpus_per_gpu = count_min(layout->unit_cpus, layout_most_unit_cpus(layout));
        return true;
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
        return true;
    job->cpus_per_task = layout->unit_cpus;
    return state_tasks(sizing);
}

enum fit plan_size(struct plan *plan, const struct shape *shape, const struct node_type *type,
                   struct choices choices)
{
    const struct request *request = shape->request;
    struct sizing sizing = {.plan = plan, .request = request, .choices = choices};
    struct layout *layout = &sizing.layout;
    plan->status = PLAN_PLANNED;
    plan->type = type;
    plan->job = *request;
    if (!layout_start(layout, shape, type, plan))
        return FIT_NONE;
    int64_t asked_unit_cpus = layout->unit_cpus;
    plan_count(plan, layout);
    plan->asked = plan->total;

    sizing_tie_tasks_to_gpus(&sizing);
    sizing_give_tasks_a_cpu(&sizing);
    sizing_cover_mincpus(&sizing);
    if (!sizing_settle_memory(&sizing) || !rewrite_job(&sizing, asked_unit_cpus))
        return FIT_NONE;
    /* With --gpus and --cpus-per-gpu, 24.11 can otherwise take more nodes than there are tasks. */
    if (sizing.pinned ||
        (layout->unit_is_gpu && is_set(shape->gpus.total) && layout->nodes == shape->tasks.total))
        plan->job.min_nodes = plan->job.max_nodes = layout->nodes;

    plan_count(plan, layout);
    /* An even spread can lose less to whole cores than the first count did. */
    plan->asked.cpus = count_min(plan->asked.cpus, plan->total.cpus);
    int64_t places = count_times(value_or(layout->units.per_node, 0), layout->nodes);
    if (plan->depends_on_release && !layout->trims_places && places > plan->tasks) {
        enum note_code code = is_set(shape->tasks.per_node) ? NOTE_IDLE_PLACES : NOTE_EVEN_PLACES;
        plan_note(plan, NOTE(code, type, NULL, layout->units.per_node, places, plan->tasks));
    }
    return sizing.fit;
}
