/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/plan/cpus.h"

#include "core/plan/notes.h"

void pin_nodes(struct sizing *sizing, int64_t nodes)
{
    sizing->pinned |= !layout_nodes_fixed(&sizing->layout);
    sizing->layout.nodes = sizing->layout.min_nodes = sizing->layout.max_nodes = nodes;
}

static int64_t most_nodes_to_ask(const struct layout *layout)
{
    return count_min(layout->max_nodes, value_or(layout->shape->gpus.total, INT64_MAX));
}

/* On the busiest node, as Slurm counts them when it checks that a job fits. */
static int64_t units_counted(const struct layout *layout)
{
    return layout_counts_all_gpus(layout) ? layout->type->gpus : layout_even_units(layout);
}

int64_t cpus_to_raise_into(const struct layout *layout)
{
    int64_t spare =
        count_times(count_max(layout->shape->request->spare_cores, 0), layout->core_cpus);
    return within(count_max(layout->node_cpus - spare, 0),
                  layout->offer.partition->limits.cpus_per_node);
}

bool needs_spare_cores(const struct layout *layout)
{
    return layout->shape->request->spare_cores > 0 &&
           count_times(layout_even_units(layout), layout->unit_cpus) > cpus_to_raise_into(layout);
}

/* Exclusive use may bring more CPUs than the partition allows or than the job was sized for, and
 * all the GPUs. Where types are listed, only a job that wants all the memory is worth that. */
static bool may_hold_node(const struct layout *layout)
{
    const struct offer *offer = &layout->offer;
    /* srun would fill it with copies of the job's one task. */
    if (offer->cpus_vary && layout->shape->tasks_implied &&
        layout->shape->request->cpus_per_task > 0)
        return false;
    return !offer->cpus_limited &&
           (request_wants_all_memory(layout->shape->request) || !offer->mixes ||
            (!offer->cpus_vary && layout->type->gpus <= layout->shape->gpus_to_hold));
}

static struct note whole_node_needed(const struct layout *layout, const char *option, int64_t cpus)
{
    return NOTE(may_hold_node(layout) ? NOTE_WHOLE_NODE_NEEDED : NOTE_PAYS_ALL_IT_CAN, layout->type,
                option, cpus, layout->node_cpus);
}

static void share_out_node(struct layout *layout)
{
    int64_t share = cpus_to_raise_into(layout) / units_counted(layout);
    layout->unit_cpus = count_max(layout->unit_cpus, share - share % layout->unit_cpus_step);
}

/* Rule 8. Exclusive use takes the node's GPUs too, so CPUs per task are used where they will do. */
void take_whole_nodes(struct sizing *sizing)
{
    struct layout *layout = &sizing->layout;
    sizing->whole_node = true;
    if (layout->exclusive)
        return;
    int64_t units = layout_even_units(layout);
    bool even = !is_set(layout->units.total) || layout->units.total == units * layout->nodes;
    if (!may_hold_node(layout)) {
        share_out_node(layout);
        sizing->inexact |= sizing->unit_tasks > layout->unit_cpus; /* Slurm adds CPUs for them */
        return;
    }
    if ((layout->unit_is_gpu && layout->shape->gpus_by_socket) ||
        sizing_request(sizing)->spare_cores > 0 || layout->offer.cpus_vary ||
        (sizing_request(sizing)->plane_size > 1 && layout->nodes > 1) ||
        shape_has_fewer_gpus(layout->shape, layout->nodes))
        even = false;
    if (even && layout->node_cpus % (units * layout->unit_cpus_step) == 0) {
        layout->unit_cpus = layout->node_cpus / units;
        layout->least_units = units;
        return;
    }
    /* With no task count, mpirun finds a slot for each task that the node's CPUs make. */
    if (layout->shape->tasks_implied && !layout->unit_is_gpu && units > 1)
        share_out_node(layout);
    layout->exclusive = true;
    if (layout->type->gpus > layout->shape->gpus_to_hold) {
        sizing_note(sizing, NOTE(NOTE_ALL_GPUS_HELD, layout->type, NULL, layout->type->gpus,
                                 layout->node_cpus));
    }
}

static int64_t nodes_for_socket_limit(const struct shape *shape)
{
    const struct request *request = shape->request;
    if (request->ntasks_per_socket <= 0 || !is_set(shape->tasks.total))
        return 1;
    return divide_up(shape->tasks.total, request_socket_places(request));
}

