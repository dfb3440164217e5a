/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/plan/memory.h"

#include "core/plan/cpus.h"
#include "core/plan/notes.h"
#include "core/plan/quirks.h"

/* Rule 9, for one CPU or one node. `most_mib` is what the job pays for anyway, and `fill_mib` what
 * every node that it may land on has for it. */
static int64_t filled(int64_t asked_mib, int64_t most_mib, int64_t fill_mib, struct choices choices)
{
    if (asked_mib > 0 && choices.spare_memory == SPARE_KEEP)
        fill_mib = 0;
    return count_min(most_mib, count_max(asked_mib, fill_mib));
}

/* A listed type's nodes need not be alike, so there Slurm is left to say what all the memory is. */
static bool leaves_all_to_slurm(const struct layout *layout)
{
    const struct request *request = layout->shape->request;
    return layout->offer.mixes && (request_wants_all_memory(request) ||
                                   (layout->exclusive && !request_names_memory(request)));
}

static void note_filling(struct sizing *sizing, int64_t asked_mib, int64_t given_mib,
                         const char *each)
{
    bool raised = sizing_adds_cpus(sizing);
    if (asked_mib > 0 && asked_mib < given_mib)
        sizing_note(sizing, NOTE(raised ? NOTE_MEMORY_FOLLOWS_RAISE : NOTE_MEMORY_FILLED,
                                 sizing->layout.type, each, asked_mib, given_mib));
}

/* With -c and no task count, srun fills an exclusive node with tasks, so more CPUs for each would
 * mean fewer of them. */
static bool tasks_fill_the_node(const struct shape *shape)
{
    const struct request *request = shape->request;
    return request->exclusive && request->cpus_per_task > 0 && shape->tasks_implied;
}

static void size_memory_per_cpu(struct sizing *sizing, struct choices choices)
{
    struct layout *layout = &sizing->layout;
    const struct node_type *type = layout->type;
    int64_t memory_mib = layout->offer.memory_mib;
    int64_t whole_ratio_mib = memory_mib / layout->node_cpus;
    int64_t ratio_mib = layout_is_whole(layout) ? whole_ratio_mib : layout->ratio_mib;
    int64_t asked_mib = sizing_request(sizing)->mem_per_cpu_mib;
    int64_t cpus = asked_mib > ratio_mib ? count_max(layout->unit_cpus, sizing->unit_tasks)
                                         : layout->unit_cpus;
    /* Slurm gives its default for a core's spare threads too. */
    if (asked_mib > ratio_mib && layout->offer.terms->default_memory &&
        layout_most_units(layout) == 1 && sizing_request(sizing)->threads_per_core <= 0)
        cpus = round_up(cpus, layout->offer.most_threads);
    int64_t unit_mib = count_times(count_max(asked_mib, 0), cpus);
    if (sizing->most_unit_mib > 0 && !layout->unit_is_gpu)
        unit_mib = count_min(unit_mib, sizing->most_unit_mib);
    if (asked_mib == 0) {
        cover_all_memory(sizing, "--mem-per-cpu=0");
    } else if (asked_mib > ratio_mib && choices.above_ratio == ABOVE_REFUSE) {
        *sizing = sizing_refusal(NOTE(NOTE_ABOVE_RATIO, type, layout->unit_is_gpu ? "gpu" : "task",
                                      asked_mib, ratio_mib, divide_up(unit_mib, ratio_mib)));
        return;
    } else if (asked_mib > ratio_mib &&
               (choices.above_ratio == ABOVE_CAP || tasks_fill_the_node(layout->shape))) {
        sizing_note(sizing, NOTE(NOTE_CAPPED_AT_RATIO, type, NULL, asked_mib, ratio_mib));
    } else if (asked_mib > 0) {
        cover_unit_memory(sizing, unit_mib, ratio_mib);
        quirk_tie_tasks_to_gpus(sizing);
    }

    if (leaves_all_to_slurm(layout)) {
        sizing->job.mem_per_cpu_mib = 0;
        return;
    }

    int64_t busiest =
        layout_cpus_for(layout, value_or(layout->units.per_node, layout_most_units(layout)));
    int64_t most_mib = memory_mib / busiest;
    int64_t needed_mib = divide_up(unit_mib, layout->unit_cpus);
    if (!sizing->whole_node &&
        !(layout_is_whole(layout) && (layout->exclusive || needed_mib > layout->ratio_mib)))
        most_mib = count_min(most_mib, layout->ratio_mib);
    int64_t fill_mib = layout->offer.fill_per_cpu_mib;
    if (asked_mib == 0)
        fill_mib = most_mib;
    else if (!is_set(asked_mib) && fill_mib < INT64_MAX)
        fill_mib = layout->ratio_mib;
    int64_t given_mib = sizing->job.mem_per_cpu_mib =
        filled(needed_mib, most_mib, fill_mib, choices);
    if (!is_set(asked_mib))
        sizing_note(sizing, NOTE(NOTE_DEFAULT_MEMORY, type, NULL, given_mib));
    if (asked_mib <= ratio_mib)
        note_filling(sizing, needed_mib, given_mib, "CPU");
}

