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
    if (is_set(layout->units.per_node) || shape->request->cpus_per_gpu > 0)
        return false;
    /* Each node rounds up to whole cores, so the spread can matter. */
    return layout->unit_cpus % layout->core_cpus == 0;
}

static bool memory_is_exact(const struct plan *plan, const struct layout *layout)
{
    const struct shape *shape = layout->shape;
    if (!is_set(plan->job.mem_per_gpu_mib) || layout->exclusive)
        return is_set(plan->job.mem_per_cpu_mib) || plan->nodes_fixed;
    return !shape->gpus_by_socket && (is_set(shape->gpus.total) || plan->nodes_fixed);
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

    const struct request *job = &plan->job;
    bool by_task = !layout->unit_is_gpu;
    bool by_gpu_too = by_task && job->cpus_per_gpu > 0;
    plan->cpus_per_task = by_gpu_too ? layout->unit_cpus : count_max(job->cpus_per_task, 1);
    plan->least_cpus =
        by_task ? count_times(spread_total(layout->units, nodes), plan->cpus_per_task) : 1;
    plan->least_cpus_per_node = count_max(job->min_cpus_per_node, plan->cpus_per_task);
    plan->depends_on_release = layout->spare_places && !layout->exclusive;
}
