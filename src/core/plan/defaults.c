/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Step 2: what Slurm would give a job that does not say. The plugin runs before Slurm's defaults,
 * so it has to apply them itself in order to see what the job will hold. */
#include "core/plan/steps.h"

/* The largest of each, so that the job has no less wherever it runs. */
static struct partition_defaults defaults_of(const struct candidates *candidates)
{
    struct partition_defaults most = {0};
    for (size_t i = 0; i < candidates->count; i++) {
        const struct partition_defaults *own = &candidates->items[i].node.partition->defaults;
        most.mem_per_cpu_mib = count_max(most.mem_per_cpu_mib, own->mem_per_cpu_mib);
        most.mem_per_node_mib = count_max(most.mem_per_node_mib, own->mem_per_node_mib);
        most.mem_per_gpu_mib = count_max(most.mem_per_gpu_mib, own->mem_per_gpu_mib);
        most.cpus_per_gpu = count_max(most.cpus_per_gpu, own->cpus_per_gpu);
    }
    return most;
}

/* Slurm gives each task a CPU in any case. */
static bool takes_default_cpus(const struct layout *layout, int64_t cpus_per_gpu)
{
    const struct shape *shape = layout->shape;
    const struct request *request = shape->request;
    return !is_set(request->cpus_per_task) && !is_set(request->cpus_per_gpu) &&
           !layout->exclusive && request->ntasks_per_gpu <= 0 &&
           count_times(cpus_per_gpu, spread_total(shape->gpus, layout->nodes)) >
               spread_total(shape->tasks, layout->nodes);
}

struct request with_defaults(const struct candidates *candidates)
{
    const struct shape *shape = candidates->shape;
    struct request request = *shape->request;
    struct partition_defaults defaults = defaults_of(candidates);
    const struct candidate *first = candidates->items;
    while (!candidate_holds(candidates, first))
        first++;
    struct layout layout = layout_of(shape, &first->node);
    if (takes_default_cpus(&layout, defaults.cpus_per_gpu))
        request.cpus_per_gpu = defaults.cpus_per_gpu;
    if (request_names_memory(&request))
        return request;
    int64_t node_cpus = layout_cpus_for(&layout, layout_most_units(&layout));
    if (shape_has_gpus(shape) && defaults.mem_per_gpu_mib > 0)
        request.mem_per_gpu_mib = defaults.mem_per_gpu_mib;
    else if (defaults.mem_per_node_mib > count_times(defaults.mem_per_cpu_mib, node_cpus))
        request.mem_mib = defaults.mem_per_node_mib;
    else if (defaults.mem_per_cpu_mib > 0)
        request.mem_per_cpu_mib = defaults.mem_per_cpu_mib;
    return request;
}

void note_defaults(const struct request *typed, const struct request *full, struct notes *notes)
{
    if (full->mem_mib != typed->mem_mib)
        notes_add(notes, NOTE(NOTE_SITE_MEMORY, .unit = "node", .each_mib = full->mem_mib));
    if (full->mem_per_gpu_mib != typed->mem_per_gpu_mib)
        notes_add(notes, NOTE(NOTE_SITE_MEMORY, .unit = "GPU", .each_mib = full->mem_per_gpu_mib));
    if (full->mem_per_cpu_mib != typed->mem_per_cpu_mib)
        notes_add(notes, NOTE(NOTE_SITE_MEMORY, .unit = "CPU", .each_mib = full->mem_per_cpu_mib));
    if (full->cpus_per_gpu != typed->cpus_per_gpu)
        notes_add(notes, NOTE(NOTE_SITE_CPUS, .each = full->cpus_per_gpu));
}
