/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Step 4: the memory that a job has to pay for, and which of the three kinds that makes it. */
#include "core/plan/steps.h"
#include "core/syntax/constraint.h"

struct memory memory_of(const struct basis *basis)
{
    const struct layout *layout = &basis->typed;
    const struct request *request = layout->shape->request;
    int64_t gpu_mib = request->mem_per_gpu_mib;
    if (is_set(request->mem_mib))
        return (struct memory){"--mem", request->mem_mib == 0, .node_mib = request->mem_mib};
    if (is_set(gpu_mib) && layout->unit_gpus && !layout->exclusive)
        return (struct memory){"--mem-per-gpu",
                               .unit_mib = count_times(gpu_mib, layout->unit_gpus)};
    if (is_set(gpu_mib))
        return (struct memory){"--mem-per-gpu",
                               .node_mib = count_times(gpu_mib, layout_most_gpus(layout))};
    int64_t cpus = layout->unit_cpus;
    /* Slurm gives its default for the spare threads of a lone task's core too. */
    if (basis->default_memory && request->mem_per_cpu_mib > with_slack(basis->ratio_mib) &&
        layout_most_units(layout) == 1 && request->threads_per_core <= 0)
        cpus = round_up(cpus, basis->most_threads);
    return (struct memory){"--mem-per-cpu", request->mem_per_cpu_mib == 0,
                           .unit_mib = count_times(count_max(request->mem_per_cpu_mib, 0), cpus)};
}

int64_t ratio_in(const struct basis *basis, const struct layout *layout)
{
    return layout_is_whole(layout) ? layout->node.memory_mib / layout->node.cpus : basis->ratio_mib;
}

/* Whether the job pays for its memory however Slurm lays it out. */
static bool is_within_ratio(const struct basis *basis, struct memory memory)
{
    const struct layout *layout = &basis->typed;
    int64_t ratio_mib = basis->default_memory ? with_slack(basis->ratio_mib) : basis->ratio_mib;
    if (memory.all)
        return layout->exclusive || (layout_is_whole(layout) && !basis->cpus_vary);
    if (memory.node_mib > 0)
        return layout_cpus_for(layout, layout_fewest_units(layout)) >=
               count_min(divide_up(memory.node_mib, ratio_mib), basis->most_cpus);
    if (layout_is_whole(layout))
        ratio_mib = ratio_in(basis, layout);
    return memory.unit_mib <= count_times(layout->unit_cpus, ratio_mib);
}

/* Whether --mincpus asks for more on a node than the job's tasks bring. */
static bool has_mincpus_above_tasks(const struct layout *layout)
{
    const struct shape *shape = layout->shape;
    int64_t cpus = shape->request->min_cpus_per_node;
    int64_t units = shape->tasks_implied && !layout->unit_is_gpu
                        ? 1
                        : spread_total(layout->units, layout->nodes) / layout->nodes;
    return !layout->exclusive && cpus > count_times(count_max(units, 1), layout->unit_cpus);
}

static bool has_more_tasks_than_gpu_cpus(const struct layout *layout)
{
    const struct shape *shape = layout->shape;
    int64_t gpus = spread_total(shape->gpus, layout->nodes);
    return layout->unit_is_gpu && !layout->exclusive &&
           spread_total(shape->tasks, layout->nodes) > count_times(gpus, layout->unit_cpus);
}

struct unusual unusual_of(const struct layout *layout)
{
    const struct shape *shape = layout->shape;
    const struct request *request = shape->request;
    const char *per_node = "--nodes and --ntasks-per-node";
    bool fills_nodes = shape->tasks_implied && !layout->unit_is_gpu && layout->max_nodes == 1;
    if (request->spare_cores > 0)
        return (struct unusual){"--core-spec", "--exclusive", true};
    if (request->gres_per_socket)
        return (struct unusual){"--gpus-per-socket", "--gpus-per-node", true};
    if (has_mincpus_above_tasks(layout))
        return (struct unusual){"--mincpus", "--cpus-per-task", !fills_nodes};
    if (has_more_tasks_than_gpu_cpus(layout))
        return (struct unusual){"--cpus-per-gpu below the tasks", "--cpus-per-task", true};
    if (shape_has_fewer_gpus(shape, layout->nodes))
        return (struct unusual){"--gpus below the nodes", "--gpus-per-node", true};
    if (request->overcommit)
        return (struct unusual){"--overcommit", "a CPU for each task",
                                !layout->exclusive &&
                                    (request->gres_per_node || shape_has_gpus(shape))};
    /* A limit that a node's tasks cannot reach moves none of them. */
    if (request->ntasks_per_socket > 0 &&
        request->ntasks_per_socket < value_or(request->ntasks_per_node, INT64_MAX))
        return (struct unusual){"--ntasks-per-socket", per_node, false};
    if (request->ntasks_per_gpu > 0)
        return (struct unusual){"--ntasks-per-gpu", per_node, false};
    if (request->spread_job)
        return (struct unusual){"--spread-job", per_node, false};
    if (request->tasks_listed || is_set(request->plane_size))
        return (struct unusual){"this --distribution", per_node, false};
    if (constraint_counted_nodes(request->constraint) > 0)
        return (struct unusual){"a * count in --constraint", "plain features", false};
    return (struct unusual){NULL, NULL, false};
}

enum kind kind_of(const struct basis *basis, struct memory memory)
{
    if (is_within_ratio(basis, memory))
        return KIND_WITHIN_RATIO;
    return unusual_of(&basis->typed).option ? KIND_UNUSUAL : KIND_ORDINARY;
}
