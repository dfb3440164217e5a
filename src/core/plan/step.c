/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/plan/step.h"

static int64_t resolve(const struct step_job *job, int64_t count)
{
    if (count == SRUN_JOB_CPUS)
        return value_or(job->cpus_per_task, 1);
    if (count == SRUN_JOB_TASKS)
        return value_or(job->ntasks, 1);
    return count == SRUN_JOB_NODES ? job->nodes : count;
}

/* What so many of the job's nodes hold of a total. */
static int64_t on_nodes(const struct step_job *job, int64_t total, int64_t nodes)
{
    return divide_up(count_times(total, nodes), job->nodes);
}

/* With no count at all, srun starts a task a node, or with -c as many as the CPUs make. */
static int64_t count_tasks(const struct step_job *job, const struct srun_line *line, int64_t nodes,
                           int64_t task_cpus)
{
    if (is_set(line->ntasks))
        return resolve(job, line->ntasks);
    if (is_set(line->ntasks_per_node))
        return count_times(resolve(job, line->ntasks_per_node), nodes);
    if (is_set(job->ntasks))
        return job->ntasks;
    if (is_set(job->ntasks_per_node))
        return count_times(job->ntasks_per_node, nodes);
    if (!is_set(task_cpus))
        return nodes;
    /* The nodes may not have as many CPUs each. */
    int64_t most =
        count_min(count_times(divide_down(on_nodes(job, job->cpus, 1), task_cpus), nodes),
                  divide_down(on_nodes(job, job->cpus, nodes), task_cpus));
    return count_max(most, nodes);
}

static int64_t count_memory(const struct step_job *job, const struct srun_line *line, int64_t nodes,
                            int64_t cpus)
{
    if (line->mem_mib > 0)
        return count_times(line->mem_mib, nodes);
    int64_t per_cpu_mib =
        line->mem_mib == 0 ? 0 : value_or(line->mem_per_cpu_mib, job->mem_per_cpu_mib);
    return per_cpu_mib > 0 ? count_times(per_cpu_mib, cpus) : on_nodes(job, job->memory_mib, nodes);
}

struct step step_in(const struct step_job *job, const struct srun_line *line)
{
    int64_t inherited = job->srun_inherits_cpus ? job->cpus_per_task : UNSET;
    int64_t task_cpus = value_or(resolve(job, line->cpus_per_task), inherited);
    int64_t nodes = count_min(value_or(resolve(job, line->nodes), job->nodes), job->nodes);
    struct step step = {.tasks = count_tasks(job, line, nodes, task_cpus)};
    nodes = count_min(nodes, step.tasks);

    /* -c implies --exact. Any other step takes all the CPUs of its nodes. */
    int64_t room = on_nodes(job, job->cpus, nodes);
    int64_t needed = count_times(job->overcommit || line->overcommit ? nodes : step.tasks,
                                 value_or(task_cpus, job->cpus_restated ? job->cpus_per_task : 1));
    bool exact = line->exact && !job->cpus_follow_gpus;
    step.cpus = exact || is_set(task_cpus) ? round_up(needed, job->core_cpus) : room;
    if (job->cpus_follow_gpus && job->steps_ask_for_gpus && !is_set(task_cpus))
        needed = count_max(needed, room);
    /* It starts if there is memory for its tasks' CPUs, though the rest are counted too. */
    int64_t room_mib = on_nodes(job, job->memory_mib, nodes);
    step.runs = needed <= room && count_memory(job, line, nodes, needed) <= room_mib;
    step.memory_mib = count_min(count_memory(job, line, nodes, step.cpus), room_mib);
    step.side_by_side = divide_down(job->cpus, step.cpus);
    bool asks_memory = is_set(line->mem_mib) || is_set(line->mem_per_cpu_mib);
    if (asks_memory ? line->mem_mib != 0 : !job->steps_share_memory)
        step.side_by_side =
            count_min(step.side_by_side, divide_down(job->memory_mib, step.memory_mib));
    return step;
}