static int64_t nodes_for_spare_cores(const struct layout *layout)
{
    if (layout->shape->request->spare_cores <= 0 || !is_set(layout->units.total))
        return 1;
    return divide_up(layout->units.total, cpus_to_raise_into(layout) / layout->unit_cpus);
}

/* Rule 6. Without a task count, pinning a range would change how many tasks run. */
void stop_spreading(struct sizing *sizing, const char *option)
{
    struct layout *layout = &sizing->layout;
    if (layout_nodes_fixed(layout) || shape_has_fewer_gpus(layout->shape, layout->nodes) ||
        (layout->shape->node_range && !is_set(layout->shape->tasks.total) &&
         !is_set(layout->units.total)))
        return;
    int64_t needed =
        count_max(nodes_for_socket_limit(layout->shape), nodes_for_spare_cores(layout));
    pin_nodes(sizing, count_max(layout->nodes, count_min(needed, most_nodes_to_ask(layout))));
    sizing_note(sizing, NOTE(NOTE_NODES_PINNED, layout->type, option, layout->nodes));
}

/* Slurm fills whole cores with tasks, so a floor holds only in those: for so many units. */
static int64_t floor_step(const struct layout *layout)
{
    int64_t units = 1;
    while (units * layout->unit_cpus % layout->type->threads_per_core != 0)
        units++;
    return units;
}

/* Whether --mincpus can make every node take some of the tasks. From 24.11 it does not hold beside
 * GPUs, Slurm checks it before it applies MaxCPUsPerNode, and planes and lists place the tasks by
 * themselves. */
static bool takes_floor(const struct layout *layout)
{
    return !is_set(layout->units.per_node) && !layout->most_listed &&
           !shape_has_gpus(layout->shape) && !layout->offer.cpus_limited &&
           !is_set(layout->shape->request->plane_size);
}

/* Slurm can be made to give each node an even share of tasks, but not of GPUs. That takes a floor
 * or --ntasks-per-node, whose spare places would take GPUs under --gpus-per-task, and which
 * --ntasks-per-gpu rules out. */
static struct layout spread_evenly(struct layout layout)
{
    const struct shape *shape = layout.shape;
    if (layout.unit_is_gpu || is_set(layout.units.per_node) || layout.nodes == 1 ||
        layout.most_listed || is_set(shape->request->plane_size))
        return layout;
    int64_t share = layout.units.total / layout.nodes;
    bool even = layout.units.total % layout.nodes == 0;
    int64_t odd = share % floor_step(&layout);
    /* On those releases a floor holds beside GPUs. */
    bool shuns_places = !even && !shape->gpus_per_task && shape->request->ntasks_per_gpu <= 0 &&
                        release_has(shape->request->release, QUIRK_PLACES_ARE_SLOTS);
    if (shuns_places && layout.offer.cpus_limited)
        return layout;
    if (shuns_places || (takes_floor(&layout) && !(even && odd)))
        layout.least_units = count_max(share - odd, 1);
    else if (shape->request->ntasks_per_gpu <= 0 && (!shape->gpus_per_task || even))
        layout_cap_units(&layout);
    return layout;
}

/* Rule 6, for a job with tasks enough to pay for more nodes than it needs. It stays free to spread,
 * over as many nodes as can each have `cpus`. */
static void set_floor(struct sizing *sizing, int64_t cpus, const char *option)
{
    struct layout *layout = &sizing->layout;
    if (!takes_floor(layout) || layout_nodes_fixed(layout) || sizing->job.ntasks_per_socket > 0)
        return;
    int64_t least = round_up(divide_up(cpus, layout->unit_cpus), floor_step(layout));
    int64_t most_nodes = count_min(layout->units.total / least, layout->max_nodes);
    if (most_nodes <= layout->nodes || least > layout_room(layout))
        return;
    /* The workaround for that quirk needs to know the nodes. */
    if (layout->unit_cpus > 1 && release_has(sizing->job.release, QUIRK_SHORT_OF_CPUS))
        return;
    layout->least_units = least;
    if (most_nodes == layout->max_nodes && layout->shape->node_range &&
        sizing->job.min_cpus_per_node >= least * layout->unit_cpus)
        return;
    sizing->job.min_nodes = layout->offer.nodes_vary ? layout->min_nodes : layout->nodes;
    sizing->job.max_nodes = layout->max_nodes = most_nodes;
    sizing->uses_fewest_nodes = !layout->shape->node_range;
    sizing_note(sizing, NOTE(NOTE_NODES_FLOORED, layout->type, option, least));
}

