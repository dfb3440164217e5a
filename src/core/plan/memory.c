/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Step 6: the memory that a job gets with its CPUs. That is what it asked for, or with
 * `spare_memory: fill` all that they pay for and that every candidate has. */
#include "core/plan/steps.h"

static bool adds_cpus(const struct basis *basis, const struct layout *layout)
{
    return layout_total_cpus(layout) > layout_total_cpus(&basis->typed);
}

/* For one CPU or one node: no more than `most_mib`, and filled no further than `fill_mib`. */
static int64_t filled(const struct basis *basis, const struct sizing *sizing, int64_t asked_mib,
                      int64_t most_mib, int64_t fill_mib)
{
    bool fills = basis->choices.spare_memory == SPARE_FILL && sizing->kind != KIND_UNUSUAL;
    return count_min(most_mib, count_max(asked_mib, fills ? fill_mib : 0));
}

static void note_filling(const struct basis *basis, const struct sizing *sizing, struct note note,
                         struct notes *notes)
{
    note.code = adds_cpus(basis, &sizing->layout) ? NOTE_MEMORY_FOLLOWS_RAISE : NOTE_MEMORY_FILLED;
    if (note.asked_mib < note.given_mib)
        notes_add(notes, note);
}

/* The most that each CPU can have. */
static int64_t most_memory_a_cpu(const struct basis *basis, const struct sizing *sizing)
{
    const struct layout *layout = &sizing->layout;
    int64_t units = value_or(layout->units.per_node, layout_most_units(layout));
    int64_t most_mib = layout->node.memory_mib / layout_cpus_for(layout, units);
    int64_t paid_mib = basis->default_memory ? with_slack(basis->ratio_mib) : basis->ratio_mib;
    bool needs_more = sizing->unit_mib > count_times(layout->unit_cpus, paid_mib);
    bool has_node =
        sizing->whole_node || layout->exclusive || (layout_is_whole(layout) && needs_more);
    return has_node ? most_mib : count_min(most_mib, paid_mib);
}

/* An exclusive srun gives its step only its tasks' CPUs. From 24.11 the step has all of the job's
 * memory if Slurm chose that, but just those CPUs' if it is stated by the CPU. */
static bool is_exclusive_srun(const struct layout *layout)
{
    return layout->exclusive && layout->shape->request->launch != LAUNCH_NOTHING;
}

/* Unless the policy has a partition's nodes exactly, Slurm is left to say what a whole one has. */
static void give_ratio(const struct basis *basis, struct sizing *sizing, struct notes *notes)
{
    const struct layout *layout = &sizing->layout;
    if ((layout->exclusive && !layout->node.partition->exact_nodes) || is_exclusive_srun(layout)) {
        sizing->job.mem_per_cpu_mib = 0;
        return;
    }
    sizing->job.mem_per_cpu_mib = most_memory_a_cpu(basis, sizing);
    notes_add(notes, NOTE(NOTE_DEFAULT_MEMORY, .type = basis->name,
                          .partition = layout->node.partition->name,
                          .each_mib = sizing->job.mem_per_cpu_mib));
}

/* Whether each node has one task, without the help of the tasks' memory. */
static bool has_lone_tasks(const struct layout *layout)
{
    if (layout->unit_is_gpu || layout->exclusive || layout_most_units(layout) != 1)
        return false;
    return is_set(layout->units.per_node) || layout->min_nodes >= layout->units.total ||
           (layout_nodes_fixed(layout) && 2 * layout->unit_cpus > layout->node.cpus);
}

static void give_memory_per_cpu(const struct basis *basis, struct sizing *sizing,
                                struct notes *notes)
{
    const struct layout *layout = &sizing->layout;
    struct request *job = &sizing->job;
    int64_t asked_mib = job->mem_per_cpu_mib;
    int64_t most_mib = count_max(most_memory_a_cpu(basis, sizing),
                                 sizing->kind == KIND_WITHIN_RATIO ? asked_mib : 0);
    job->mem_per_cpu_mib = filled(basis, sizing, divide_up(sizing->unit_mib, layout->unit_cpus),
                                  most_mib, basis->least_ratio_mib);
    note_filling(basis, sizing,
                 NOTE(0, .unit = "CPU", .asked_mib = asked_mib, .given_mib = job->mem_per_cpu_mib),
                 notes);
    /* A node's one task gets its memory by the node, so that a step has it whatever its -c. The
     * components of a heterogeneous job must agree on their kind of memory. */
    bool alone = job->origin == ORIGIN_BATCH || job->origin == ORIGIN_INTERACTIVE;
    bool raised = sizing->kind == KIND_ORDINARY && layout->unit_cpus > basis->typed.unit_cpus;
    if ((alone && raised && has_lone_tasks(layout)) ||
        (basis->default_memory && is_exclusive_srun(layout) && !layout->nodes_vary)) {
        job->mem_mib = job->mem_per_cpu_mib * layout_cpus_for(layout, 1);
        job->mem_per_cpu_mib = UNSET;
    }
}

