/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/plan/layout.h"

#include "core/plan/notes.h"
#include "core/syntax/gres.h"

/* Slurm then deals out those CPUs as if they were further tasks, a core at a time. */
static bool mincpus_adds_cpus(const struct request *request)
{
    return release_has(request->release, QUIRK_MINCPUS_ADDS_CPUS) &&
           request_has_mincpus_above_task(request) && !request->overcommit &&
           (request->ntasks_per_node <= 0 || request->cpus_per_task <= 1);
}

/* Under CR_CPU, --ntasks-per-core=1 takes whole cores, of so many threads, but is not charged them.
 */
static int64_t threads_blocked(const struct layout *layout)
{
    const struct request *request = layout->shape->request;
    bool blocks = layout->type->cores > 0 && request->ntasks_per_core == 1 &&
                  request->threads_per_core != 1 && !request->overcommit && !layout->unit_is_gpu;
    return blocks ? count_max(layout->type->cpus / layout->type->cores, 1) : 1;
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
    layout->units = request->overcommit ? (struct spread){UNSET, 1} : shape->tasks;
    layout->unit_cpus = count_max(request->cpus_per_task, 1);
    /* With no task count, --mincpus gives each node room for as many tasks as it makes. */
    if (shape->tasks_implied && !request->overcommit)
        layout->units.per_node = count_max(request->min_cpus_per_node / layout->unit_cpus, 1);
    else if (mincpus_adds_cpus(request))
        layout->least_cpus = request->min_cpus_per_node / layout->core_cpus * layout->core_cpus;
    layout->unit_gpus = request->overcommit ? 0 : shape->gpus_per_task;
    /* On 22.05 a step whose tasks would share a core never starts. */
    layout->unit_cpus_step = count_max(layout->core_cpus, threads_blocked(layout));
    if (has_one_task_a_core(layout->offer.partition, request))
        layout->unit_cpus = round_up(layout->unit_cpus, layout->core_cpus);
}

int64_t layout_room(const struct layout *layout)
{
    int64_t room =
        divide_down(layout->node_cpus, round_up(layout->unit_cpus, threads_blocked(layout)));
    if (layout->unit_gpus)
        room = count_min(room, divide_down(layout->gpu_room, layout->unit_gpus));
    if (layout->unit_memory_mib)
        room = count_min(room, divide_down(layout->offer.memory_mib, layout->unit_memory_mib));
    return room;
}

static int64_t nodes_for(struct spread spread, int64_t room)
{
    if (is_set(spread.per_node) ? spread.per_node > room : room == 0)
        return INT64_MAX;
    return is_set(spread.total) ? divide_up(spread.total, value_or(spread.per_node, room)) : 1;
}

/* Tasks that need a CPU each, although they are not the units. */
static bool has_other_tasks(const struct layout *layout)
{
    return layout->unit_is_gpu && !layout->shape->request->overcommit;
}

int64_t layout_nodes_needed(const struct layout *layout)
{
    int64_t nodes = count_max(layout->nodes, nodes_for(layout->units, layout_room(layout)));
    if (layout->most_listed > layout_room(layout))
        return INT64_MAX;
    if (has_other_tasks(layout))
        nodes = count_max(nodes, nodes_for(layout->shape->tasks, layout->node_cpus));
    return count_max(nodes, nodes_for(layout->shape->gpus, layout->gpu_room));
}

int64_t layout_fewest_units(const struct layout *layout)
{
    /* Larger nodes can leave it fewer. */
    bool outdone = layout->offer.most_cpus > layout->offer.cpus && !layout->unit_gpus;
    int64_t room = outdone ? layout->offer.most_cpus / layout->unit_cpus : layout_room(layout);
    int64_t fewest = spread_fewest(layout->units, layout->max_nodes, room);
    /* Planes are dealt out without regard to --ntasks-per-node. */
    int64_t plane = layout->shape->request->plane_size;
    if (plane > 1 && is_set(layout->units.per_node) && layout->max_nodes > 1 &&
        !layout->unit_is_gpu)
        fewest -= fewest % plane;
    return count_max(fewest, layout->least_units);
}