void raise_units(struct sizing *sizing, int64_t unit_cpus, struct note why, const char *option)
{
    struct layout *layout = &sizing->layout;
    int64_t busiest = count_times(units_counted(layout), unit_cpus);
    if (busiest > cpus_to_raise_into(layout)) {
        sizing_note(sizing, whole_node_needed(layout, option, busiest));
        take_whole_nodes(sizing);
        return;
    }
    layout->unit_cpus = why.figures[4] = unit_cpus;
    sizing_note(sizing, why);
}

/* The units that the job's own --mincpus puts on every node, where there are enough of them. */
static int64_t typed_floor(const struct layout *layout)
{
    int64_t least = count_max(layout->shape->request->min_cpus_per_node / layout->unit_cpus, 1);
    bool holds = takes_floor(layout) && layout_nodes_fixed(layout) && !layout->unit_is_gpu &&
                 least % floor_step(layout) == 0 &&
                 count_times(least, layout->nodes) <= layout->units.total;
    return holds ? least : 1;
}

/* Rules 5 and 6. */
void cover_cpus(struct sizing *sizing, int64_t cpus, struct note why, const char *option)
{
    struct layout *layout = &sizing->layout;
    if (typed_floor(layout) * layout->unit_cpus >= cpus)
        layout->least_units = count_max(layout->least_units, typed_floor(layout));
    if (layout_cpus_for(layout, layout_fewest_units(layout)) >= cpus)
        return;
    set_floor(sizing, cpus, option);
    if (layout_cpus_for(layout, layout_fewest_units(layout)) >= cpus)
        return;
    if (shape_has_fewer_gpus(layout->shape, layout->nodes)) {
        sizing->lacks_gpus = true;
        sizing_note(sizing, NOTE(NOTE_KEEPS_ITS_NODES, NULL, NULL, 0));
        return;
    }
    stop_spreading(sizing, option);
    *layout = spread_evenly(*layout);
    /* See quirk_cover_mincpus. */
    if (is_set(layout->units.per_node) && !layout->shape->tasks_implied)
        cpus = count_max(cpus, sizing->job.min_cpus_per_node);
    int64_t fewest = layout_fewest_units(layout);
    if (layout_cpus_for(layout, fewest) >= cpus)
        return;
    int64_t raised =
        round_up(divide_up(round_up(cpus, layout->core_cpus), fewest), layout->unit_cpus_step);
    raise_units(sizing, raised, why, option);
    if (!sizing->whole_node && fewest > 1 && fewest * raised > cpus)
        sizing_note(sizing, NOTE(NOTE_TASKS_ALIKE, layout->type, layout_unit_name(layout),
                                 fewest * raised));
}

void cover_node_memory(struct sizing *sizing, int64_t memory_mib, const char *option)
{
    const struct layout *layout = &sizing->layout;
    int64_t cpus = divide_up(memory_mib, layout->ratio_mib);
    struct note why = NOTE(NOTE_RAISED_FOR_MEMORY, layout->type, layout_unit_name(layout),
                           memory_mib, cpus, layout->ratio_mib);
    if (cpus > layout->node_cpus && layout->offer.cpus_limited)
        why = whole_node_needed(layout, option, cpus);
    cover_cpus(sizing, count_min(cpus, layout->node_cpus), why, option);
}

