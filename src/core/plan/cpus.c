/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Rules 5 to 8: the CPUs and nodes that it takes to hold an amount of memory. */
#include "core/plan/steps.h"

static void pin_nodes(struct sizing *sizing, int64_t nodes)
{
    sizing->pinned |= !layout_nodes_fixed(&sizing->layout);
    sizing->layout.nodes = sizing->layout.max_nodes = nodes;
}

/* On the busiest node, as Slurm counts them when it checks that a job fits. */
static int64_t units_counted(const struct layout *layout)
{
    return layout_counts_all_gpus(layout) ? layout->type->gpus : layout_even_units(layout);
}

/* Rule 8. Exclusive use takes the node's GPUs too, so CPUs per task are used where they will do. */
static void take_whole_nodes(struct sizing *sizing)
{
    struct layout *layout = &sizing->layout;
    sizing->whole_node = true;
    if (layout->exclusive)
        return;
    int64_t units = layout_even_units(layout);
    bool even = !is_set(layout->units.total) || layout->units.total == units * layout->nodes;
    if (layout->unit_is_gpu && layout->shape->gpus_by_socket)
        even = false;
    if (even && layout->node_cpus % (units * layout->unit_cpus_step) == 0) {
        layout->unit_cpus = layout->node_cpus / units;
        layout->least_units = units;
        return;
    }
    layout->exclusive = true;
    if (layout->type->gpus > layout->shape->gpus_to_hold) {
        plan_note(sizing->plan, NOTE(NOTE_ALL_GPUS_HELD, layout->type, NULL, layout->type->gpus,
                                     layout->node_cpus));
    }
}

/* Where --cpus-per-gpu gives fewer CPUs than there are tasks, some releases add CPUs and others add
 * nodes. */
void sizing_give_tasks_a_cpu(struct sizing *sizing)
{
    struct layout *layout = &sizing->layout;
    if (!layout->unit_is_gpu || sizing->request->overcommit)
        return;
    struct spread tasks = layout->shape->tasks;
    sizing->unit_tasks = is_set(tasks.per_node)
                             ? divide_up(tasks.per_node, layout_fewest_units(layout))
                             : divide_up(tasks.total, spread_total(layout->units, layout->nodes));
    if (sizing->unit_tasks <= layout->unit_cpus || layout->exclusive)
        return;
    int64_t busiest = count_times(units_counted(layout), sizing->unit_tasks);
    if (busiest <= layout->node_cpus) {
        layout->unit_cpus = sizing->unit_tasks;
        plan_note(sizing->plan, NOTE(NOTE_RAISED_FOR_TASKS, layout->type, NULL, layout->unit_cpus));
        return;
    }
    plan_note(sizing->plan, NOTE(NOTE_WHOLE_NODE_NEEDED, layout->type, "A CPU for each task",
                                 busiest, layout->node_cpus));
    take_whole_nodes(sizing);
}

/* The policy does not count sockets, so this goes by the fewest that the job may be given. */
static int64_t nodes_for_socket_limit(const struct sizing *sizing)
{
    const struct request *request = sizing->request;
    if (request->ntasks_per_socket <= 0 || !is_set(sizing->layout.shape->tasks.total))
        return 1;
    return divide_up(
        sizing->layout.shape->tasks.total,
        count_times(request->ntasks_per_socket, count_max(request->sockets_per_node, 1)));
}

/* Rule 6. Without a task count, pinning a range would change how many tasks run. */
void sizing_stop_spreading(struct sizing *sizing, const char *option)
{
    struct layout *layout = &sizing->layout;
    if (layout_nodes_fixed(layout) ||
        (layout->shape->node_range && !is_set(layout->shape->tasks.total) &&
         !is_set(layout->units.total)))
        return;
    int64_t for_sockets = count_min(nodes_for_socket_limit(sizing), layout->max_nodes);
    pin_nodes(sizing, count_max(layout->nodes, for_sockets));
    plan_note(sizing->plan, NOTE(NOTE_NODES_PINNED, layout->type, option, layout->nodes));
}

