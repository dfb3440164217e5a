/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Most of these apply on every release, so that a preview need not know which one it is for. */
#include "core/plan/quirks.h"

#include "core/plan/cpus.h"
#include "core/plan/doubt.h"
#include "core/plan/notes.h"

/* All releases. --gpus-per-task with --cpus-per-gpu, and --gpus-per-socket with --mem-per-gpu, give
 * what the release or the free sockets decide, and can break the ratio. */
bool quirk_restate_gpu_options(struct request *request, const struct shape *shape,
                               struct note *note)
{
    if (shape->gpus_per_task && request->cpus_per_gpu > 0 && !request->overcommit) {
        request->cpus_per_task = count_times(request->cpus_per_gpu, shape->gpus_per_task);
        request->cpus_per_gpu = UNSET;
        request->cpus_restated = true;
        *note = NOTE(NOTE_CPUS_RESTATED, NULL, NULL, request->cpus_per_task);
        return true;
    }
    if (shape->gpus_by_socket && request->mem_per_gpu_mib > 0) {
        request->mem_mib = count_times(request->mem_per_gpu_mib, shape->gpus_to_hold);
        request->mem_per_gpu_mib = UNSET;
        *note = NOTE(NOTE_MEMORY_RESTATED, NULL, "--gpus-per-socket", request->mem_mib);
        return true;
    }
    return false;
}

/* All releases. Beside --mem-per-gpu, Slurm still refuses a job whose node has no room for
 * the partition's DefMemPerCPU on each of its CPUs, and a raise or a count of nodes can lead to
 * that. */
bool quirk_restate_gpu_memory(struct request *request, const struct sizing *sizing,
                              struct note *note)
{
    const struct layout *layout = &sizing->layout;
    if (sizing->fit == FIT_NONE || !is_set(sizing->job.mem_per_gpu_mib) ||
        !(sizing_adds_cpus(sizing) || sizing->pinned) ||
        count_times(layout->offer.partition->defaults.mem_per_cpu_mib,
                    layout_cpus_for(layout, layout_most_units(layout))) <=
            layout->offer.least_memory_mib)
        return false;
    request->mem_mib = count_times(request->mem_per_gpu_mib, layout_most_gpus(layout));
    request->mem_per_gpu_mib = UNSET;
    /* On fewer nodes, more GPUs would share that memory. */
    if (layout->nodes > layout->shape->min_nodes && layout->gpu_room < layout->offer.gpus)
        request->min_nodes = request->max_nodes = layout->nodes;
    *note = NOTE(NOTE_MEMORY_RESTATED, NULL, "the partition's DefMemPerCPU", request->mem_mib);
    return true;
}

/* All releases. Where --cpus-per-gpu gives fewer CPUs than there are tasks, some add CPUs and
 * others add nodes. That is left to them unless the job's memory depends on it. */
void quirk_give_tasks_a_cpu(struct sizing *sizing)
{
    const struct layout *layout = &sizing->layout;
    if (!layout->unit_is_gpu || sizing_request(sizing)->overcommit)
        return;
    struct spread tasks = layout->shape->tasks;
    int64_t each = is_set(tasks.per_node)
                       ? divide_up(tasks.per_node, layout_fewest_units(layout))
                       : divide_up(tasks.total, spread_total(layout->units, layout->nodes));
    sizing->unit_tasks = each;
    const struct request *request = sizing_request(sizing);
    if (request_has_memory_by_cpu(request) && request->mem_per_cpu_mib <= layout->ratio_mib)
        return;
    /* Under --gpus-per-socket a step would count the raise for GPUs that came without it. */
    if (each <= layout->unit_cpus || layout->exclusive || layout->shape->gpus_by_socket)
        return;
    raise_units(sizing, each, NOTE(NOTE_RAISED_FOR_TASKS, layout->type, NULL, 0),
                "A CPU for each task");
}

/* Those CPUs bring memory by the CPU, which a raise has to keep. All agree on CPUs per task. */
void quirk_cover_mincpus(struct sizing *sizing)
{
    struct layout *layout = &sizing->layout;
    int64_t cpus = sizing_request(sizing)->min_cpus_per_node;
    if (!falls_short_of_mincpus(layout, layout->unit_cpus) ||
        sizing_request(sizing)->mem_per_cpu_mib <= layout->ratio_mib)
        return;
    layout->least_cpus = 0;
    struct note why = NOTE(NOTE_RAISED_FOR_MINCPUS, layout->type, layout_unit_name(layout), cpus);
    int64_t mib = sizing_request(sizing)->mem_per_cpu_mib;
    int64_t typed_mib = count_times(mib, layout->unit_cpus);
    cover_cpus(sizing, cpus, why, "--mincpus");
    sizing->most_unit_mib =
        count_max(typed_mib, divide_up(count_times(mib, cpus), layout_fewest_units(layout)));
}

