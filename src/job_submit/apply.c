/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/apply.h"

#include "job_submit/environment.h"
#include "job_submit/request.h"
#include "job_submit/tres.h"

static void apply_string(char **field, const char *asked, const char *planned)
{
    if (planned != asked)
        slurm_string_replace(field, planned);
}

static void apply_nodes_and_tasks(const struct request *asked, const struct plan *plan,
                                  job_desc_msg_t *job)
{
    const struct request *planned = &plan->job;
    if (planned->min_nodes != asked->min_nodes || planned->max_nodes != asked->max_nodes) {
        job->min_nodes = (uint32_t)planned->min_nodes;
        job->max_nodes = (uint32_t)value_or(planned->max_nodes, NO_VAL);
    }
    if (plan->uses_fewest_nodes)
        job->bitflags |= USE_MIN_NODES;
    if (!planned->spread_job)
        job->bitflags &= ~(uint64_t)SPREAD_JOB;
    if (planned->ntasks_per_node != asked->ntasks_per_node)
        job->ntasks_per_node = (uint16_t)planned->ntasks_per_node;
    if (planned->exclusive)
        job->shared = JOB_SHARED_NONE;
}

/* Releases heed different ones of these fields, so all must agree. REST may set any or none. */
static void apply_cpus(const struct request *asked, const struct plan *plan, job_desc_msg_t *job)
{
    const struct request *planned = &plan->job;
    bool raised = planned->cpus_per_task != asked->cpus_per_task;
    if (raised)
        job->cpus_per_task = (uint16_t)planned->cpus_per_task;
    if (plan_widens_tasks(plan, asked))
        job->bitflags |= JOB_CPUS_SET;
    /* sbatch has counted the typed CPUs of each GPU into it. */
    if (is_set(planned->cpus_per_gpu) && planned->cpus_per_gpu < asked->cpus_per_gpu)
        job->min_cpus = (uint32_t)count_min(plan->tasks, read32(job->min_cpus));
    if (read32(job->min_cpus) < plan->least_cpus)
        job->min_cpus = (uint32_t)count_min(plan->least_cpus, NO_VAL - 1);
    if (job->max_cpus < count_max(job->min_cpus, plan->total.cpus))
        job->max_cpus = NO_VAL;
    if (is_set(plan->most_cpus))
        job->max_cpus = (uint32_t)count_min(plan->most_cpus, NO_VAL - 1);
    if (read16(job->pn_min_cpus) < plan->least_cpus_per_node)
        job->pn_min_cpus = (uint16_t)plan->least_cpus_per_node;

    /* 26.05 would make the first component's entry the default of every component's steps. */
    if ((raised && planned->overcommit) || asked->origin == ORIGIN_FIRST_COMPONENT)
        tres_set_cpus(&job->tres_per_task, UNSET);
    else if (raised)
        tres_set_cpus(&job->tres_per_task, planned->cpus_per_task);
    tres_set_per_gpu(&job->cpus_per_tres, planned->cpus_per_gpu);
}

uint64_t planned_memory(const struct request *planned)
{
    return is_set(planned->mem_mib) ? (uint64_t)planned->mem_mib
                                    : (uint64_t)planned->mem_per_cpu_mib | MEM_PER_CPU;
}

void apply_plan(const struct request *asked, const struct plan *plan, job_desc_msg_t *job)
{
    const struct request *planned = &plan->job;
    environment_apply(asked, plan, job);
    apply_string(&job->partition, asked->partition, planned->partition);
    if (plan->status != PLAN_PLANNED)
        return;
    apply_string(&job->features, asked->constraint, planned->constraint);
    apply_string(&job->prefer, asked->prefer, planned->prefer);
    apply_string(&job->tres_per_node, asked->gres_per_node, planned->gres_per_node);
    apply_nodes_and_tasks(asked, plan, job);
    apply_cpus(asked, plan, job);
    tres_set_per_gpu(&job->mem_per_tres, planned->mem_per_gpu_mib);
    if (!is_set(planned->mem_per_gpu_mib))
        job->pn_min_memory = planned_memory(planned);
}