static void size_memory_per_node(struct sizing *sizing, struct choices choices)
{
    struct layout *layout = &sizing->layout;
    int64_t asked_mib = sizing_request(sizing)->mem_mib;
    if (asked_mib == 0)
        cover_all_memory(sizing, "--mem=0");
    else
        cover_node_memory(sizing, asked_mib, "--mem");

    if (leaves_all_to_slurm(layout))
        return;

    int64_t most_mib = layout->offer.memory_mib;
    int64_t cpus = layout_cpus_for(layout, layout_fewest_units(layout));
    /* Another type may not round them up to cores. */
    int64_t sure_cpus = layout->offer.nodes_vary && !layout->exclusive
                            ? layout_fewest_units(layout) * layout->unit_cpus
                            : cpus;
    int64_t paid_mib = count_times(cpus, layout->ratio_mib);
    int64_t fill_mib = asked_mib == 0
                           ? most_mib
                           : count_min(count_times(sure_cpus, layout->offer.fill_per_cpu_mib),
                                       layout->offer.fill_mib);
    if (!sizing->whole_node && !layout->exclusive && asked_mib <= paid_mib)
        most_mib = count_min(most_mib, paid_mib);
    if (is_set(layout->units.total) && !layout_nodes_fixed(layout) && !layout_is_whole(layout)) {
        most_mib = asked_mib;
        const struct partition_defaults *defaults = &layout->offer.partition->defaults;
        if (defaults->mem_per_cpu_mib == 0 && defaults->mem_per_node_mib == 0)
            sizing_note(sizing, NOTE(NOTE_MEMORY_NOT_FILLED, layout->type, NULL, layout->ratio_mib,
                                     asked_mib));
    }
    sizing->job.mem_mib = filled(asked_mib, most_mib, fill_mib, choices);
    note_filling(sizing, asked_mib, sizing->job.mem_mib, "node");
}

static void size_memory_per_gpu(struct sizing *sizing, struct choices choices)
{
    struct layout *layout = &sizing->layout;
    struct request *job = &sizing->job;
    int64_t gpu_mib = sizing_request(sizing)->mem_per_gpu_mib;
    if (layout->unit_gpus && !layout->exclusive && layout->least_cpus <= layout->unit_cpus) {
        cover_unit_memory(sizing, count_times(gpu_mib, layout->unit_gpus), layout->ratio_mib);
        quirk_tie_tasks_to_gpus(sizing);
    } else {
        cover_node_memory(sizing, count_times(gpu_mib, layout_most_gpus(layout)), "--mem-per-gpu");
    }
    if (quirk_parts_gpus_from_cpus(sizing)) {
        int64_t mib = divide_up(gpu_mib, layout->unit_cpus);
        job->mem_per_gpu_mib = UNSET;
        job->mem_per_cpu_mib =
            filled(mib, count_max(mib, layout->ratio_mib), layout->offer.fill_per_cpu_mib, choices);
        sizing_note(sizing, NOTE(NOTE_MEMORY_BY_CPU, NULL, NULL, job->mem_per_cpu_mib));
    }
    /* Slurm counts the memory for every GPU of an exclusive node, and refuses if that is too much.
     */
    if (layout->exclusive && count_times(gpu_mib, layout->type->gpus) > layout->offer.memory_mib) {
        job->mem_per_gpu_mib = UNSET;
        job->mem_mib = layout->offer.mixes ? 0 : layout->offer.memory_mib;
        if (layout->nodes > layout->shape->min_nodes &&
            !shape_has_fewer_gpus(layout->shape, layout->nodes))
            job->min_nodes = layout->nodes;
    }
}

void settle_memory(struct sizing *sizing, struct choices choices)
{
    if (is_set(sizing->job.mem_per_gpu_mib))
        size_memory_per_gpu(sizing, choices);
    else if (is_set(sizing->job.mem_mib))
        size_memory_per_node(sizing, choices);
    else
        size_memory_per_cpu(sizing, choices);
}
