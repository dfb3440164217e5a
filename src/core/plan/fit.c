/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/plan/fit.h"

#include "core/policy/bounds.h"

#include <strings.h>

/* The type's resource of the entry's name, or NULL. */
static const struct resource *find_resource(const struct node_type *type, const struct gres *entry)
{
    for (size_t i = 0; i < type->resource_count; i++) {
        if (gres_is(entry, type->resources[i].name))
            return &type->resources[i];
    }
    return NULL;
}

/* How many of the entry's GPU model, or of its other resource, a node has. */
static int64_t count_on(const struct node_type *type, const struct gres *entry)
{
    if (!gres_is(entry, GRES_GPU)) {
        const struct resource *resource = find_resource(type, entry);
        return resource ? resource->count : 0;
    }
    for (size_t i = 0; entry->model && i < type->gpu_models.count; i++) {
        const char *model = type->gpu_models.names[i];
        if (strncasecmp(model, entry->model, entry->model_length) == 0 &&
            !model[entry->model_length])
            return type->gpu_model_counts[i];
    }
    return 0;
}

struct named_gres named_gres_of(const struct cluster *cluster, const struct request *request)
{
    struct named_gres named = {.count = 0};
    const char *lists[] = {request->gres_per_node, request->gres_per_job, request->gres_per_task,
                           request->gres_per_socket};
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
        struct gres entry;
        for (int read = 0; read < NAMED_GRES_MAX && gres_next(&lists[i], &entry); read++) {
            size_t t = 0;
            while (t < cluster->type_count && count_on(&cluster->types[t], &entry) == 0)
                t++;
            if (t == cluster->type_count || entry.count <= 0 || named.count == NAMED_GRES_MAX)
                continue;
            if (!gres_is(&entry, GRES_GPU))
                entry.name = find_resource(&cluster->types[t], &entry)->name;
            entry.count = i == 0 ? entry.count : 1;
            named.items[named.count++] = entry;
        }
    }
    return named;
}

/* Where a model falls short, only its own count, so that the job does not fit. */
static int64_t gpus_of_models(const struct node_type *type, const struct named_gres *gres)
{
    int64_t gpus = 0;
    for (const struct gres *entry = gres->items; entry < gres->items + gres->count; entry++) {
        if (!gres_is(entry, GRES_GPU))
            continue;
        if (count_on(type, entry) < entry->count)
            return count_on(type, entry);
        gpus += count_on(type, entry);
    }
    return within(type->gpus, gpus);
}

struct node node_of(const struct partition *partition, const struct node_type *type,
                    const struct request *request, const struct named_gres *gres, bool with_limits)
{
    struct partition_limits limits = partition->limits;
    if (!with_limits)
        limits.mem_per_node_mib = limits.min_nodes = limits.max_nodes = 0;
    /* Slurm does not hold memory by the GPU against MaxMemPerNode. */
    if (request->mem_per_gpu_mib > 0)
        limits.mem_per_node_mib = 0;
    int64_t core_cpus = within(type->threads_per_core, request->threads_per_core);
    int64_t cpus = type->cpus / type->threads_per_core * core_cpus;
    if (request->threads_per_core == 1 ||
        (request->ntasks_per_core == 1 && request->cpus_per_task <= 1))
        cpus = within(cpus, type->cores);
    /* Threads that the job leaves idle do not count against MaxCPUsPerNode. */
    int64_t allowed = count_max(within(cpus, limits.cpus_per_node) / core_cpus, 1) * core_cpus;
    return (struct node){
        .type = type,
        .partition = partition,
        .core_cpus = core_cpus,
        .cpus = allowed,
        .memory_mib = within(type->memory_mib, limits.mem_per_node_mib),
        .gpus = gpus_of_models(type, gres),
        .cpus_limited = within(type->cpus, limits.cpus_per_node) < type->cpus ||
                        allowed / core_cpus * type->threads_per_core < type->cpus,
        .min_nodes = count_max(limits.min_nodes, 1),
        .max_nodes = within(POLICY_NODES_MAX, limits.max_nodes),
    };
}

/* Each check returns false, and says why, where the job does not fit. */
static bool fail(struct note *why, struct note note)
{
    *why = note;
    return false;
}

static bool check_gres(const struct layout *layout, const struct named_gres *gres, struct note *why)
{
    const struct node *node = &layout->node;
    int64_t gpus = layout->shape->gpus_to_hold;
    if (gpus > 0 && node->gpus == 0)
        return fail(why, NOTE(NOTE_NO_GPUS, .gpus = node->type->gpus));
    if (gpus > node->gpus)
        return fail(
            why, NOTE(node->gpus < node->type->gpus ? NOTE_TOO_MANY_OF_MODEL : NOTE_TOO_MANY_GPUS,
                      .asked = gpus, .limit = node->gpus));
    for (const struct gres *entry = gres->items; entry < gres->items + gres->count; entry++) {
        if (!gres_is(entry, GRES_GPU) && count_on(node->type, entry) < entry->count)
            return fail(why, NOTE(NOTE_TOO_MANY_RESOURCES, .name = entry->name,
                                  .asked = entry->count, .limit = count_on(node->type, entry)));
    }
    return true;
}

static bool check_memory(const struct layout *layout, struct note *why)
{
    const struct request *request = layout->shape->request;
    int64_t limit_mib = layout->node.memory_mib;
    int64_t gpus = layout->shape->gpus_to_hold;
    if (request->mem_mib > limit_mib)
        return fail(
            why, NOTE(NOTE_TOO_MUCH_MEMORY, .asked_mib = request->mem_mib, .limit_mib = limit_mib));
    return gpus <= layout_gpu_room(layout) ||
           fail(why, NOTE(NOTE_TOO_MUCH_GPU_MEMORY, .asked_mib = request->mem_per_gpu_mib,
                          .gpus = gpus, .limit_mib = limit_mib, .each_mib = limit_mib / gpus));
}

