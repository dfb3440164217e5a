/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Rules 4 and 9: the memory that a job gets, in each of the three forms of asking. */
#include "core/plan/steps.h"

/* Rule 9, for one CPU or one node. `most_mib` is what the job pays for anyway. */
static int64_t fill(struct sizing *sizing, int64_t asked_mib, int64_t most_mib, const char *each)
{
    if (asked_mib <= 0 || asked_mib >= most_mib)
        return most_mib;
    if (sizing->choices.spare_memory == SPARE_KEEP)
        return asked_mib;
    plan_note(sizing->plan,
              NOTE(NOTE_MEMORY_FILLED, sizing->layout.type, each, asked_mib, most_mib));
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
        sizing_cover_all_memory(sizing, "--mem-per-cpu=0");
    } else if (asked_mib > ratio_mib && sizing->choices.above_ratio == ABOVE_REFUSE) {
        return plan_refuse(sizing->plan,
                           NOTE(NOTE_ABOVE_RATIO, type, layout->unit_is_gpu ? "gpu" : "task",
                                asked_mib, ratio_mib, divide_up(unit_mib, ratio_mib)));
    } else if (asked_mib > ratio_mib &&
               (sizing->choices.above_ratio == ABOVE_CAP || tasks_fill_the_node(sizing))) {
        plan_note(sizing->plan, NOTE(NOTE_CAPPED_AT_RATIO, type, NULL, asked_mib, ratio_mib));
    } else if (asked_mib > 0) {
        sizing_cover_unit_memory(sizing, unit_mib, ratio_mib);
    }

    int64_t busiest =
        layout_cpus_for(layout, value_or(layout->units.per_node, layout_most_units(layout)));
    int64_t most_mib = count_min(sizing->whole_node ? whole_ratio_mib : layout->ratio_mib,
                                 type->memory_mib / busiest);
    int64_t needed_mib = divide_up(unit_mib, layout->unit_cpus);
    if (layout_is_whole(layout) && (layout->exclusive || needed_mib > most_mib))
        most_mib = whole_ratio_mib;
    if (asked_mib > ratio_mib && sizing->choices.spare_memory == SPARE_FILL)
        needed_mib = most_mib;
    if (!is_set(asked_mib))
        plan_note(sizing->plan, NOTE(NOTE_DEFAULT_MEMORY, type, NULL, most_mib));
    sizing->plan->job.mem_per_cpu_mib = fill(sizing, needed_mib, most_mib, "CPU");
    return true;
}

static void size_memory_per_node(struct sizing *sizing)
{
    struct layout *layout = &sizing->layout;
    int64_t asked_mib = sizing->request->mem_mib;
    if (asked_mib == 0)
        sizing_cover_all_memory(sizing, "--mem=0");
    else
        sizing_cover_node_memory(sizing, asked_mib, "--mem");

    int64_t most_mib = layout->type->memory_mib;
    int64_t fewest = layout_fewest_units(layout);
    int64_t paid_mib = count_times(layout_cpus_for(layout, fewest), layout->ratio_mib);
    if (!sizing->whole_node && !layout->exclusive && asked_mib <= paid_mib)
        most_mib = count_min(most_mib, paid_mib);
    if (is_set(layout->units.total) && !layout_nodes_fixed(layout) && !layout_is_whole(layout)) {
        most_mib = asked_mib;
        plan_note(sizing->plan,
                  NOTE(NOTE_MEMORY_NOT_FILLED, layout->type, NULL, layout->ratio_mib, asked_mib));
    } else if (!layout->unit_is_gpu) {
        layout->least_units = fewest;
    }
    sizing->plan->job.mem_mib = fill(sizing, asked_mib, most_mib, "node");
}

static void size_memory_per_gpu(struct sizing *sizing)
{
    struct layout *layout = &sizing->layout;
    struct request *job = &sizing->plan->job;
    int64_t gpu_mib = sizing->request->mem_per_gpu_mib;
    if (layout->unit_gpus && !layout->exclusive) {
        sizing_cover_unit_memory(sizing, count_times(gpu_mib, layout->unit_gpus),
                                 layout->ratio_mib);
    } else {
        sizing_cover_node_memory(sizing, count_times(gpu_mib, layout_most_gpus(layout)),
                                 "--mem-per-gpu");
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

bool sizing_settle_memory(struct sizing *sizing)
{
    if (is_set(sizing->request->mem_per_gpu_mib))
        size_memory_per_gpu(sizing);
    else if (is_set(sizing->request->mem_mib))
        size_memory_per_node(sizing);
    else
        return size_memory_per_cpu(sizing);
    return true;
}
