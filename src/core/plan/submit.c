/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What it takes for Slurm to grant a plan, and for srun to follow it: the floors that go with the
 * options, the workarounds for particular releases, and the one warning about steps. The job's
 * script is not read, so every job of a kind is set up and warned alike. */
#include "core/plan/steps.h"

static void set_floors(struct plan *plan, const struct layout *layout)
{
    /* On nodes with more GPUs, a job with tasks by the node has fewer nodes and so fewer tasks. */
    int64_t nodes = layout->nodes_vary ? layout->min_nodes : layout->nodes;
    int64_t tasks =
        layout->unit_is_gpu ? 1 : count_min(spread_total(layout->units, nodes), plan->tasks);
    plan->least_cpus = count_times(tasks, plan->cpus_per_task);
    plan->least_cpus_per_node = count_max(plan->job.min_cpus_per_node, plan->cpus_per_task);
    plan->most_cpus = UNSET;
}

/* Under QUIRK_SHORT_OF_CPUS, Slurm is told what each node needs if they are alike. Otherwise it is
 * made to look at all that is free, and for nearly a task more. That is enough on two nodes. */
static void ask_for_spare_cpus(struct plan *plan, const struct layout *layout)
{
    if (!release_has(plan->job.release, QUIRK_SHORT_OF_CPUS) || !is_set(plan->job.mem_mib) ||
        !layout_nodes_fixed(layout) || plan->nodes == 1 || plan->cpus_per_task == 1 ||
        layout->exclusive || layout->unit_is_gpu || is_set(layout->units.per_node))
        return;
    int64_t fewest = layout_fewest_units(layout);
    if (fewest == layout_most_units(layout)) {
        plan->least_cpus_per_node =
            count_max(plan->least_cpus_per_node, fewest * plan->cpus_per_task);
        return;
    }
    plan->most_cpus = layout->nodes * layout->node.cpus;
    plan->least_cpus = count_min(plan->least_cpus + plan->cpus_per_task - 1, plan->most_cpus);
    if (plan->nodes > 2) {
        plan->exact = false;
        notes_add(&plan->notes, NOTE(NOTE_SLURM_DECIDES, .name = "--mem beside uneven tasks"));
    }
}

/* From 25.05, a job with --gpus that is kept to one node pends for ever if nodes of a lower Weight
 * have fewer. As GRES of the node, the same GPUs rule those out. */
static void ask_gpus_of_the_node(struct plan *plan, const struct basis *basis)
{
    const struct shape *shape = basis->typed.shape;
    struct request *job = &plan->job;
    if (job->max_nodes == 1 && shape->request->max_nodes != 1 && !job->gres_per_node &&
        shape->gpus.total > basis->least_gpus && release_has(job->release, QUIRK_SINCE(250500)))
        job->gres_per_node = job->gres_per_job;
}

/* On 24.05 and 24.11, --spread-job beside a total of GPUs crashes slurmctld. A redirect would lead
 * to that a job which Slurm had refused. */
static void drop_spread_job(struct plan *plan, const struct shape *shape)
{
    if (plan->job.spread_job && (is_set(shape->gpus.total) || shape->gpus_per_task) &&
        release_has(plan->job.release, QUIRK_BETWEEN(240500, 250500))) {
        plan->job.spread_job = false;
        notes_add(&plan->notes, NOTE(NOTE_SPREAD_JOB_DROPPED));
    }
}

/* With -c and no task count, srun starts as many tasks as the CPUs make. */
static int64_t tasks_of_bare_srun(const struct layout *layout, const struct request *typed)
{
    if (typed->cpus_per_task <= 0)
        return 1;
    return count_max(layout_cpus_for(layout, layout->units.per_node) / typed->cpus_per_task, 1);
}

/* A batch job without a task count is told one, so that an srun which repeats the typed -c does not
 * run copies. srun, salloc and the later components of a heterogeneous job cannot be told.
 * From 25.05 an srun that asks for a job follows the raise by itself. */
static bool keep_task_count(struct plan *plan, const struct basis *basis,
                            const struct layout *layout)
{
    const struct request *typed = layout->shape->request;
    if (!layout->shape->tasks_implied || !plan_widens_tasks(plan, typed))
        return true;
    int64_t tasks = tasks_of_bare_srun(&basis->typed, typed);
    if (request_reaches_steps(typed)) {
        /* The copy that a spare thread would have run has no room in the raised job. */
        int64_t room = layout_cpus_for(layout, layout->units.per_node) / plan->cpus_per_task;
        if (plan->nodes_fixed)
            plan->step_tasks = count_times(count_min(tasks, room), plan->nodes);
        return true;
    }
    if (tasks_of_bare_srun(layout, typed) <= tasks || typed->launch == LAUNCH_SHELL)
        return true;
    if (typed->launch == LAUNCH_NOTHING)
        notes_add(&plan->notes, NOTE(NOTE_SRUN_NEEDS_COUNT, .nodes = plan->nodes));
    else if (release_has(typed->release, QUIRK_BEFORE(250500)))
        return notes_refuse(&plan->notes, NOTE(NOTE_NEEDS_TASK_COUNT, .asked = typed->cpus_per_task,
                                               .each = plan->cpus_per_task, .nodes = plan->nodes));
    return true;
}

/* A step's memory is its CPUs times --mem-per-cpu. Where a raise lowered that, a step that does not
 * follow the raise has less, and one that repeats the typed figure asks for more than the job has.
 */
static void warn_of_steps(struct plan *plan, const struct basis *basis, const struct layout *layout)
{
    const struct request *typed = layout->shape->request;
    int64_t mib = plan->job.mem_per_cpu_mib;
    if (typed->mem_per_cpu_mib <= mib || typed->mem_per_cpu_mib <= 0 ||
        layout->unit_cpus == basis->typed.unit_cpus)
        return;
    int64_t task_cpus = layout->unit_is_gpu ? count_max(layout_total_cpus(layout) / plan->tasks, 1)
                                            : plan->cpus_per_task;
    if (is_set(mib) && typed->cpus_per_task > 0 && !request_reaches_steps(typed))
        notes_add(&plan->notes, NOTE(NOTE_STEP_KEEPS_CPUS, .asked = typed->cpus_per_task,
                                     .given_mib = count_times(typed->cpus_per_task, mib),
                                     .each = task_cpus, .each_mib = mib));
    else if (typed->launch == LAUNCH_NOTHING)
        notes_add(&plan->notes, NOTE(is_set(mib) ? NOTE_STEPS_MAY_SUFFER : NOTE_STEPS_SHARE_MEMORY,
                                     .each = task_cpus, .given_mib = plan->job.mem_mib));
}

bool plan_submission(struct plan *plan, const struct basis *basis, const struct sizing *sizing)
{
    const struct layout *layout = &sizing->layout;
    set_floors(plan, layout);
    if (!unusual_of(&basis->typed).option)
        ask_for_spare_cpus(plan, layout);
    ask_gpus_of_the_node(plan, basis);
    drop_spread_job(plan, layout->shape);
    warn_of_steps(plan, basis, layout);
    /* Slurm shows the first component's kind of memory to the steps of every component. */
    if (plan->job.first_has_memory_by_cpu && is_set(plan->job.mem_mib))
        notes_add(&plan->notes, NOTE(NOTE_COMPONENTS_MIX_MEMORY, .given_mib = plan->job.mem_mib));
    return keep_task_count(plan, basis, layout);
}
