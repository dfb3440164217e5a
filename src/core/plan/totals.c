/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/plan/totals.h"

#include "core/plan/notes.h"
#include "core/plan/quirks.h"

/* UNSET where the job names no amount. */
static int64_t memory_of(const struct request *job, int64_t cpus, int64_t gpus, int64_t nodes)
{
    if (job->mem_per_gpu_mib > 0)
        return count_times(job->mem_per_gpu_mib, gpus);
    if (job->mem_per_cpu_mib > 0)
        return count_times(job->mem_per_cpu_mib, cpus);
    return job->mem_mib > 0 ? count_times(job->mem_mib, nodes) : UNSET;
}

static struct share share_of(const struct sizing *sizing, int64_t cpus, int64_t gpus, int64_t nodes)
{
    const struct layout *layout = &sizing->layout;
    if (layout->exclusive)
        gpus = count_times(layout->type->gpus, nodes);
    return (struct share){
        .cpus = layout_threads(layout, cpus),
        .memory_mib = request_wants_all_memory(&sizing->job)
                          ? count_times(layout->offer.memory_mib, nodes)
                          : memory_of(&sizing->job, cpus, gpus, nodes),
        .gpus = gpus,
    };
}

struct share sizing_total(const struct sizing *sizing)
{
    const struct layout *layout = &sizing->layout;
    return share_of(sizing, layout_total_cpus(layout),
                    spread_total(layout->shape->gpus, layout->nodes), layout->nodes);
}

static bool cpus_are_exact(const struct plan *plan, const struct layout *layout)
{
    const struct shape *shape = layout->shape;
    if (layout->exclusive)
        return plan->nodes_fixed && layout->offer.cpus == layout->type->cpus;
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
    /* Releases differ on whether MaxMemPerNode holds for it. */
    if (request_wants_all_memory(&plan->job) && layout->offer.memory_mib < layout->type->memory_mib)
        return false;
    if (!is_set(plan->job.mem_per_gpu_mib) || layout->exclusive)
        return plan->job.mem_per_cpu_mib > 0 || plan->nodes_fixed;
    return is_set(shape->gpus.total) || plan->nodes_fixed;
}

static void bound_cpus(struct plan *plan, const struct layout *layout)
{
    const struct request *job = &plan->job;
    /* On nodes with more GPUs, a job with tasks by the node has fewer. */
    int64_t nodes = layout->offer.nodes_vary ? layout->min_nodes : layout->nodes;
    int64_t tasks =
        layout->unit_is_gpu ? 1 : count_min(spread_total(layout->units, nodes), plan->tasks);
    plan->least_cpus = count_times(tasks, plan->cpus_per_task);
    plan->least_cpus_per_node = count_max(job->min_cpus_per_node, plan->cpus_per_task);
    plan->most_cpus = plan->least_nodes = UNSET;
    quirk_ask_for_spare_cpus(plan, layout);
}

static void note_idle_places(struct plan *plan, const struct layout *layout)
{
    int64_t places = count_times(value_or(layout->units.per_node, 0), layout->nodes);
    if (layout->spare_places && !layout->exclusive && !layout->trims_places &&
        places > plan->tasks) {
        enum note_code code =
            is_set(layout->shape->tasks.per_node) ? NOTE_IDLE_PLACES : NOTE_EVEN_PLACES;
        plan_note(plan, NOTE(code, plan->type, NULL, layout->units.per_node, places, plan->tasks));
    }
}

void plan_from_sizing(struct plan *plan, const struct sizing *sizing)
{
    const struct layout *layout = &sizing->layout;
    const struct shape *shape = layout->shape;
    plan->status = PLAN_PLANNED;
    plan->type = plan->types[0] = layout->type;
    plan->type_count = 1;
    plan->node_name = layout->type->name;
    plan->ratio_mib = layout->offer.mem_per_cpu_mib;
    plan->job = sizing->job;
    for (size_t i = 0; i < sizing->note_count; i++)
        plan_note(plan, sizing->notes[i]);

    plan->nodes = layout->nodes;
    /* Whole nodes are as few as can be, unless the job's shape is in doubt. */
    plan->nodes_fixed =
        layout_nodes_fixed(layout) || (layout->exclusive && !shape->node_range && !sizing->inexact);
    plan->tasks = spread_total(shape->tasks, layout->nodes);
    plan->cpus_per_task = count_max(plan->job.cpus_per_task, 1);
    plan->total = sizing_total(sizing);
    plan->busiest_node = share_of(sizing, layout_cpus_for(layout, layout_most_units(layout)),
                                  layout_most_gpus(layout), 1);
    plan->asked = sizing->asked;
    if (request_wants_all_memory(shape->request))
        plan->asked.memory_mib = UNSET;
    /* An even spread can lose less to whole cores than the first count did. */
    plan->asked.cpus = count_min(plan->asked.cpus, plan->total.cpus);
    plan->cpus_typed = count_min(sizing->cpus_typed, plan->asked.cpus);
    if (plan->cpus_typed < plan->asked.cpus && plan->type->threads_per_core > 1)
        plan_note(plan, NOTE(NOTE_WHOLE_CORES, NULL, NULL, plan->type->threads_per_core,
                             plan->cpus_typed, plan->asked.cpus));
    else
        plan->cpus_typed = plan->asked.cpus;
    plan->whole_node = layout_is_whole(layout) && layout->offer.cpus == layout->type->cpus;
    plan->uses_fewest_nodes = sizing->uses_fewest_nodes;
    plan->exact = !sizing->inexact &&
                  (plan->nodes_fixed || !shape_has_fewer_gpus(shape, layout->max_nodes)) &&
                  cpus_are_exact(plan, layout) && memory_is_exact(plan, layout);
    bound_cpus(plan, layout);
    note_idle_places(plan, layout);
}