/* On several nodes, --ntasks-per-gpu works in every release only where each gets as many GPUs. */
void quirk_tie_tasks_to_gpus(struct sizing *sizing)
{
    struct layout *layout = &sizing->layout;
    int64_t gpus = layout->shape->gpus.total;
    if (sizing_request(sizing)->ntasks_per_gpu <= 0 || layout->nodes == 1 || !is_set(gpus) ||
        is_set(layout->units.per_node) || !is_set(layout->units.total) || layout->most_listed)
        return;
    int64_t nodes = layout->nodes;
    while (nodes < layout->max_nodes && gpus % nodes != 0)
        nodes++;
    if (gpus % nodes != 0)
        return;
    if (!layout_nodes_fixed(layout))
        sizing_note(sizing, NOTE(NOTE_GPUS_SPREAD, layout->type, NULL, nodes, gpus / nodes));
    layout->least_units = layout->units.total / nodes;
    pin_nodes(sizing, nodes);
    /* 22.05 refuses that floor unless it is told the nodes, even where no other count would do. */
    sizing->pinned |= layout->least_units > 1;
}

static void gather_gpus(struct sizing *sizing)
{
    pin_nodes(sizing, sizing->layout.nodes);
    sizing_note(sizing, NOTE(NOTE_GPUS_GATHERED, NULL, NULL, sizing->layout.nodes));
}

/* QUIRK_GPU_CPUS_NOT_BY_NODE and QUIRK_GPU_CPUS_STRAY. Three GPUs or more can lie unevenly on nodes
 * whose CPUs are even, and memory by the GPU would then break the ratio. */
bool quirk_parts_gpus_from_cpus(struct sizing *sizing)
{
    const struct layout *layout = &sizing->layout;
    const struct request *job = &sizing->job;
    if (!layout->unit_is_gpu || layout->exclusive || layout->shape->gpus.total < 3 ||
        is_set(layout->shape->gpus.per_node) || layout->max_nodes == 1)
        return false;
    if (!release_has(job->release, QUIRK_GPU_CPUS_STRAY))
        return release_has(job->release, QUIRK_GPU_CPUS_NOT_BY_NODE);
    if (layout->max_nodes == 2 || count_times(job->mem_per_gpu_mib, layout_most_gpus(layout)) <=
                                      count_times(layout->unit_cpus, layout->ratio_mib))
        return false;
    if (layout->nodes > 2)
        return true;
    gather_gpus(sizing);
    return false;
}

/* With --gpus, 24.11 can take more nodes than there are tasks under --cpus-per-gpu. Wider tasks
 * would spread over more nodes than there are GPUs, where on 22.05 srun fails. */
void quirk_hold_nodes_to_gpus(struct sizing *sizing)
{
    const struct layout *layout = &sizing->layout;
    const struct shape *shape = layout->shape;
    if (layout->unit_is_gpu && is_set(shape->gpus.total) && layout->nodes == shape->tasks.total)
        sizing->job.min_nodes = sizing->job.max_nodes = layout->nodes;
    if (sizing->job.cpus_per_task != shape->request->cpus_per_task && !layout->exclusive &&
        shape_has_fewer_gpus(shape, layout->max_nodes) &&
        !shape_has_fewer_gpus(shape, layout->nodes))
        gather_gpus(sizing);
}

/* --core-spec can give whole nodes, which srun on 24.11 would fill with copies of a raised task.
 * Under CR_CPU it does so with idle threads. A range of nodes has no total of tasks that it could
 * be told. */
void quirk_keep_one_task_a_node(struct sizing *sizing)
{
    const struct shape *shape = sizing->layout.shape;
    struct request *job = &sizing->job;
    bool idles_threads = sizing->layout.type->cores > 0 && job->threads_per_core == 1;
    if ((job->spare_cores > 0 || idles_threads) && shape->tasks_implied && shape->node_range &&
        job->cpus_per_task > shape->request->cpus_per_task &&
        layout_fewest_units(&sizing->layout) == 1)
        job->ntasks_per_node = 1;
}

/* QUIRK_ONE_NODE_GPUS_PEND. As GRES of the node, the same GPUs rule out the nodes that have fewer.
 */
void quirk_ask_gpus_of_the_node(struct sizing *sizing)
{
    const struct layout *layout = &sizing->layout;
    struct request *job = &sizing->job;
    if (job->max_nodes == 1 && layout->shape->request->max_nodes != 1 && !job->gres_per_node &&
        layout->shape->gpus.total > layout->offer.least_gpus &&
        release_has(job->release, QUIRK_ONE_NODE_GPUS_PEND))
        job->gres_per_node = job->gres_per_job;
}

/* 26.05. Under --gpus with --cpus-per-gpu, it refuses a job whose GPUs some node has, and whose
 * CPUs only another. */
