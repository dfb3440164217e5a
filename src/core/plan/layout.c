/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/plan/layout.h"

/* By --ntasks-per-core=1 or CR_ONE_TASK_PER_CORE. */
static bool has_one_task_a_core(const struct layout *layout)
{
    const struct request *request = layout->shape->request;
    bool by_default = layout->node.partition->one_task_per_core && !request->multithread;
    return value_or(request->ntasks_per_core, by_default) == 1 && !request->overcommit;
}

static void choose_units(struct layout *layout)
{
    const struct shape *shape = layout->shape;
    const struct request *request = shape->request;
    if (request->cpus_per_gpu > 0) {
        layout->units = shape->gpus;
        layout->unit_is_gpu = true;
        layout->unit_cpus = request->cpus_per_gpu;
        layout->unit_gpus = 1;
        return;
    }
    /* Tasks that overcommit share the CPUs of one. */
    layout->units = request->overcommit ? (struct spread){UNSET, 1} : shape->tasks;
    layout->unit_gpus = request->overcommit ? 0 : shape->gpus_per_task;
    layout->unit_cpus = count_max(request->cpus_per_task, 1);
    /* With no task count, --mincpus gives each node room for as many tasks as it makes. */
    if (shape->tasks_implied && !request->overcommit)
        layout->units.per_node = count_max(request->min_cpus_per_node / layout->unit_cpus, 1);
    if (has_one_task_a_core(layout))
        layout->unit_cpus = round_up(layout->unit_cpus, layout->node.core_cpus);
}

/* Slurm gives MinNodes to a job that has no count of its own, and tasks and GPUs enough. */
static void follow_node_limits(struct layout *layout)
{
    const struct shape *shape = layout->shape;
    layout->nodes = layout->min_nodes = count_max(shape->min_nodes, layout->node.min_nodes);
    layout->max_nodes = shape->max_nodes;
    int64_t most =
        count_min(value_or(shape->tasks.total, INT64_MAX), value_or(shape->gpus.total, INT64_MAX));
    if (shape->request->max_nodes <= 0)
        layout->max_nodes = count_max(layout->max_nodes, count_min(layout->nodes, most));
    layout->max_nodes = count_min(layout->max_nodes, layout->node.max_nodes);
}

/* A --mincpus that the tasks can fill on every node is a floor, as the planner itself sets. */
static void follow_typed_floor(struct layout *layout)
{
    const struct request *request = layout->shape->request;
    int64_t least = request->min_cpus_per_node / count_max(request->cpus_per_task, 1);
    int64_t most_nodes = count_min(layout->max_nodes, layout->shape->max_nodes);
    if (least > 1 && layout_takes_floor(layout) && least % layout_floor_step(layout) == 0 &&
        count_times(least, most_nodes) <= layout->units.total)
        layout->least_units = least;
}

struct layout layout_of(const struct shape *shape, const struct node *node)
{
    struct layout layout = {
        .shape = shape,
        .node = *node,
        .largest_node_cpus = node->cpus,
        .least_units = 1,
        .exclusive = shape->request->exclusive || node->partition->whole_nodes,
    };
    choose_units(&layout);
    follow_node_limits(&layout);
    follow_typed_floor(&layout);
    return layout_with_units(layout, layout.unit_cpus, 0);
}

struct layout layout_with_units(struct layout layout, int64_t unit_cpus, int64_t unit_memory_mib)
{
    const struct shape *shape = layout.shape;
    layout.unit_cpus = unit_cpus;
    layout.unit_memory_mib = unit_memory_mib;
    layout.nodes = count_max(layout.nodes, spread_nodes(layout.units, layout_room(&layout)));
    layout.nodes = count_max(layout.nodes, spread_nodes(shape->gpus, layout_gpu_room(&layout)));
    /* Tasks need a CPU each, even where they are not the units. */
    if (layout.unit_is_gpu && !shape->request->overcommit)
        layout.nodes = count_max(layout.nodes, spread_nodes(shape->tasks, layout.node.cpus));
    return layout;
}

int64_t layout_typed_unit_memory(const struct layout *layout)
{
    const struct request *request = layout->shape->request;
    int64_t cpus = layout->unit_is_gpu ? request->cpus_per_gpu : request->cpus_per_task;
    return count_times(count_max(request->mem_per_cpu_mib, 0), count_max(cpus, 1));
}

int64_t layout_room(const struct layout *layout)
{
    int64_t room = divide_down(layout->node.cpus, layout->unit_cpus);
    if (layout->unit_gpus)
        room = count_min(room, layout_gpu_room(layout) / layout->unit_gpus);
    if (!layout->unit_memory_mib)
        return room;
    room = count_min(room, layout->node.memory_mib / layout->unit_memory_mib);
    /* Memory by the CPU counts for the spare threads of the last core too. */
    int64_t cpus = round_up(room * layout->unit_cpus, layout->node.core_cpus);
    int64_t mib = count_times(cpus, layout->unit_memory_mib / layout->unit_cpus);
    return room - (room > 1 && mib > layout->node.memory_mib);
}

