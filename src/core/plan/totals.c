/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The figures of a plan, and whether anything that Slurm still chooses can change them. */
#include "core/plan/steps.h"

static struct share share_of(const struct layout *layout, const struct request *job, int64_t cpus,
                             int64_t gpus, int64_t nodes)
{
    struct share share = {layout_threads(layout, cpus), UNSET,
                          layout->exclusive ? count_times(layout->node.type->gpus, nodes) : gpus};
    if (request_wants_all_memory(job))
        share.memory_mib = count_times(layout->node.memory_mib, nodes);
    else if (is_set(job->mem_per_gpu_mib))
        share.memory_mib = count_times(job->mem_per_gpu_mib, share.gpus);
    else if (is_set(job->mem_per_cpu_mib))
        share.memory_mib = count_times(job->mem_per_cpu_mib, cpus);
    else if (is_set(job->mem_mib))
        share.memory_mib = count_times(job->mem_mib, nodes);
    return share;
}

static struct share layout_total(const struct layout *layout, const struct request *job)
{
    return share_of(layout, job, layout_total_cpus(layout),
                    spread_total(layout->shape->gpus, layout->nodes), layout->nodes);
}

static bool cpus_are_exact(const struct plan *plan, const struct layout *layout)
{
    if (layout->exclusive)
        return plan->nodes_fixed && !layout->node.cpus_limited;
    if (layout_has_spare_places(layout) && !is_set(plan->job.release))
        return false;
    bool whole_cores = layout->unit_cpus % layout->node.core_cpus == 0;
    if (layout_trims_places(layout))
        return plan->nodes_fixed && (layout->nodes == 1 || whole_cores);
    /* Releases differ on whether --cpus-per-gpu counts threads or cores. */
    if (layout->unit_is_gpu &&
        ((!whole_cores && layout->nodes > 1) ||
         (layout->node.partition->one_task_per_core && layout->node.core_cpus > 1)))
        return false;
    bool alike =
        is_set(layout->units.per_node) || layout_fewest_units(layout) == layout_most_units(layout);
    if (alike && plan->nodes_fixed)
        return true;
    /* From 24.11, --cpus-per-gpu also counts GPUs that a node could have given and did not. Each
     * node rounds up to whole cores, so the spread of tasks can matter too. */
    return !is_set(layout->units.per_node) && !layout->unit_is_gpu && whole_cores;
}

static bool memory_is_exact(const struct plan *plan, const struct layout *layout)
{
    /* Releases differ on whether MaxMemPerNode holds for it. */
    if (request_wants_all_memory(&plan->job) && layout->node.memory_mib < plan->type->memory_mib)
        return false;
    if (is_set(plan->job.mem_per_gpu_mib) && !layout->exclusive)
        return is_set(layout->shape->gpus.total) || plan->nodes_fixed;
    return plan->job.mem_per_cpu_mib > 0 || plan->nodes_fixed;
}

static void count_asked(struct plan *plan, const struct basis *basis)
{
    const struct layout *typed = &basis->typed;
    const struct request *request = typed->shape->request;
    plan->asked = layout_total(typed, request);
    /* An exclusive job holds all the GPUs of its nodes, whatever it asked for. */
    plan->asked.gpus = spread_total(typed->shape->gpus, typed->nodes);
    if (request_wants_all_memory(request) || basis->default_memory)
        plan->asked.memory_mib = UNSET;
    /* An even spread can lose less to whole cores than the first count did. */
    plan->asked.cpus = plan->cpus_typed = count_min(plan->asked.cpus, plan->total.cpus);
    int64_t cpus = count_times(
        spread_total(typed->units, typed->nodes),
        count_max(typed->unit_is_gpu ? request->cpus_per_gpu : request->cpus_per_task, 1));
    if (cpus >= plan->asked.cpus || typed->exclusive || plan->type->threads_per_core == 1)
        return;
    plan->cpus_typed = cpus;
    notes_add(&plan->notes, NOTE(NOTE_WHOLE_CORES, .each = plan->type->threads_per_core,
                                 .asked = cpus, .given = plan->asked.cpus));
}

static void note_idle_places(struct plan *plan, const struct layout *layout)
{
    int64_t places = count_times(value_or(layout->units.per_node, 0), layout->nodes);
    if (layout_has_spare_places(layout) && !layout_trims_places(layout) && !layout->exclusive &&
        places > plan->tasks)
        notes_add(&plan->notes,
                  NOTE(is_set(layout->shape->tasks.per_node) ? NOTE_IDLE_PLACES : NOTE_EVEN_PLACES,
                       .each = layout->units.per_node, .given = places, .asked = plan->tasks));
}