bool quirk_needs_every_type(const struct shape *shape)
{
    return is_set(shape->gpus.total) && shape->request->cpus_per_gpu > 0;
}

/* From 24.11. A job with --mem and wide tasks can pend for ever on several nodes that
 * MaxCPUsPerNode cuts short, so it has to keep the smaller ones. */
bool quirk_needs_small_nodes(const struct plan *plan, const struct layout *layout)
{
    return layout->offer.cpus_limited && is_set(plan->job.mem_mib) && plan->cpus_per_task > 1 &&
           plan->nodes > 1 && !plan->nodes_fixed;
}

/* A redirect would otherwise lead to the crash a job that Slurm had refused, and an added node
 * would leave others too few tasks to pay for their memory. */
void quirk_drop_spread_job(struct plan *plan, const struct layout *layout)
{
    struct request *job = &plan->job;
    if (!job->spread_job)
        return;
    bool has_total = is_set(layout->shape->gpus.total) || layout->shape->gpus_per_task;
    bool adds_nodes = release_has(job->release, QUIRK_SPREAD_JOB_ADDS_NODES);
    bool tasks_share_memory =
        !request_has_memory_by_cpu(job) && !layout->exclusive &&
        plan->busiest_node.memory_mib > count_times(layout_cpus_for(layout, 1), layout->ratio_mib);
    if (has_total && release_has(job->release, QUIRK_SPREAD_JOB_CRASHES)) {
        plan_note(plan, NOTE(NOTE_SPREAD_JOB_DROPPED, NULL, NULL, 0));
    } else if (adds_nodes && tasks_share_memory) {
        plan_note(plan, NOTE(NOTE_SPREAD_JOB_TOO_THIN, NULL, NULL, 0));
    } else {
        doubt_spread_job(plan, layout, adds_nodes);
        return;
    }
    job->spread_job = false;
}

/* 26.05. With GRES it wants room for every task's CPUs in spite of --overcommit, and adds nodes or
 * refuses the job. Under --gpus-per-task or --exclusive, 24.11 lets such a job pend for ever. One
 * whose raise leads to that is better off with CPUs for each task. */
bool quirk_defeats_overcommit(const struct sizing *sizing)
{
    const struct layout *layout = &sizing->layout;
    const struct request *request = sizing_request(sizing);
    int64_t tasks = divide_up(spread_total(layout->shape->tasks, layout->nodes), layout->nodes);
    int64_t room = request->spare_cores > 0 ? cpus_to_raise_into(layout) : layout->type->cpus;
    return request->overcommit && may_ignore_overcommit(layout) &&
           sizing->job.cpus_per_task > request->cpus_per_task &&
           (count_times(tasks, sizing->job.cpus_per_task) > room ||
            (layout->shape->gpus_per_task && tasks > 1));
}

/* QUIRK_SHORT_OF_CPUS leaves a job that has its memory by the node short of CPUs. Where its nodes
 * are alike, Slurm is told what each needs. Otherwise it is made to look at all that is free, and
 * for nearly a task more, if --ntasks-per-socket is sure to leave room for one. That is enough on
 * two nodes. A job that is free to spread could be squeezed into too few nodes. */
void quirk_ask_for_spare_cpus(struct plan *plan, const struct layout *layout)
{
    if (!release_has(plan->job.release, QUIRK_SHORT_OF_CPUS) || plan->nodes == 1 ||
        plan->cpus_per_task == 1 || layout->exclusive || layout->unit_is_gpu ||
        is_set(layout->units.per_node) || layout->most_listed ||
        shape_has_fewer_gpus(layout->shape, plan->nodes))
        return;
    /* A node's one task may yet be given its memory that way. */
    if (!is_set(plan->job.mem_mib) && plan->tasks > plan->nodes)
        return;
    int64_t fewest = layout_fewest_units(layout);
    if (!plan->nodes_fixed) {
        plan->least_nodes = layout->offer.nodes_vary ? UNSET : plan->nodes;
    } else if (fewest == layout_most_units(layout)) {
        plan->job.min_nodes = plan->job.max_nodes = plan->nodes;
        plan->least_cpus_per_node =
            count_max(plan->least_cpus_per_node, fewest * plan->cpus_per_task);
    } else {
        plan->most_cpus = layout->nodes * layout->node_cpus;
        int64_t places = count_times(request_socket_places(&plan->job), plan->nodes);
        if (places == 0 || places > plan->tasks)
            plan->least_cpus =
                count_min(plan->least_cpus + plan->cpus_per_task - 1, plan->most_cpus);
        if (plan->nodes > 2) {
            plan->exact = false;
            plan_note(plan, NOTE(NOTE_SLURM_DECIDES, NULL, "--mem beside uneven tasks", 0));
        }
    }
}