/* On several nodes, --ntasks-per-gpu works in every release only where each gets as many GPUs. */
void sizing_tie_tasks_to_gpus(struct sizing *sizing)
{
    struct layout *layout = &sizing->layout;
    int64_t gpus = layout->shape->gpus.total;
    if (sizing->request->ntasks_per_gpu <= 0 || layout->nodes == 1 || !is_set(gpus) ||
        is_set(layout->units.per_node) || !is_set(layout->units.total) || layout->most_listed)
        return;
    int64_t nodes = layout->nodes;
    while (nodes < layout->max_nodes && gpus % nodes != 0)
        nodes++;
    if (gpus % nodes != 0)
        return;
    if (!layout_nodes_fixed(layout))
        plan_note(sizing->plan, NOTE(NOTE_GPUS_SPREAD, layout->type, NULL, nodes, gpus / nodes));
    pin_nodes(sizing, nodes);
    layout->least_units = layout->units.total / nodes;
}

/* Slurm can be made to give each node an even share of tasks, but not of GPUs. --mincpus does that
 * for a job without GPUs. One with GPUs needs --ntasks-per-node, whose spare places would take GPUs
 * under --gpus-per-task, and which --ntasks-per-gpu rules out. */
static void spread_evenly(struct layout *layout)
{
    const struct shape *shape = layout->shape;
    if (layout->unit_is_gpu || is_set(layout->units.per_node) || layout->nodes == 1 ||
        layout->most_listed)
        return;
    if (!shape_has_gpus(shape))
        layout->least_units = layout->units.total / layout->nodes;
    else if (shape->request->ntasks_per_gpu <= 0 &&
             (!shape->gpus_per_task || layout->units.total % layout->nodes == 0))
        layout_cap_units(layout);
}

/* Rules 5 and 6: gives every node `cpus`. True if that raised the CPUs of a unit. */
static bool cover(struct sizing *sizing, int64_t cpus, const char *option)
{
    struct layout *layout = &sizing->layout;
    if (layout_cpus_for(layout, layout_fewest_units(layout)) >= cpus)
        return false;
    sizing_stop_spreading(sizing, option);
    spread_evenly(layout);
    int64_t fewest = layout_fewest_units(layout);
    if (layout_cpus_for(layout, fewest) >= cpus)
        return false;
    int64_t raised =
        round_up(divide_up(round_up(cpus, layout->core_cpus), fewest), layout->unit_cpus_step);
    int64_t busiest = count_times(units_counted(layout), raised);
    if (busiest <= layout->node_cpus) {
        layout->unit_cpus = raised;
        return true;
    }
    plan_note(sizing->plan,
              NOTE(NOTE_WHOLE_NODE_NEEDED, layout->type, option, busiest, layout->node_cpus));
    take_whole_nodes(sizing);
    return false;
}

/* Releases disagree on what --mincpus alone gives, and agree on CPUs per task. */
void sizing_cover_mincpus(struct sizing *sizing)
{
    struct layout *layout = &sizing->layout;
    int64_t cpus = sizing->request->min_cpus_per_node;
    if (cpus <= layout_cpus_for(layout, value_or(layout->units.per_node, 1)))
        return;
    int64_t least_units = layout->least_units;
    if (cover(sizing, cpus, "--mincpus")) {
        plan_note(sizing->plan, NOTE(NOTE_RAISED_FOR_MINCPUS, layout->type,
                                     layout_unit_name(layout), cpus, layout->unit_cpus));
    }
    least_units = count_max(least_units, divide_up(cpus, layout->unit_cpus));
    layout->least_units = count_min(layout->least_units, least_units);
}

void sizing_cover_node_memory(struct sizing *sizing, int64_t memory_mib, const char *option)
{
    const struct layout *layout = &sizing->layout;
    int64_t cpus = count_min(divide_up(memory_mib, layout->ratio_mib), layout->node_cpus);
    if (cover(sizing, cpus, option)) {
        plan_note(sizing->plan, NOTE(NOTE_RAISED_FOR_MEMORY, layout->type, layout_unit_name(layout),
                                     memory_mib, cpus, layout->ratio_mib, layout->unit_cpus));
    }
}