/* `count` times `cpus` on one node, where `option` gives one of the two. */
static bool check_node_cpus(const struct layout *layout, const char *option, int64_t count,
                            int64_t cpus, struct note *why)
{
    const struct node *node = &layout->node;
    struct note note =
        NOTE(cpus == 1 && strcmp(option, "--ntasks-per-node") != 0 ? NOTE_TASK_TOO_WIDE
                                                                   : NOTE_TOO_MANY_CPUS,
             .name = option, .asked = count_times(count_max(count, 0), cpus), .limit = node->cpus,
             .each = divide_down(node->cpus, cpus));
    if (node->cpus_limited && node->partition->limits.cpus_per_node > 0) {
        note.code = NOTE_BEYOND_CPU_LIMIT;
        note.name = node->partition->name;
    }
    return note.asked <= node->cpus || fail(why, note);
}

static bool check_cpus(const struct layout *layout, struct note *why)
{
    const struct shape *shape = layout->shape;
    const struct request *request = shape->request;
    const struct node *node = &layout->node;
    int64_t limit = within(node->type->cpus, node->partition->limits.cpus_per_node);
    if (request->exclusive && limit < node->type->cpus)
        return fail(why, NOTE(NOTE_EXCLUSIVE_BEYOND_LIMIT, .name = node->partition->name,
                              .asked = node->type->cpus, .limit = limit));
    int64_t task_cpus = layout->unit_is_gpu ? 1 : layout->unit_cpus;
    int64_t tasks = request->overcommit ? 1 : shape->tasks.per_node;
    return check_node_cpus(layout, "--cpus-per-gpu", request->cpus_per_gpu, shape->gpus_to_hold,
                           why) &&
           check_node_cpus(layout, "--cpus-per-task", task_cpus, 1, why) &&
           check_node_cpus(layout, "--ntasks-per-node", tasks, task_cpus, why) &&
           check_node_cpus(layout, "--mincpus", request->min_cpus_per_node, 1, why);
}

/* Why a job whose every node would fit needs more of them than it can have. */
static struct note too_few_nodes(const struct layout *layout)
{
    const struct shape *shape = layout->shape;
    int64_t most = layout->max_nodes;
    if (layout->nodes > layout->node.max_nodes || most < layout->node.min_nodes)
        return NOTE(NOTE_TOO_MANY_NODES, .asked = layout->nodes, .limit = layout->node.max_nodes,
                    .given = layout->node.max_nodes * layout->node.cpus);
    bool for_gpus = spread_nodes(shape->gpus, layout_gpu_room(layout)) == layout->nodes;
    bool for_units = spread_nodes(layout->units, layout_room(layout)) == layout->nodes;
    struct spread spread = for_units ? layout->units : for_gpus ? shape->gpus : shape->tasks;
    int64_t room = for_units  ? layout_room(layout)
                   : for_gpus ? layout_gpu_room(layout)
                              : layout->node.cpus;
    room = value_or(spread.per_node, room);
    return NOTE(NOTE_TOO_MANY_TASKS, .nodes = most, .each = room, .given = layout->nodes,
                .asked = spread_total(spread, most), .limit = count_times(room, most),
                .unit = for_units  ? layout_unit_name(layout)
                        : for_gpus ? "GPU"
                                   : "task");
}

static struct note too_much_cpu_memory(struct layout layout)
{
    int64_t mib = layout.shape->request->mem_per_cpu_mib;
    layout.nodes = layout.max_nodes;
    int64_t cpus = count_times(layout_even_units(&layout), layout_typed_unit_memory(&layout) / mib);
    return NOTE(NOTE_TOO_MUCH_CPU_MEMORY, .asked_mib = mib, .asked = cpus,
                .limit_mib = layout.node.memory_mib,
                .each_mib = divide_down(layout.node.memory_mib, cpus));
}

static enum fit fit_across_nodes(const struct layout *layout, struct note *why)
{
    const struct request *request = layout->shape->request;
    const struct node *node = &layout->node;
    struct layout full =
        layout_with_units(*layout, layout->unit_cpus, layout_typed_unit_memory(layout));
    if (layout_fits(&full)) {
        int64_t whole_mib = count_max(count_times(request->mem_per_cpu_mib, node->cpus),
                                      count_times(request->mem_per_gpu_mib, node->type->gpus));
        return layout->exclusive && whole_mib > node->memory_mib ? FIT_SHORT : FIT_ALL;
    }
    *why = layout_fits(layout) ? too_much_cpu_memory(*layout) : too_few_nodes(layout);
    if (layout_fits(layout) && node->partition->caps_memory)
        return FIT_CAPPED;
    return full.nodes < INT64_MAX && layout->max_nodes > 1 ? FIT_PART : FIT_NONE;
}

enum fit fit_of(const struct layout *layout, const struct named_gres *gres, struct note *why)
{
    bool node_fits =
        check_gres(layout, gres, why) && check_memory(layout, why) && check_cpus(layout, why);
    enum fit fit = node_fits ? fit_across_nodes(layout, why) : FIT_NONE;
    why->type = layout->node.type->name;
    return fit;
}

struct note closer_misfit(struct note first, struct note second)
{
    if (second.code != first.code)
        return second.code > first.code ? second : first;
    return second.limit > first.limit || second.limit_mib > first.limit_mib ? second : first;
}
