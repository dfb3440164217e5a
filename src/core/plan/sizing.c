/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/plan/sizing.h"

#include "core/plan/notes.h"

struct sizing {
    struct plan *plan;
    struct layout layout;
    const struct request *request;
    struct choices choices;
    enum fit fit;
    int64_t unit_tasks; /* that share a unit which is a GPU */
    bool whole_node;    /* by rule 8 */
    bool pinned;
};

static void note(struct sizing *sizing, struct note reason)
{
    plan_note(sizing->plan, reason);
}

static void pin_nodes(struct sizing *sizing)
{
    sizing->pinned |= !layout_nodes_fixed(&sizing->layout);
    sizing->layout.max_nodes = sizing->layout.nodes;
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
    if (even && layout->node_cpus % (units * layout->unit_cpus_step) == 0) {
        layout->unit_cpus = layout->node_cpus / units;
        layout->least_units = units;
        return;
    }
    layout->exclusive = true;
    if (layout->type->gpus > layout->shape->gpus_to_hold) {
        note(sizing,
             NOTE(NOTE_ALL_GPUS_HELD, layout->type, NULL, layout->type->gpus, layout->node_cpus));
    }
}

/* Where --cpus-per-gpu gives fewer CPUs than there are tasks, some releases add CPUs and others add
 * nodes. */
static void give_tasks_a_cpu(struct sizing *sizing)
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
    int64_t busiest = count_times(layout_even_units(layout), sizing->unit_tasks);
    if (busiest <= layout->node_cpus) {
        layout->unit_cpus = sizing->unit_tasks;
        note(sizing, NOTE(NOTE_RAISED_FOR_TASKS, layout->type, NULL, layout->unit_cpus));
        return;
    }
    note(sizing, NOTE(NOTE_WHOLE_NODE_NEEDED, layout->type, "A CPU for each task", busiest,
                      layout->node_cpus));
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
static void stop_spreading(struct sizing *sizing, const char *option)
{
    struct layout *layout = &sizing->layout;
    if (layout_nodes_fixed(layout) ||
        (layout->shape->node_range && !is_set(layout->shape->tasks.total) &&
         !is_set(layout->units.total)))
        return;
    layout->nodes =
        count_max(layout->nodes, count_min(nodes_for_socket_limit(sizing), layout->max_nodes));
    pin_nodes(sizing);
    note(sizing, NOTE(NOTE_NODES_PINNED, layout->type, option, layout->nodes));
}

/* Slurm can be made to give each node an even share of tasks, but not of GPUs. */
static void spread_evenly(struct layout *layout)
{
    if (!layout->unit_is_gpu && !is_set(layout->units.per_node) &&
        layout->shape->request->ntasks_per_gpu <= 0)
        layout->least_units = layout->units.total / layout->nodes;
}

/* Rules 5 and 6: gives every node `cpus`. True if that raised the CPUs of a unit. */
static bool cover(struct sizing *sizing, int64_t cpus, const char *option)
{
    struct layout *layout = &sizing->layout;
    if (layout_cpus_for(layout, layout_fewest_units(layout)) >= cpus)
        return false;
    stop_spreading(sizing, option);
    spread_evenly(layout);
    int64_t fewest = layout_fewest_units(layout);
    if (layout_cpus_for(layout, fewest) >= cpus)
        return false;
    int64_t raised =
        round_up(divide_up(round_up(cpus, layout->core_cpus), fewest), layout->unit_cpus_step);
    int64_t busiest = count_times(layout_even_units(layout), raised);
    if (busiest <= layout->node_cpus) {
        layout->unit_cpus = raised;
        return true;
    }
    note(sizing, NOTE(NOTE_WHOLE_NODE_NEEDED, layout->type, option, busiest, layout->node_cpus));
    take_whole_nodes(sizing);
    return false;
}

/* Releases disagree on what --mincpus alone gives, and agree on CPUs per task. */
static void cover_mincpus(struct sizing *sizing)
{
    struct layout *layout = &sizing->layout;
    int64_t cpus = sizing->request->min_cpus_per_node;
    if (cpus <= layout_cpus_for(layout, value_or(layout->units.per_node, 1)))
        return;
    if (cover(sizing, cpus, "--mincpus")) {
        note(sizing, NOTE(NOTE_RAISED_FOR_MINCPUS, layout->type, layout_unit_name(layout), cpus,
                          layout->unit_cpus));
    }
    layout->least_units = count_min(layout->least_units, divide_up(cpus, layout->unit_cpus));
}

