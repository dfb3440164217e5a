/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A model of what an srun or mpirun line gets inside a batch job: its tasks, CPUs and memory,
 * and how many such steps run at once. It takes the job's nodes to be alike. */
#include "cli/preview/private.h"
#include "core/plan/shape.h"

/* Beside --gpus-per-task, each task of a step needs the CPUs of its GPUs. */
#define QUIRK_TASKS_NEED_CPUS_OF_GPUS QUIRK_BEFORE(240500)

static struct allocation allocation_of(const struct request *job, const struct plan *plan,
                                       struct share share, int64_t release)
{
    int64_t threads = plan->type->threads_per_core;
    int64_t core_cpus = within(threads, job->threads_per_core);
    bool has_count = !shape_of(job).tasks_implied;
    struct allocation allocation = {
        .nodes = plan->nodes,
        .cpus = count_max(divide_down(share.cpus, threads), plan->nodes) * core_cpus,
        .core_cpus = core_cpus,
        .memory_mib = value_or(share.memory_mib, plan->total.memory_mib),
        .mem_per_cpu_mib = job->mem_per_cpu_mib > 0 ? job->mem_per_cpu_mib : UNSET,
        .ntasks = has_count ? plan->tasks : UNSET,
        .cpus_per_task = job->cpus_per_task > 0 ? job->cpus_per_task : UNSET,
        .srun_inherits_cpus = !release_has(release, QUIRK_SRUN_IGNORES_JOB_CPUS),
        .has_cpus_per_gpu = job->cpus_per_gpu > 0,
        .srun_inherits_gpus = !job->gres_per_node && !job->gres_per_task,
        .overcommit = job->overcommit,
        .steps_share_memory = request_wants_all_memory(job),
    };
    if (allocation.has_cpus_per_gpu && shape_of(job).gpus_per_task > 0 &&
        release_has(release, QUIRK_TASKS_NEED_CPUS_OF_GPUS)) {
        allocation.cpus_per_task = count_times(job->cpus_per_gpu, shape_of(job).gpus_per_task);
        allocation.srun_inherits_cpus = true;
    }
    allocation.slots =
        has_count
            ? plan->tasks
            : count_times(divide_down(allocation.cpus / plan->nodes, allocation.cpus_per_task),
                          plan->nodes);
    return allocation;
}

struct allocation allocation_as_typed(const struct request *typed, const struct plan *plan,
                                      int64_t release)
{
    struct allocation job = allocation_of(typed, plan, plan->asked, release);
    /* Slurm takes the top of a typed range of nodes, and --mem on each. A raise may narrow it. */
    if (shape_of(typed).node_range && typed->ntasks > 0 && typed->mem_mib > 0 &&
        plan->job.max_nodes < typed->max_nodes) {
        job.nodes = count_max(count_min(typed->max_nodes, typed->ntasks), job.nodes);
        job.memory_mib = count_times(typed->mem_mib, job.nodes);
    }
    if (!request_names_memory(typed) && plan->job.mem_per_cpu_mib > 0) {
        job.mem_per_cpu_mib = plan->job.mem_per_cpu_mib;
        job.memory_mib = count_times(job.mem_per_cpu_mib, job.cpus);
    }
    return job;
}

struct allocation allocation_as_planned(const struct request *typed, const struct plan *plan,
                                        int64_t release)
{
    struct allocation job = allocation_of(&plan->job, plan, plan->total, release);
    if (shape_of(typed).tasks_implied)
        job.ntasks = value_or(plan->step_tasks, job.ntasks);
    return job;
}

static int64_t resolve(const struct allocation *job, int64_t count)
{
    if (count == SRUN_JOB_CPUS)
        return value_or(job->cpus_per_task, 1);
    if (count == SRUN_JOB_TASKS)
        return value_or(job->ntasks, 1);
    return count == SRUN_JOB_NODES ? job->nodes : count;
}

/* What so many of the job's nodes hold of a total. */
static int64_t on_nodes(const struct allocation *job, int64_t total, int64_t nodes)
{
    return divide_up(count_times(total, nodes), job->nodes);
}