int64_t layout_most_units(const struct layout *layout)
{
    if (layout->most_listed)
        return layout->most_listed;
    if (layout->trims_places)
        return divide_up(layout->units.total, layout->nodes);
    return spread_most(layout->units, layout->nodes, layout_room(layout), layout->least_units);
}

int64_t layout_even_units(const struct layout *layout)
{
    if (layout->most_listed)
        return layout->most_listed;
    return value_or(layout->units.per_node, divide_up(layout->units.total, layout->nodes));
}

int64_t layout_most_gpus(const struct layout *layout)
{
    if (layout->unit_gpus)
        return count_times(layout_most_units(layout), layout->unit_gpus);
    return spread_most(layout->shape->gpus, layout->nodes, layout->gpu_room, 1);
}

int64_t layout_cpus_for(const struct layout *layout, int64_t units)
{
    if (layout->exclusive)
        return layout->node_cpus;
    units = count_max(units, layout->least_cpus / layout->unit_cpus);
    return round_up(count_times(units, layout->unit_cpus), layout->core_cpus);
}

int64_t layout_threads(const struct layout *layout, int64_t cpus)
{
    return count_times(divide_up(cpus, layout->core_cpus), layout->type->threads_per_core);
}

int64_t layout_typed_cpus(const struct layout *layout)
{
    const struct request *request = layout->shape->request;
    if (layout->exclusive || layout->type->threads_per_core == 1)
        return layout_total_cpus(layout);
    return count_times(spread_total(layout->units, layout->nodes),
                       layout->unit_is_gpu ? request->cpus_per_gpu
                                           : count_max(request->cpus_per_task, 1));
}

/* Slurm fills one node after another, leaving each of the rest its least. */
int64_t layout_total_cpus(const struct layout *layout)
{
    int64_t most = layout_most_units(layout);
    int64_t least = count_max(layout->least_units, layout->least_cpus / layout->unit_cpus);
    least = is_set(layout->units.per_node) ? most : count_min(least, most);
    if (layout->trims_places)
        least = layout->units.total / layout->nodes;
    if (least == most)
        return count_times(layout->nodes, layout_cpus_for(layout, most));
    int64_t spare = count_max(layout->units.total - layout->nodes * least, 0);
    int64_t full = count_min(spare / (most - least), layout->nodes - 1);
    return full * layout_cpus_for(layout, most) +
           layout_cpus_for(layout, least + spare - full * (most - least)) +
           (layout->nodes - full - 1) * layout_cpus_for(layout, least);
}

int64_t layout_memory_a_thread(const struct layout *layout, const struct request *job)
{
    if (job->mem_per_cpu_mib > 0)
        return divide_up(count_times(job->mem_per_cpu_mib, layout->core_cpus),
                         layout->type->threads_per_core);
    int64_t units = layout_fewest_units(layout);
    int64_t gpus =
        layout->unit_gpus ? count_times(units, layout->unit_gpus) : layout_most_gpus(layout);
    int64_t mib = job->mem_per_gpu_mib > 0 ? count_times(job->mem_per_gpu_mib, gpus)
                                           : count_max(job->mem_mib, 0);
    return divide_up(mib, layout_threads(layout, layout_cpus_for(layout, units)));
}

static void find_spare_places(struct layout *layout)
{
    struct spread units = layout->units;
    layout->spare_places = !layout->unit_is_gpu && is_set(units.total) && is_set(units.per_node) &&
                           count_times(units.per_node, layout->max_nodes) > units.total;
    layout->trims_places =
        layout->spare_places && release_has(layout->shape->request->release, QUIRK_TRIMS_PLACES);
}

void layout_cap_units(struct layout *layout)
{
    layout->units.per_node = layout_even_units(layout);
    find_spare_places(layout);
}