static void cover_node_memory(struct sizing *sizing, int64_t memory_mib, const char *option)
{
    const struct layout *layout = &sizing->layout;
    int64_t cpus = count_min(divide_up(memory_mib, layout->ratio_mib), layout->node_cpus);
    if (cover(sizing, cpus, option)) {
        note(sizing, NOTE(NOTE_RAISED_FOR_MEMORY, layout->type, layout_unit_name(layout),
                          memory_mib, cpus, layout->ratio_mib, layout->unit_cpus));
    }
}

static void cover_all_memory(struct sizing *sizing, const char *option)
{
    struct layout *layout = &sizing->layout;
    if (!layout_is_whole(layout)) {
        note(sizing, NOTE(NOTE_WHOLE_NODE_ASKED, layout->type, option, layout->type->cpus));
        stop_spreading(sizing, option);
        take_whole_nodes(sizing);
    }
    sizing->whole_node = true;
}

/* The raised units do not fit on the nodes that the job may have. It gets as many whole nodes as
 * can help, and each unit as many CPUs as its node can spare, since a step's memory follows them.
 */
static void overflow(struct sizing *sizing, int64_t raised, int64_t unit_mib)
{
    struct layout *layout = &sizing->layout;
    const struct node_type *type = layout->type;
    bool free_to_spread = !is_set(layout->units.per_node);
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
        note(sizing, NOTE(NOTE_WHOLE_NODE_NEEDED, type, option, count_times(units, raised),
                          layout->node_cpus));
    }
    take_whole_nodes(sizing);
    layout->unit_cpus = count_max(layout->unit_cpus, share);

    int64_t step_mib = layout->unit_cpus * (type->memory_mib / layout->node_cpus);
    if (node_mib > type->memory_mib) {
        note(sizing, NOTE(NOTE_CAPPED_AT_NODE, type, NULL, node_mib, type->memory_mib));
        bool short_of_nodes = free_to_spread && layout->shape->max_nodes > type->nodes;
        sizing->fit = short_of_nodes ? FIT_SHORT_NODES : FIT_CAPPED;
    } else if (step_mib < unit_mib && is_set(sizing->request->mem_per_cpu_mib)) {
        note(sizing,
             NOTE(NOTE_WHOLE_NODE_STEPS, type, NULL, layout->unit_cpus, step_mib, unit_mib));
    }
}

/* Rule 7: gives every unit `unit_mib`, where a CPU brings `ratio_mib`. */
static void cover_unit_memory(struct sizing *sizing, int64_t unit_mib, int64_t ratio_mib)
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
    if (raised.nodes > layout->max_nodes) {
        overflow(sizing, raised.unit_cpus, unit_mib);
        return;
    }
    const char *unit = layout_unit_name(layout);
    if (raised.unit_cpus > layout->unit_cpus) {
        note(sizing, is_set(request->mem_per_gpu_mib)
                         ? NOTE(NOTE_RAISED_FOR_GPU, layout->type, unit, ratio_mib,
                                request->mem_per_gpu_mib, raised.unit_cpus)
                         : NOTE(NOTE_RAISED_FOR_TASK, layout->type, unit, ratio_mib, unit_mib,
                                raised.unit_cpus));
    }
    *layout = raised;
}

/* Rule 9, for one CPU or one node. `most_mib` is what the job pays for anyway. */
static int64_t fill(struct sizing *sizing, int64_t asked_mib, int64_t most_mib, const char *each)
{
    if (asked_mib <= 0 || asked_mib >= most_mib)
        return most_mib;
    if (sizing->choices.spare_memory == SPARE_KEEP)
        return asked_mib;
    note(sizing, NOTE(NOTE_MEMORY_FILLED, sizing->layout.type, each, asked_mib, most_mib));
    return most_mib;
}

/* With -c and no task count, srun fills an exclusive node with tasks, so more CPUs for each would
 * mean fewer of them. */
static bool tasks_fill_the_node(const struct sizing *sizing)
{
    const struct request *request = sizing->request;
    return request->exclusive && request->cpus_per_task > 0 && sizing->layout.shape->tasks_implied;
}

