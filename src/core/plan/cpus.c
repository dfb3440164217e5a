/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/plan/cpus.h"

#include "core/plan/notes.h"

struct sizing pin_nodes(struct sizing sizing, int64_t nodes)
{
    sizing.pinned |= !layout_nodes_fixed(&sizing.layout);
    sizing.layout.nodes = sizing.layout.max_nodes = nodes;
    return sizing;
}

/* On the busiest node, as Slurm counts them when it checks that a job fits. */
static int64_t units_counted(const struct layout *layout)
{
    return layout_counts_all_gpus(layout) ? layout->type->gpus : layout_even_units(layout);
}

/* Rule 8. Exclusive use takes the node's GPUs too, so CPUs per task are used where they will do. */
struct sizing take_whole_nodes(struct sizing sizing)
{
    struct layout *layout = &sizing.layout;
    sizing.whole_node = true;
    if (layout->exclusive)
        return sizing;
    int64_t units = layout_even_units(layout);
    bool even = !is_set(layout->units.total) || layout->units.total == units * layout->nodes;
    if (layout->unit_is_gpu && layout->shape->gpus_by_socket)
        even = false;
    if (even && layout->node_cpus % (units * layout->unit_cpus_step) == 0) {
        layout->unit_cpus = layout->node_cpus / units;
        layout->least_units = units;
        return sizing;
    }
    layout->exclusive = true;
    if (layout->type->gpus > layout->shape->gpus_to_hold) {
        sizing_note(&sizing, NOTE(NOTE_ALL_GPUS_HELD, layout->type, NULL, layout->type->gpus,
                                  layout->node_cpus));
    }
    return sizing;
}

/* The policy does not count sockets, so this goes by the fewest that the job may be given. */
static int64_t nodes_for_socket_limit(const struct shape *shape)
{
    const struct request *request = shape->request;
    if (request->ntasks_per_socket <= 0 || !is_set(shape->tasks.total))
        return 1;
    return divide_up(shape->tasks.total, count_times(request->ntasks_per_socket,
                                                     count_max(request->sockets_per_node, 1)));
}

/* Rule 6. Without a task count, pinning a range would change how many tasks run. */
struct sizing stop_spreading(struct sizing sizing, const char *option)
{
    struct layout *layout = &sizing.layout;
    if (layout_nodes_fixed(layout) ||
        (layout->shape->node_range && !is_set(layout->shape->tasks.total) &&
         !is_set(layout->units.total)))
        return sizing;
    int64_t for_sockets = count_min(nodes_for_socket_limit(layout->shape), layout->max_nodes);
    sizing = pin_nodes(sizing, count_max(layout->nodes, for_sockets));
    sizing_note(&sizing, NOTE(NOTE_NODES_PINNED, layout->type, option, layout->nodes));
    return sizing;
}

/* Slurm can be made to give each node an even share of tasks, but not of GPUs. --mincpus does that
 * for a job without GPUs. One with GPUs needs --ntasks-per-node, whose spare places would take GPUs
 * under --gpus-per-task, and which --ntasks-per-gpu rules out. */
static struct layout spread_evenly(struct layout layout)
{
    const struct shape *shape = layout.shape;
    if (layout.unit_is_gpu || is_set(layout.units.per_node) || layout.nodes == 1 ||
        layout.most_listed)
        return layout;
    if (!shape_has_gpus(shape))
        layout.least_units = layout.units.total / layout.nodes;
    else if (shape->request->ntasks_per_gpu <= 0 &&
             (!shape->gpus_per_task || layout.units.total % layout.nodes == 0))
        layout_cap_units(&layout);
    return layout;
}

struct sizing raise_units(struct sizing sizing, int64_t unit_cpus, struct note why,
                          const char *option)
{
    struct layout *layout = &sizing.layout;
    int64_t busiest = count_times(units_counted(layout), unit_cpus);
    if (busiest > layout->node_cpus) {
        sizing_note(&sizing,
                    NOTE(NOTE_WHOLE_NODE_NEEDED, layout->type, option, busiest, layout->node_cpus));
        return take_whole_nodes(sizing);
    }
    layout->unit_cpus = why.figures[4] = unit_cpus;
    sizing_note(&sizing, why);
    return sizing;
}

/* Rules 5 and 6. */
struct sizing cover_cpus(struct sizing sizing, int64_t cpus, struct note why, const char *option)
{
    struct layout *layout = &sizing.layout;
    if (layout_cpus_for(layout, layout_fewest_units(layout)) >= cpus)
        return sizing;
    sizing = stop_spreading(sizing, option);
    *layout = spread_evenly(*layout);
    int64_t fewest = layout_fewest_units(layout);
    if (layout_cpus_for(layout, fewest) >= cpus)
        return sizing;
    int64_t raised =
        round_up(divide_up(round_up(cpus, layout->core_cpus), fewest), layout->unit_cpus_step);
    return raise_units(sizing, raised, why, option);
}