static bool check_gres(const struct layout *layout, struct note *refusal)
{
    const struct offer *offer = &layout->offer;
    const struct node_type *type = layout->type;
    const struct named_gres *named = &offer->terms->gres;
    int64_t gpus = layout->shape->gpus_to_hold;
    if (gpus > offer->gpus && offer->gpus < type->gpus) {
        return refuse(refusal, NOTE(NOTE_TOO_MANY_OF_MODEL, type, NULL, gpus, offer->gpus));
    }
    if (gpus > offer->gpus)
        return refuse(refusal, NOTE(NOTE_TOO_MANY_GPUS, type, NULL, gpus, offer->gpus));
    if (gpus > layout->gpu_room) {
        return refuse(refusal, NOTE(NOTE_TOO_MUCH_GPU_MEMORY, type, NULL,
                                    layout->shape->request->mem_per_gpu_mib, gpus,
                                    offer->memory_mib, offer->memory_mib / gpus));
    }
    const struct resource *lacking = lacking_resource(named, type);
    return !lacking ||
           refuse(refusal, NOTE(NOTE_TOO_MANY_RESOURCES, type, lacking->name, lacking->count,
                                node_type_resources(type, lacking->name)));
}

static bool check_exclusive(const struct layout *layout, struct note *refusal)
{
    const struct request *request = layout->shape->request;
    const struct partition *partition = layout->offer.partition;
    int64_t limit = partition->limits.cpus_per_node;
    bool takes_node = request->exclusive || (request->exclusive_to_owner &&
                                             release_has(request->release, QUIRK_OWNER_TAKES_NODE));
    return !takes_node || limit <= 0 || layout->type->cpus <= limit ||
           refuse(refusal, NOTE(NOTE_EXCLUSIVE_BEYOND_LIMIT, layout->type, partition->name,
                                layout->type->cpus, limit));
}

static bool check_cpus(const struct layout *layout, struct note *refusal)
{
    const struct request *request = layout->shape->request;
    const struct node_type *type = layout->type;
    int64_t room = layout->node_cpus;
    if (request->cpus_per_gpu > 0) {
        int64_t gpus = layout->shape->gpus_to_hold;
        int64_t cpus = count_times(request->cpus_per_gpu, gpus);
        if (cpus > room)
            return refuse(
                refusal, NOTE(NOTE_TOO_MANY_CPUS, type, "--cpus-per-gpu", cpus, room, room / gpus));
    }
    if (layout->unit_cpus > room) {
        return refuse(refusal,
                      NOTE(NOTE_TASK_TOO_WIDE, type, "--cpus-per-task", layout->unit_cpus, room));
    }
    int64_t task_cpus = layout->unit_is_gpu ? 1 : layout->unit_cpus;
    int64_t cpus = count_times(value_or(layout->shape->tasks.per_node, 1), task_cpus);
    if (cpus > room && !request->overcommit) {
        return refuse(refusal, NOTE(NOTE_TOO_MANY_CPUS, type, "--ntasks-per-node", cpus, room,
                                    room / task_cpus));
    }
    if (request->min_cpus_per_node > room) {
        return refuse(
            refusal, NOTE(NOTE_TASK_TOO_WIDE, type, "--mincpus", request->min_cpus_per_node, room));
    }
    return true;
}

static bool follow_list(struct layout *layout, struct note *refusal)
{
    const struct shape *shape = layout->shape;
    if (!shape->most_listed || layout->unit_is_gpu || shape->request->overcommit)
        return true;
    int64_t room = layout_room(layout);
    if (shape->most_listed > room)
        return refuse(refusal,
                      NOTE(NOTE_LISTED_TOO_OFTEN, layout->type, NULL, shape->most_listed, room));
    layout->least_units = shape->fewest_listed;
    layout->most_listed = shape->most_listed;
    return true;
}

static bool check_fit(const struct layout *layout, struct spread spread, int64_t room,
                      const char *name, struct note *refusal)
{
    int64_t nodes = nodes_for(spread, room);
    if (nodes <= layout->max_nodes || nodes > layout->offer.nodes)
        return true;
    room = value_or(spread.per_node, room);
    return refuse(refusal, NOTE(NOTE_TOO_MANY_TASKS, layout->type, name, layout->max_nodes, room,
                                spread.total, nodes, room * layout->max_nodes));
}