void cover_all_memory(struct sizing *sizing, const char *option)
{
    struct layout *layout = &sizing->layout;
    if (!layout_is_whole(layout) || (layout->offer.cpus_vary && !layout->exclusive)) {
        sizing_note(sizing,
                    may_hold_node(layout)
                        ? NOTE(NOTE_WHOLE_NODE_ASKED, layout->type, option, layout->offer.cpus)
                        : whole_node_needed(layout, option, layout->type->cpus));
        stop_spreading(sizing, option);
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
    if (free_to_spread && most_nodes_to_ask(layout) >= layout->nodes) {
        layout->nodes = layout->min_nodes = layout->max_nodes = most_nodes_to_ask(layout);
        sizing->pinned = layout->shape->min_nodes < layout->shape->max_nodes;
    }
    int64_t units = layout_even_units(layout);
    int64_t node_mib = count_times(units, unit_mib);
    const char *option =
        is_set(sizing_request(sizing)->mem_per_gpu_mib) ? "--mem-per-gpu" : "--mem-per-cpu";
    int64_t share =
        cpus_to_raise_into(layout) / units / layout->unit_cpus_step * layout->unit_cpus_step;
    share = count_max(layout->unit_cpus, count_min(share, raised));
    if (sizing->pinned || share > layout->unit_cpus || !layout_is_whole(layout)) {
        sizing_note(sizing,
                    whole_node_needed(layout, option, count_times(units_counted(layout), raised)));
    }
    take_whole_nodes(sizing);
    if (layout->exclusive)
        layout->unit_cpus =
            count_min(count_max(layout->unit_cpus, share), layout_most_unit_cpus(layout));

    int64_t memory_mib = layout->offer.memory_mib;
    if (!layout_is_whole(layout) && node_mib <= memory_mib)
        layout->unit_memory_mib = unit_mib;
    int64_t step_mib = layout->unit_cpus * (memory_mib / layout_cpus_for(layout, units));
    /* Memory by the CPU does not come with the cores of --core-spec. */
    if (is_set(sizing_request(sizing)->mem_per_cpu_mib) && sizing_request(sizing)->spare_cores > 0)
        memory_mib = memory_mib / layout->node_cpus * cpus_to_raise_into(layout);
    if (node_mib > memory_mib) {
        sizing_note(sizing, NOTE(NOTE_CAPPED_AT_NODE, type, NULL, node_mib, memory_mib));
        bool short_of_nodes = free_to_spread && layout->shape->max_nodes > layout->offer.nodes;
        sizing->fit = short_of_nodes ? FIT_SHORT_NODES : FIT_CAPPED;
    } else if (step_mib < unit_mib && is_set(sizing_request(sizing)->mem_per_cpu_mib)) {
        sizing_note(sizing,
                    NOTE(NOTE_WHOLE_NODE_STEPS, type, NULL, layout->unit_cpus, step_mib, unit_mib));
    }
}

/* On more nodes than --gpus, srun fails on 22.05, and later releases add GPUs. A job may go there
 * only if its memory takes it there as typed, which that of an exclusive job never does. */
static int64_t most_nodes_for_raise(const struct layout *layout, int64_t unit_mib)
{
    struct layout typed = *layout;
    typed.unit_memory_mib = layout->exclusive ? 0 : unit_mib;
    return shape_has_fewer_gpus(layout->shape, layout_nodes_needed(&typed))
               ? layout->max_nodes
               : most_nodes_to_ask(layout);
}

/* Rule 7. */
void cover_unit_memory(struct sizing *sizing, int64_t unit_mib, int64_t ratio_mib)
{
    struct layout *layout = &sizing->layout;
    const struct request *request = sizing_request(sizing);
    struct layout raised = *layout;
    if (divide_up(unit_mib, ratio_mib) > layout->unit_cpus)
        raised.unit_cpus = round_up(divide_up(unit_mib, ratio_mib), layout->unit_cpus_step);
    raised.unit_memory_mib = round_up(unit_mib, raised.unit_cpus);
    raised.nodes = layout_nodes_needed(&raised);
    if (raised.nodes > layout->nodes)
        sizing->fit = FIT_MORE_NODES;
    bool too_wide =
        raised.unit_cpus > layout_most_unit_cpus(layout) ||
        (request->spare_cores > 0 &&
         count_times(raised.unit_cpus, layout_even_units(&raised)) > cpus_to_raise_into(layout));
    bool needs_nodes = raised.nodes > most_nodes_for_raise(layout, unit_mib);
    if (needs_nodes || (raised.unit_cpus > layout->unit_cpus && too_wide)) {
        overflow(sizing, raised.unit_cpus, unit_mib, needs_nodes);
        return;
    }
    const char *unit = layout_unit_name(layout);
    if (raised.unit_cpus > layout->unit_cpus) {
        sizing_note(sizing, is_set(request->mem_per_gpu_mib)
                                ? NOTE(NOTE_RAISED_FOR_GPU, layout->type, unit, ratio_mib,
                                       request->mem_per_gpu_mib, raised.unit_cpus)
                                : NOTE(NOTE_RAISED_FOR_TASK, layout->type, unit, ratio_mib,
                                       unit_mib, raised.unit_cpus));
    }
    *layout = raised;
}