void sizing_cover_all_memory(struct sizing *sizing, const char *option)
{
    struct layout *layout = &sizing->layout;
    if (!layout_is_whole(layout)) {
        plan_note(sizing->plan,
                  NOTE(NOTE_WHOLE_NODE_ASKED, layout->type, option, layout->type->cpus));
        sizing_stop_spreading(sizing, option);
        take_whole_nodes(sizing);
    }
    sizing->whole_node = true;
}

/* The raised units do not fit on the nodes that the job may have. It gets as many whole nodes as
 * can help, and each unit as many CPUs as its node can spare, since a step's memory follows them.
 */
static void overflow(struct sizing *sizing, int64_t raised, int64_t unit_mib, bool needs_nodes)
{
    struct layout *layout = &sizing->layout;
    const struct node_type *type = layout->type;
    bool free_to_spread = !is_set(layout->units.per_node) && needs_nodes;
    if (free_to_spread) {
        layout->nodes = layout->max_nodes;
        sizing->pinned = layout->shape->min_nodes < layout->shape->max_nodes;
    }
    int64_t units = layout_even_units(layout);
    int64_t node_mib = count_times(units, unit_mib);
    const char *option =
        is_set(sizing->request->mem_per_gpu_mib) ? "--mem-per-gpu" : "--mem-per-cpu";
    int64_t share = layout->node_cpus / units / layout->unit_cpus_step * layout->unit_cpus_step;
    share = count_max(layout->unit_cpus, count_min(share, raised));
    if (sizing->pinned || share > layout->unit_cpus || !layout_is_whole(layout)) {
        plan_note(sizing->plan,
                  NOTE(NOTE_WHOLE_NODE_NEEDED, type, option,
                       count_times(units_counted(layout), raised), layout->node_cpus));
    }
    take_whole_nodes(sizing);
    layout->unit_cpus =
        count_min(count_max(layout->unit_cpus, share), layout_most_unit_cpus(layout));

    int64_t step_mib = layout->unit_cpus * (type->memory_mib / layout->node_cpus);
    if (node_mib > type->memory_mib) {
        plan_note(sizing->plan, NOTE(NOTE_CAPPED_AT_NODE, type, NULL, node_mib, type->memory_mib));
        bool short_of_nodes = free_to_spread && layout->shape->max_nodes > type->nodes;
        sizing->fit = short_of_nodes ? FIT_SHORT_NODES : FIT_CAPPED;
    } else if (step_mib < unit_mib && is_set(sizing->request->mem_per_cpu_mib)) {
        plan_note(sizing->plan,
                  NOTE(NOTE_WHOLE_NODE_STEPS, type, NULL, layout->unit_cpus, step_mib, unit_mib));
    }
}

/* Rule 7: gives every unit `unit_mib`, where a CPU brings `ratio_mib`. */
void sizing_cover_unit_memory(struct sizing *sizing, int64_t unit_mib, int64_t ratio_mib)
{
    struct layout *layout = &sizing->layout;
    const struct request *request = sizing->request;
    struct layout raised = *layout;
    if (divide_up(unit_mib, ratio_mib) > layout->unit_cpus)
        raised.unit_cpus = round_up(divide_up(unit_mib, ratio_mib), layout->unit_cpus_step);
    raised.unit_memory_mib = round_up(unit_mib, raised.unit_cpus);
    raised.nodes = layout_nodes_needed(&raised);
    if (raised.nodes > layout->nodes)
        sizing->fit = FIT_MORE_NODES;
    if (raised.nodes > layout->max_nodes || (raised.unit_cpus > layout->unit_cpus &&
                                             raised.unit_cpus > layout_most_unit_cpus(layout))) {
        overflow(sizing, raised.unit_cpus, unit_mib, raised.nodes > layout->max_nodes);
        return;
    }
    const char *unit = layout_unit_name(layout);
    if (raised.unit_cpus > layout->unit_cpus) {
        plan_note(sizing->plan, is_set(request->mem_per_gpu_mib)
                                    ? NOTE(NOTE_RAISED_FOR_GPU, layout->type, unit, ratio_mib,
                                           request->mem_per_gpu_mib, raised.unit_cpus)
                                    : NOTE(NOTE_RAISED_FOR_TASK, layout->type, unit, ratio_mib,
                                           unit_mib, raised.unit_cpus));
    }
    *layout = raised;
    sizing_tie_tasks_to_gpus(sizing);
}