static bool count_nodes(struct layout *layout, struct note *refusal)
{
    const struct node_type *type = layout->type;
    if (!check_fit(layout, layout->units, layout_room(layout), layout_unit_name(layout), refusal) ||
        !check_fit(layout, layout->shape->gpus, layout->gpu_room, "GPU", refusal))
        return false;
    if (has_other_tasks(layout) &&
        !check_fit(layout, layout->shape->tasks, layout->node_cpus, "task", refusal))
        return false;
    layout->nodes = layout_nodes_needed(layout);
    int64_t most = count_min(layout->offer.nodes, layout->offer.max_nodes);
    if (layout->nodes > most || layout->nodes > layout->max_nodes) {
        return refuse(refusal, NOTE(NOTE_TOO_MANY_NODES, type, NULL, layout->nodes, most,
                                    most * layout->node_cpus));
    }
    layout->max_nodes = count_min(layout->max_nodes, most);
    find_spare_places(layout);
    return true;
}

/* Slurm gives MinNodes to a job that has no count of its own, and tasks and GPUs enough. */
static void follow_min_nodes(struct layout *layout)
{
    const struct shape *shape = layout->shape;
    layout->nodes = layout->min_nodes = count_max(layout->nodes, layout->offer.min_nodes);
    int64_t most =
        count_min(value_or(shape->tasks.total, INT64_MAX), value_or(shape->gpus.total, INT64_MAX));
    if (shape->request->max_nodes <= 0)
        layout->max_nodes = count_max(layout->max_nodes, count_min(layout->nodes, most));
}

bool layout_start(struct layout *layout, const struct shape *shape, const struct offer *offer,
                  struct note *refusal)
{
    const struct request *request = shape->request;
    const struct node_type *type = offer->type;
    int64_t core_cpus = usable_threads(type, request);
    int64_t ratio_mib = ratio_for(offer->mem_per_cpu_mib, type, request);
    *layout = (struct layout){
        .shape = shape,
        .offer = *offer,
        .type = type,
        .core_cpus = core_cpus,
        .node_cpus = divide_down(offer->cpus, type->threads_per_core) * core_cpus,
        .ratio_mib = offer->terms->lenient ? with_slack(ratio_mib) : ratio_mib,
        .unit_cpus_step = 1,
        .gpu_room =
            count_min(offer->gpus, divide_down(offer->memory_mib, request->mem_per_gpu_mib)),
        .nodes = shape->min_nodes,
        .max_nodes = shape->max_nodes,
        .least_units = 1,
        .exclusive = request->exclusive || offer->partition->whole_nodes,
    };
    choose_units(layout);
    follow_min_nodes(layout);
    if (request->mem_mib > offer->memory_mib) {
        return refuse(refusal,
                      NOTE(NOTE_TOO_MUCH_MEMORY, type, NULL, request->mem_mib, offer->memory_mib));
    }
    if (!check_gres(layout, refusal) || !check_exclusive(layout, refusal))
        return false;
    if (check_cpus(layout, refusal))
        return follow_list(layout, refusal) && count_nodes(layout, refusal);
    if (offer->cpus < type->cpus && offer->partition->limits.cpus_per_node > 0)
        *refusal = NOTE(NOTE_BEYOND_CPU_LIMIT, type, offer->partition->name, refusal->figures[0],
                        refusal->figures[1]);
    return false;
}

bool layout_fit_cpu_memory(struct layout *layout, struct note *refusal)
{
    int64_t mib = layout->shape->request->mem_per_cpu_mib;
    if (mib <= 0)
        return true;
    int64_t unit_cpus = layout->unit_is_gpu ? layout->unit_cpus
                                            : count_max(layout->shape->request->cpus_per_task, 1);
    layout->unit_memory_mib = count_times(mib, unit_cpus);
    int64_t nodes = layout_nodes_needed(layout);
    if (nodes <= layout->max_nodes &&
        count_times(mib, layout->least_cpus) <= layout->offer.memory_mib) {
        layout->nodes = nodes;
        return true;
    }
    layout->nodes = layout->max_nodes;
    int64_t cpus = count_max(count_times(layout_even_units(layout), unit_cpus), layout->least_cpus);
    return refuse(refusal,
                  NOTE(NOTE_TOO_MUCH_CPU_MEMORY, layout->type, NULL, mib, cpus,
                       layout->offer.memory_mib, divide_down(layout->offer.memory_mib, cpus)));
}