struct sizing cover_node_memory(struct sizing sizing, int64_t memory_mib, const char *option)
{
    const struct layout *layout = &sizing.layout;
    int64_t cpus = count_min(divide_up(memory_mib, layout->ratio_mib), layout->node_cpus);
    struct note why = NOTE(NOTE_RAISED_FOR_MEMORY, layout->type, layout_unit_name(layout),
                           memory_mib, cpus, layout->ratio_mib);
    return cover_cpus(sizing, cpus, why, option);
}

struct sizing cover_all_memory(struct sizing sizing, const char *option)
{
    struct layout *layout = &sizing.layout;
    if (!layout_is_whole(layout)) {
        sizing_note(&sizing, NOTE(NOTE_WHOLE_NODE_ASKED, layout->type, option, layout->type->cpus));
        sizing = stop_spreading(sizing, option);
        sizing = take_whole_nodes(sizing);
    }
    sizing.whole_node = true;
    return sizing;
}

/* The raised units do not fit on the nodes that the job may have. It gets as many whole nodes as
 * can help, and each unit as many CPUs as its node can spare, since a step's memory follows them.
 */
static struct sizing overflow(struct sizing sizing, int64_t raised, int64_t unit_mib,
                              bool needs_nodes)
{
    struct layout *layout = &sizing.layout;
    const struct node_type *type = layout->type;
    bool free_to_spread = !is_set(layout->units.per_node) && needs_nodes;
    if (free_to_spread) {
        layout->nodes = layout->max_nodes;
        sizing.pinned = layout->shape->min_nodes < layout->shape->max_nodes;
    }
    int64_t units = layout_even_units(layout);
    int64_t node_mib = count_times(units, unit_mib);
    const char *option =
        is_set(sizing_request(&sizing)->mem_per_gpu_mib) ? "--mem-per-gpu" : "--mem-per-cpu";
    int64_t share = layout->node_cpus / units / layout->unit_cpus_step * layout->unit_cpus_step;
    share = count_max(layout->unit_cpus, count_min(share, raised));
    if (sizing.pinned || share > layout->unit_cpus || !layout_is_whole(layout)) {
        sizing_note(&sizing, NOTE(NOTE_WHOLE_NODE_NEEDED, type, option,
                                  count_times(units_counted(layout), raised), layout->node_cpus));
    }
    sizing = take_whole_nodes(sizing);
    layout->unit_cpus =
        count_min(count_max(layout->unit_cpus, share), layout_most_unit_cpus(layout));

    int64_t step_mib = layout->unit_cpus * (type->memory_mib / layout->node_cpus);
    if (node_mib > type->memory_mib) {
        sizing_note(&sizing, NOTE(NOTE_CAPPED_AT_NODE, type, NULL, node_mib, type->memory_mib));
        bool short_of_nodes = free_to_spread && layout->shape->max_nodes > type->nodes;
        sizing.fit = short_of_nodes ? FIT_SHORT_NODES : FIT_CAPPED;
    } else if (step_mib < unit_mib && is_set(sizing_request(&sizing)->mem_per_cpu_mib)) {
        sizing_note(&sizing,
                    NOTE(NOTE_WHOLE_NODE_STEPS, type, NULL, layout->unit_cpus, step_mib, unit_mib));
    }
    return sizing;
}

/* Rule 7. */
struct sizing cover_unit_memory(struct sizing sizing, int64_t unit_mib, int64_t ratio_mib)
{
    struct layout *layout = &sizing.layout;
    const struct request *request = sizing_request(&sizing);
    struct layout raised = *layout;
    if (divide_up(unit_mib, ratio_mib) > layout->unit_cpus)
        raised.unit_cpus = round_up(divide_up(unit_mib, ratio_mib), layout->unit_cpus_step);
    raised.unit_memory_mib = round_up(unit_mib, raised.unit_cpus);
    raised.nodes = layout_nodes_needed(&raised);
    if (raised.nodes > layout->nodes)
        sizing.fit = FIT_MORE_NODES;
    if (raised.nodes > layout->max_nodes || (raised.unit_cpus > layout->unit_cpus &&
                                             raised.unit_cpus > layout_most_unit_cpus(layout))) {
        return overflow(sizing, raised.unit_cpus, unit_mib, raised.nodes > layout->max_nodes);
    }
    const char *unit = layout_unit_name(layout);
    if (raised.unit_cpus > layout->unit_cpus) {
        sizing_note(&sizing, is_set(request->mem_per_gpu_mib)
                                 ? NOTE(NOTE_RAISED_FOR_GPU, layout->type, unit, ratio_mib,
                                        request->mem_per_gpu_mib, raised.unit_cpus)
                                 : NOTE(NOTE_RAISED_FOR_TASK, layout->type, unit, ratio_mib,
                                        unit_mib, raised.unit_cpus));
    }
    *layout = raised;
    return sizing;
}