static bool size_memory_per_cpu(struct sizing *sizing)
{
    struct layout *layout = &sizing->layout;
    const struct node_type *type = layout->type;
    int64_t whole_ratio_mib = type->memory_mib / layout->node_cpus;
    int64_t ratio_mib = layout_is_whole(layout) ? whole_ratio_mib : layout->ratio_mib;
    int64_t asked_mib = sizing->request->mem_per_cpu_mib;
    int64_t cpus = asked_mib > ratio_mib ? count_max(layout->unit_cpus, sizing->unit_tasks)
                                         : layout->unit_cpus;
    int64_t unit_mib = count_times(count_max(asked_mib, 0), cpus);
    if (asked_mib == 0) {
        cover_all_memory(sizing, "--mem-per-cpu=0");
    } else if (asked_mib > ratio_mib && sizing->choices.above_ratio == ABOVE_REFUSE) {
        return plan_refuse(sizing->plan,
                           NOTE(NOTE_ABOVE_RATIO, type, layout->unit_is_gpu ? "gpu" : "task",
                                asked_mib, ratio_mib, divide_up(unit_mib, ratio_mib)));
    } else if (asked_mib > ratio_mib &&
               (sizing->choices.above_ratio == ABOVE_CAP || tasks_fill_the_node(sizing))) {
        note(sizing, NOTE(NOTE_CAPPED_AT_RATIO, type, NULL, asked_mib, ratio_mib));
    } else if (asked_mib > 0) {
        cover_unit_memory(sizing, unit_mib, ratio_mib);
    }

    int64_t busiest = layout_cpus_for(layout, layout_most_units(layout));
    int64_t most_mib = count_min(sizing->whole_node ? whole_ratio_mib : layout->ratio_mib,
                                 type->memory_mib / busiest);
    int64_t needed_mib = divide_up(unit_mib, layout->unit_cpus);
    if (layout_is_whole(layout) && (layout->exclusive || needed_mib > most_mib))
        most_mib = whole_ratio_mib;
    if (asked_mib > ratio_mib && sizing->choices.spare_memory == SPARE_FILL)
        needed_mib = most_mib;
    if (!is_set(asked_mib))
        note(sizing, NOTE(NOTE_DEFAULT_MEMORY, type, NULL, most_mib));
    sizing->plan->job.mem_per_cpu_mib = fill(sizing, needed_mib, most_mib, "CPU");
    return true;
}

static void size_memory_per_node(struct sizing *sizing)
{
    struct layout *layout = &sizing->layout;
    int64_t asked_mib = sizing->request->mem_mib;
    if (asked_mib == 0)
        cover_all_memory(sizing, "--mem=0");
    else
        cover_node_memory(sizing, asked_mib, "--mem");

    int64_t most_mib = layout->type->memory_mib;
    int64_t fewest = layout_fewest_units(layout);
    int64_t paid_mib = count_times(layout_cpus_for(layout, fewest), layout->ratio_mib);
    if (!sizing->whole_node && !layout->exclusive && asked_mib <= paid_mib)
        most_mib = count_min(most_mib, paid_mib);
    if (is_set(layout->units.total) && !layout_nodes_fixed(layout) && !layout_is_whole(layout))
        most_mib = asked_mib;
    else if (!layout->unit_is_gpu)
        layout->least_units = fewest;
    sizing->plan->job.mem_mib = fill(sizing, asked_mib, most_mib, "node");
}

static void size_memory_per_gpu(struct sizing *sizing)
{
    struct layout *layout = &sizing->layout;
    struct request *job = &sizing->plan->job;
    int64_t gpu_mib = sizing->request->mem_per_gpu_mib;
    if (layout->unit_gpus && !layout->exclusive) {
        cover_unit_memory(sizing, count_times(gpu_mib, layout->unit_gpus), layout->ratio_mib);
    } else {
        int64_t gpus = layout->shape->gpus_by_socket ? layout->gpu_room : layout_most_gpus(layout);
        cover_node_memory(sizing, count_times(gpu_mib, gpus), "--mem-per-gpu");
    }
    /* Slurm counts the memory for every GPU of an exclusive node, and refuses if that is too much.
     */
    if (layout->exclusive && layout->gpu_room < layout->type->gpus) {
        job->mem_per_gpu_mib = UNSET;
        job->mem_mib = layout->type->memory_mib;
        if (layout->nodes > layout->shape->min_nodes)
            job->min_nodes = layout->nodes;
    }
}