void plan_totals(struct plan *plan, const struct basis *basis, const struct sizing *sizing)
{
    const struct layout *layout = &sizing->layout;
    const struct shape *shape = layout->shape;
    struct unusual unusual = unusual_of(&basis->typed);
    plan->job = sizing->job;
    plan->type = plan->types[0] = layout->node.type;
    plan->type_count = 1;
    plan->partition = layout->node.partition;
    plan->ratio_mib = basis->thread_mib;
    plan->uses_fewest_nodes = sizing->uses_fewest_nodes;

    plan->nodes = layout->nodes;
    /* Slurm takes as few whole nodes as it can, unless it is told how to spread the job. */
    plan->nodes_fixed =
        layout_nodes_fixed(layout) || (layout->exclusive && !shape->node_range && !unusual.option);
    plan->tasks = spread_total(shape->tasks, layout->nodes);
    plan->cpus_per_task = count_max(plan->job.cpus_per_task, 1);
    plan->total = layout_total(layout, &plan->job);
    plan->busiest_node =
        share_of(layout, &plan->job, layout_cpus_for(layout, layout_most_units(layout)),
                 layout_most_gpus(layout), 1);
    /* An exclusive job that stays as typed may ask for more than its nodes have. */
    plan->total.memory_mib =
        count_min(plan->total.memory_mib, count_times(plan->type->memory_mib, plan->nodes));
    plan->busiest_node.memory_mib =
        count_min(plan->busiest_node.memory_mib, plan->type->memory_mib);
    plan->whole_node =
        layout_is_whole(layout) && layout_threads(layout, layout->node.cpus) == plan->type->cpus;
    count_asked(plan, basis);
    note_idle_places(plan, layout);

    plan->exact = sizing->kind != KIND_UNUSUAL && !unusual.decides_totals &&
                  cpus_are_exact(plan, layout) && memory_is_exact(plan, layout) &&
                  (plan->nodes_fixed || !shape_has_fewer_gpus(shape, layout->max_nodes));
    if (unusual.decides_totals && sizing->kind != KIND_UNUSUAL)
        notes_add(&plan->notes, NOTE(NOTE_SLURM_DECIDES, .name = unusual.option));
    if (plan->partition->whole_nodes)
        notes_add(&plan->notes, NOTE(NOTE_WHOLE_NODES_ONLY, .name = plan->partition->name));
}

/* Whether the job would have other totals there than on the type that it was sized on. */
static bool differs(const struct plan *plan, const struct layout *there, const struct layout *sized)
{
    const struct node_type *type = there->node.type;
    if (there->node.min_nodes > plan->nodes)
        return true;
    /* A type whose nodes are not quite alike has the memory of the largest. */
    if (request_wants_all_memory(&plan->job) &&
        (type->memory_mib != plan->type->memory_mib ||
         (!there->node.partition->exact_nodes &&
          type->memory_mib - type->cpus * type->mem_per_cpu_mib >= type->cpus)))
        return true;
    if (there->exclusive || sized->exclusive)
        return there->exclusive != sized->exclusive || type->cpus != plan->type->cpus ||
               there->nodes != sized->nodes || there->node.cpus != sized->node.cpus ||
               type->gpus != plan->type->gpus;
    if (type->threads_per_core == plan->type->threads_per_core &&
        there->node.partition->one_task_per_core == sized->node.partition->one_task_per_core)
        return false;
    return layout_threads(there, layout_total_cpus(there)) != plan->total.cpus ||
           (there->unit_cpus % there->node.core_cpus != 0 && sized->max_nodes > 1);
}

/* A job that is free to spread has the figures of its fewest nodes. */
static void count_fewest_nodes(struct plan *plan, const struct layout *there)
{
    struct share total = layout_total(there, &plan->job);
    plan->nodes = there->nodes;
    plan->tasks = spread_total(there->shape->tasks, plan->nodes);
    plan->total.cpus = count_min(plan->total.cpus, total.cpus);
    plan->total.gpus = count_min(plan->total.gpus, total.gpus);
    plan->total.memory_mib = count_min(plan->total.memory_mib, total.memory_mib);
}

void plan_types(struct plan *plan, const struct candidates *candidates,
                const struct candidate *planned, const struct sizing *sizing)
{
    const struct layout *sized = &sizing->layout;
    struct shape shape = shape_of(&sizing->job);
    bool alike = true;
    const struct partition *first = NULL;
    for (const struct candidate *each = planned; each < planned + candidates->count; each++) {
        if (each->fit == FIT_NONE || (each->fit == FIT_SHORT && candidates->fit == FIT_ALL))
            continue;
        struct layout there = layout_of(&shape, &each->node);
        there = layout_with_units(there, there.unit_cpus, layout_typed_unit_memory(&there));
        alike &= !differs(plan, &there, sized);
        if (each->stray)
            continue;
        first = first ? first : each->node.partition;
        plan->whole_node &= layout_is_whole(&there);
        if (there.nodes < plan->nodes && !layout_nodes_fixed(sized))
            count_fewest_nodes(plan, &there);
        size_t i = 0;
        while (i < plan->type_count && plan->types[i] != each->node.type)
            i++;
        if (i == plan->type_count && i < PLAN_TYPES_MAX)
            plan->types[plan->type_count++] = each->node.type;
    }
    plan->partition = first ? first : plan->partition;
    /* Slurm adds nodes of any type to those that a job names. */
    bool outgrows_list = candidates->filter.nodelist && !layout_nodes_fixed(sized) &&
                         plan->type_count < plan->partition->member_count;
    if (!alike || outgrows_list) {
        plan->exact = false;
        plan->nodes_fixed = layout_nodes_fixed(sized);
        notes_add(&plan->notes, NOTE(NOTE_NODES_DIFFER, .type = plan->type->name));
    }
    plan->node_name = plan->type_count == 1 ? plan->type->name : NULL;
}