int64_t layout_gpu_room(const struct layout *layout)
{
    int64_t gpu_mib = layout->shape->request->mem_per_gpu_mib;
    return count_min(layout->node.gpus, divide_down(layout->node.memory_mib, gpu_mib));
}

/* These options can leave a node one task, whatever else the job says. */
static bool scatters_tasks(const struct request *request)
{
    return request->spread_job || request->tasks_listed || is_set(request->plane_size);
}

int64_t layout_fewest_units(const struct layout *layout)
{
    if (scatters_tasks(layout->shape->request) && layout->max_nodes > 1)
        return 1;
    /* Larger nodes can take more of the units, and leave fewer for the last. */
    int64_t room = layout->largest_node_cpus > layout->node.cpus && !layout->unit_gpus
                       ? layout->largest_node_cpus / layout->unit_cpus
                       : layout_room(layout);
    return count_max(spread_fewest(layout->units, layout->max_nodes, room), layout->least_units);
}

int64_t layout_most_units(const struct layout *layout)
{
    if (layout_trims_places(layout))
        return divide_up(layout->units.total, layout->nodes);
    return spread_most(layout->units, layout->nodes, layout_room(layout), layout->least_units);
}

int64_t layout_even_units(const struct layout *layout)
{
    return value_or(layout->units.per_node, divide_up(layout->units.total, layout->nodes));
}

int64_t layout_most_gpus(const struct layout *layout)
{
    if (layout->unit_gpus)
        return count_times(layout_most_units(layout), layout->unit_gpus);
    return spread_most(layout->shape->gpus, layout->nodes, layout_gpu_room(layout), 1);
}

/* Slurm checks the floor before it applies MaxCPUsPerNode, so there it does not hold. */
bool layout_takes_floor(const struct layout *layout)
{
    const struct shape *shape = layout->shape;
    return !layout->unit_is_gpu && !is_set(layout->units.per_node) && !layout->node.cpus_limited &&
           !shape_has_gpus(shape) && !scatters_tasks(shape->request);
}

int64_t layout_floor_step(const struct layout *layout)
{
    int64_t units = 1;
    while (count_times(units, layout->unit_cpus) % layout->node.type->threads_per_core != 0 &&
           units < layout->node.type->threads_per_core)
        units++;
    return units;
}

bool layout_has_spare_places(const struct layout *layout)
{
    struct spread units = layout->units;
    return !layout->unit_is_gpu && is_set(units.total) && is_set(units.per_node) &&
           count_times(units.per_node, layout->max_nodes) > units.total;
}

#define QUIRK_TRIMS_PLACES QUIRK_BETWEEN(241101, 251100)

bool layout_trims_places(const struct layout *layout)
{
    return layout_has_spare_places(layout) &&
           release_has(layout->shape->request->release, QUIRK_TRIMS_PLACES);
}

int64_t layout_cpus_for(const struct layout *layout, int64_t units)
{
    if (layout->exclusive)
        return layout->node.cpus;
    return round_up(count_times(units, layout->unit_cpus), layout->node.core_cpus);
}

/* Slurm fills one node after another, leaving each of the rest its least. */
int64_t layout_total_cpus(const struct layout *layout)
{
    int64_t most = layout_most_units(layout);
    int64_t least = is_set(layout->units.per_node) ? most : count_min(layout->least_units, most);
    if (layout_trims_places(layout))
        least = layout->units.total / layout->nodes;
    if (least == most)
        return count_times(layout->nodes, layout_cpus_for(layout, most));
    int64_t spare = count_max(layout->units.total - layout->nodes * least, 0);
    int64_t full = count_min(spare / (most - least), layout->nodes - 1);
    return full * layout_cpus_for(layout, most) +
           layout_cpus_for(layout, least + spare - full * (most - least)) +
           (layout->nodes - full - 1) * layout_cpus_for(layout, least);
}

bool layout_is_whole(const struct layout *layout)
{
    return layout_cpus_for(layout, layout_fewest_units(layout)) == layout->node.cpus;
}

int64_t layout_threads(const struct layout *layout, int64_t cpus)
{
    return count_times(divide_up(cpus, layout->node.core_cpus),
                       layout->node.type->threads_per_core);
}

int64_t node_ratio(const struct node *node, int64_t thread_mib)
{
    return thread_mib * node->type->threads_per_core / node->core_cpus;
}