/* srun works out a missing task count from the job's CPUs and its own -c, and so runs copies. A
 * batch job is told the count; srun and salloc have settled theirs before the plugin is asked. */
static bool state_tasks(struct sizing *sizing)
{
    const struct layout *layout = &sizing->layout;
    const struct request *request = sizing->request;
    struct request *job = &sizing->plan->job;
    if (request->origin == ORIGIN_INTERACTIVE && request->cpus_per_task > 0) {
        if (layout->shape->tasks_implied) {
            return plan_refuse(sizing->plan,
                               NOTE(NOTE_NEEDS_TASK_COUNT, layout->type, NULL, layout->unit_cpus,
                                    request->cpus_per_task, layout->nodes));
        }
        if (request->mem_per_cpu_mib > job->mem_per_cpu_mib) {
            note(sizing, NOTE(NOTE_STEP_KEEPS_CPUS, layout->type, NULL, request->cpus_per_task,
                              request->cpus_per_task * job->mem_per_cpu_mib, layout->unit_cpus,
                              job->mem_per_cpu_mib));
        }
    }
    if (!layout->shape->tasks_implied)
        return true;
    stop_spreading(sizing, "a task's memory");
    if (layout_nodes_fixed(layout)) {
        job->ntasks = layout->nodes;
    } else {
        job->ntasks_per_node = 1;
        job->min_nodes = layout->nodes;
    }
    return true;
}

static bool rewrite_job(struct sizing *sizing, int64_t asked_unit_cpus)
{
    const struct layout *layout = &sizing->layout;
    const struct request *request = sizing->request;
    struct request *job = &sizing->plan->job;
    job->exclusive = layout->exclusive;
    if (layout->least_units > 1 && layout->nodes > 1 && !is_set(layout->units.per_node) &&
        !layout->exclusive && !layout->unit_is_gpu)
        job->min_cpus_per_node = layout->least_units * layout->unit_cpus;
    if (layout->unit_cpus == asked_unit_cpus)
        return true;
    if (layout->unit_is_gpu || request->cpus_per_gpu > 0) {
        job->cpus_per_gpu = divide_down(layout->unit_cpus, layout->unit_cpus_step);
        if (!layout->unit_is_gpu && request->cpus_per_task > 0)
            job->cpus_per_task = layout->unit_cpus;
        return true;
    }
    job->cpus_per_task = layout->unit_cpus;
    return state_tasks(sizing);
}

enum fit plan_size(struct plan *plan, const struct shape *shape, const struct node_type *type,
                   struct choices choices)
{
    const struct request *request = shape->request;
    struct sizing sizing = {.plan = plan, .request = request, .choices = choices};
    struct layout *layout = &sizing.layout;
    plan->status = PLAN_PLANNED;
    plan->type = type;
    plan->job = *request;
    if (!layout_start(layout, shape, type, plan))
        return FIT_NONE;
    int64_t asked_unit_cpus = layout->unit_cpus;
    plan_count(plan, layout);
    plan->asked = plan->total;

    give_tasks_a_cpu(&sizing);
    cover_mincpus(&sizing);
    if (is_set(request->mem_per_gpu_mib))
        size_memory_per_gpu(&sizing);
    else if (is_set(request->mem_mib))
        size_memory_per_node(&sizing);
    else if (!size_memory_per_cpu(&sizing))
        return FIT_NONE;
    if (!rewrite_job(&sizing, asked_unit_cpus))
        return FIT_NONE;
    if (sizing.pinned)
        plan->job.min_nodes = plan->job.max_nodes = layout->nodes;

    plan_count(plan, layout);
    /* An even spread can lose less to whole cores than the first count did. */
    plan->asked.cpus = count_min(plan->asked.cpus, plan->total.cpus);
    int64_t places = count_times(value_or(layout->units.per_node, 0), layout->nodes);
    if (plan->idle_places && places > plan->tasks && !layout->exclusive) {
        plan_note(plan,
                  NOTE(NOTE_IDLE_PLACES, type, NULL, layout->units.per_node, places, plan->tasks));
    }
    return sizing.fit;
}