static struct step mpirun_in(const struct allocation *job, const struct srun_line *line)
{
    int64_t ranks = job->slots;
    if (is_set(line->ntasks))
        ranks = resolve(job, line->ntasks);
    else if (is_set(line->ntasks_per_node))
        ranks = count_times(resolve(job, line->ntasks_per_node), job->nodes);
    return (struct step){.runs = line->overcommit || ranks <= job->slots, .tasks = ranks};
}

/* The job's count of tasks comes before the line's own --ntasks-per-node. With no count at all,
 * srun starts a task a node, or with -c as many as the CPUs make. */
static int64_t count_tasks(const struct allocation *job, const struct srun_line *line,
                           int64_t nodes, int64_t task_cpus)
{
    if (is_set(line->ntasks) || is_set(job->ntasks))
        return value_or(resolve(job, line->ntasks), job->ntasks);
    if (is_set(line->ntasks_per_node))
        return count_times(resolve(job, line->ntasks_per_node), nodes);
    if (!is_set(task_cpus))
        return nodes;
    /* The nodes may not have as many CPUs each. */
    int64_t most = count_min(count_times(on_nodes(job, job->cpus, 1) / task_cpus, nodes),
                             on_nodes(job, job->cpus, nodes) / task_cpus);
    return count_max(most, nodes);
}

static int64_t count_memory(const struct allocation *job, const struct srun_line *line,
                            int64_t nodes, int64_t cpus)
{
    if (line->mem_mib > 0)
        return count_times(line->mem_mib, nodes);
    int64_t cpu_mib =
        line->mem_mib == 0 ? 0 : value_or(line->mem_per_cpu_mib, job->mem_per_cpu_mib);
    return cpu_mib > 0 ? count_times(cpu_mib, cpus) : on_nodes(job, job->memory_mib, nodes);
}

static int64_t count_side_by_side(const struct allocation *job, const struct srun_line *line,
                                  const struct step *step)
{
    if (line->overlap)
        return INT64_MAX;
    int64_t by_cpus = divide_down(job->cpus, step->cpus);
    bool names_memory = is_set(line->mem_mib) || is_set(line->mem_per_cpu_mib);
    if (names_memory ? line->mem_mib == 0 : job->steps_share_memory)
        return by_cpus;
    return count_min(by_cpus, divide_down(job->memory_mib, step->memory_mib));
}

struct step step_in(const struct allocation *job, const struct srun_line *line)
{
    if (line->is_mpirun)
        return mpirun_in(job, line);
    int64_t inherited = job->srun_inherits_cpus ? job->cpus_per_task : UNSET;
    int64_t task_cpus = value_or(resolve(job, line->cpus_per_task), inherited);
    /* Where srun inherits the job's -c, that overrides SRUN_CPUS_PER_TASK. */
    if (line->cpus_are_exported && is_set(inherited))
        task_cpus = inherited;
    int64_t nodes = count_min(value_or(resolve(job, line->nodes), job->nodes), job->nodes);
    struct step step = {.tasks = count_tasks(job, line, nodes, task_cpus)};
    step.nodes = count_min(nodes, step.tasks);

    int64_t room = on_nodes(job, job->cpus, step.nodes);
    int64_t needed = count_times(job->overcommit || line->overcommit ? step.nodes : step.tasks,
                                 value_or(task_cpus, 1));
    bool follows_gpus = job->has_cpus_per_gpu && job->srun_inherits_cpus && !is_set(task_cpus);
    if (follows_gpus && job->srun_inherits_gpus)
        needed = count_max(needed, room);
    /* -c implies --exact. Any other step takes all the CPUs of its nodes. */
    step.cpus = (line->exact && !follows_gpus) || is_set(task_cpus)
                    ? round_up(needed, job->core_cpus)
                    : room;
    /* It starts if there is memory for its tasks' CPUs, though the rest are counted too. */
    int64_t room_mib = on_nodes(job, job->memory_mib, step.nodes);
    step.runs = needed <= room && count_memory(job, line, step.nodes, needed) <= room_mib;
    step.memory_mib = count_min(count_memory(job, line, step.nodes, step.cpus), room_mib);
    step.side_by_side = count_side_by_side(job, line, &step);
    return step;
}
