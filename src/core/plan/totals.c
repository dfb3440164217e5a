/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a laid-out job holds, and whether Slurm can still change that. */
#include "core/plan/sizing.h"

/* UNSET where the job names no amount. */
static int64_t memory_of(const struct request *job, int64_t cpus, int64_t gpus, int64_t nodes)
{
    if (job->mem_per_gpu_mib > 0)
        return count_times(job->mem_per_gpu_mib, gpus);
    if (job->mem_per_cpu_mib > 0)
        return count_times(job->mem_per_cpu_mib, cpus);
    return job->mem_mib > 0 ? count_times(job->mem_mib, nodes) : UNSET;
}

static struct share share_of(const struct plan *plan, const struct layout *layout, int64_t cpus,
                             int64_t gpus, int64_t nodes)
{
    if (layout->exclusive)
        gpus = count_times(layout->type->gpus, nodes);
    return (struct share){
        .cpus = layout_threads(layout, cpus),
        .memory_mib = memory_of(&plan->job, cpus, gpus, nodes),
        .gpus = gpus,
    };
}

static bool cpus_are_exact(const struct plan *plan, const struct layout *layout)
{
    const struct shape *shape = layout->shape;
    if (layout->exclusive)
        return plan->nodes_fixed;
    if (layout->unit_is_gpu && shape->gpus_by_socket)
        return false;
    if (layout->spare_places && !is_set(shape->request->release))
        return false;
    if (layout->trims_places)
        return plan->nodes_fixed &&
               (layout->nodes == 1 || layout->unit_cpus % layout->core_cpus == 0);
    bool alike =
        is_set(layout->units.per_node) || layout_fewest_units(layout) == layout_most_units(layout);
    if (alike && plan->nodes_fixed)
        return true;
    /* From 24.11, --cpus-per-gpu also counts GPUs that a node could have given and did not. */
    if (is_set(layout->units.per_node) || layout->unit_is_gpu)
        return false;
    /* Each node rounds up to whole cores, so the spread can matter. */
    return layout->unit_cpus % layout->core_cpus == 0;
}

static bool memory_is_exact(const struct plan *plan, const struct layout *layout)
{
    const struct shape *shape = layout->shape;
    if (!is_set(plan->job.mem_per_gpu_mib) || layout->exclusive)
        return is_set(plan->job.mem_per_cpu_mib) || plan->nodes_fixed;
    return is_set(shape->gpus.total) || plan->nodes_fixed;
}

static void bound_cpus(struct plan *plan, const struct layout *layout)
{
    const struct request *job = &plan->job;
    int64_t tasks = layout->unit_is_gpu ? 1 : spread_total(layout->units, layout->nodes);
    plan->least_cpus = count_times(tasks, plan->cpus_per_task);
    plan->least_cpus_per_node = count_max(job->min_cpus_per_node, plan->cpus_per_task);
    plan->most_cpus = UNSET;

    /* With --mem, 22.05 counts free CPUs that are too few for a task as if they held one, and the
     * job comes up short. It is made to look at all that is free, and for nearly a task more. */
    bool may_come_short = is_set(job->mem_mib) && job->release < slurm_release(23, 2, 0) &&
                          plan->nodes_fixed && plan->cpus_per_task > 1 && !layout->exclusive &&
                          !layout->unit_is_gpu && !is_set(layout->units.per_node) &&
                          !layout->most_listed &&
                          layout_fewest_units(layout) < layout_most_units(layout);
    if (may_come_short) {
        plan->most_cpus = layout->nodes * layout->node_cpus;
        plan->least_cpus = count_min(plan->least_cpus + plan->cpus_per_task - 1, plan->most_cpus);
    }
}

void plan_count(struct plan *plan, const struct layout *layout)
{
    const struct shape *shape = layout->shape;
    int64_t nodes = layout->nodes;
    int64_t most_gpus = layout_most_gpus(layout);
    plan->nodes = nodes;
    plan->nodes_fixed = layout_nodes_fixed(layout) || (layout->exclusive && !shape->node_range);
    plan->tasks = spread_total(shape->tasks, nodes);
    plan->total =
        share_of(plan, layout, layout_total_cpus(layout), spread_total(shape->gpus, nodes), nodes);
    plan->busiest_node =
        share_of(plan, layout, layout_cpus_for(layout, layout_most_units(layout)), most_gpus, 1);
    plan->whole_node = layout_is_whole(layout);
    plan->exact = cpus_are_exact(plan, layout) && memory_is_exact(plan, layout);

    plan->depends_on_release = layout->spare_places && !layout->exclusive;
    plan->cpus_per_task = count_max(plan->job.cpus_per_task, 1);
    bound_cpus(plan, layout);
}