static void give_memory_per_node(const struct basis *basis, struct sizing *sizing,
                                 struct notes *notes)
{
    const struct layout *layout = &sizing->layout;
    const struct partition_defaults *defaults = &layout->node.partition->defaults;
    int64_t asked_mib = sizing->job.mem_mib;
    /* Filling would be for the node with the fewest tasks, and would hold memory on every other. */
    if (is_set(layout->units.total) && !layout_nodes_fixed(layout) && !layout_is_whole(layout)) {
        /* A raised job would lose its CPUs with its --mem. */
        if (defaults->mem_per_cpu_mib == 0 && defaults->mem_per_node_mib == 0 &&
            !adds_cpus(basis, layout))
            notes_add(notes, NOTE(NOTE_MEMORY_NOT_FILLED, .each_mib = basis->ratio_mib,
                                  .asked_mib = asked_mib));
        return;
    }
    int64_t cpus = layout_cpus_for(layout, layout_fewest_units(layout));
    /* Another type may not round the tasks up to cores. */
    if (layout->nodes_vary && !layout->exclusive)
        cpus = layout_fewest_units(layout) * layout->unit_cpus;
    bool has_node = sizing->whole_node || layout->exclusive;
    int64_t cpu_mib =
        has_node ? basis->least_ratio_mib : count_min(basis->least_ratio_mib, basis->ratio_mib);
    int64_t fill_mib = has_node && layout->node.partition->exact_nodes && !layout->node.cpus_limited
                           ? INT64_MAX
                           : count_times(cpus, cpu_mib);
    sizing->job.mem_mib =
        filled(basis, sizing, asked_mib, INT64_MAX, count_min(fill_mib, basis->least_memory_mib));
    note_filling(basis, sizing,
                 NOTE(0, .unit = "node", .asked_mib = asked_mib, .given_mib = sizing->job.mem_mib),
                 notes);
}

/* Slurm refuses a job with --mem-per-gpu if its node has no room for that on every GPU of a whole
 * node, or for the partition's DefMemPerCPU on each of the job's CPUs. A raise can lead to both. */
static void give_memory_per_gpu(const struct basis *basis, struct sizing *sizing,
                                struct notes *notes)
{
    const struct layout *layout = &sizing->layout;
    const struct node *node = &layout->node;
    struct request *job = &sizing->job;
    int64_t gpus_mib = count_times(job->mem_per_gpu_mib, layout->exclusive ? node->type->gpus : 0);
    int64_t cpus_mib = node->partition->defaults.mem_per_cpu_mib *
                       layout_cpus_for(layout, layout_most_units(layout));
    if (gpus_mib <= node->memory_mib &&
        (sizing->kind != KIND_ORDINARY || cpus_mib <= basis->least_memory_mib))
        return;
    job->mem_mib = count_times(job->mem_per_gpu_mib, layout_most_gpus(layout));
    job->mem_per_gpu_mib = UNSET;
    /* On fewer nodes, more GPUs would share that memory. */
    if (is_set(layout->shape->gpus.total) && !layout_nodes_fixed(layout))
        job->min_nodes = job->max_nodes = sizing->layout.min_nodes = sizing->layout.max_nodes =
            layout->nodes;
    notes_add(notes, NOTE(NOTE_MEMORY_RESTATED, .given_mib = job->mem_mib));
}

void give_memory(const struct basis *basis, struct sizing *sizing, struct notes *notes)
{
    const struct request *job = &sizing->job;
    if (job->mem_per_gpu_mib > 0)
        give_memory_per_gpu(basis, sizing, notes);
    else if (job->mem_mib > 0)
        give_memory_per_node(basis, sizing, notes);
    else if (job->mem_per_cpu_mib > 0)
        give_memory_per_cpu(basis, sizing, notes);
    else if (!request_wants_all_memory(job))
        give_ratio(basis, sizing, notes);
}

struct sizing size_as_typed(const struct basis *basis, struct notes *notes)
{
    const struct layout *typed = &basis->typed;
    struct sizing sizing = {
        KIND_WITHIN_RATIO,
        layout_with_units(*typed, typed->unit_cpus, layout_typed_unit_memory(typed)),
        *typed->shape->request, .whole_node = false};
    if (request_names_memory(&sizing.job))
        notes_add(notes, NOTE(NOTE_KEEPS_ITS_NODES));
    else
        sizing.job.mem_per_cpu_mib = count_min(basis->least_ratio_mib, basis->ratio_mib);
    return sizing;
}
