/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/job_edit.h"

#include "job_submit/hot.h"
#include "job_submit/tres.h"

static void mark(struct job_edit *edit, enum job_string string)
{
    edit->changed_strings |= 1U << string;
}

static bool is_marked(const struct job_edit *edit, enum job_string string)
{
    return edit->changed_strings & 1U << string;
}

static const char *edit_string(struct job_edit *edit, enum job_string string, const char *asked,
                               const char *planned, struct text *store)
{
    if (planned == asked)
        return NULL;
    mark(edit, string);
    return text_keep(store, planned);
}

static void edit_nodes_and_tasks(struct job_edit *edit, const struct request *asked,
                                 const struct request *planned)
{
    struct job_numbers *job = &edit->numbers;
    if (planned->min_nodes != asked->min_nodes || planned->max_nodes != asked->max_nodes) {
        job->min_nodes = (uint32_t)planned->min_nodes;
        job->max_nodes = (uint32_t)planned->max_nodes;
    }
    /* Slurm makes the first component's count the default of every component's steps. */
    if (planned->ntasks != asked->ntasks && asked->origin != ORIGIN_FIRST_COMPONENT) {
        job->num_tasks = (uint32_t)planned->ntasks;
        edit->flags |= JOB_NTASKS_SET;
    }
    if (planned->ntasks_per_node != asked->ntasks_per_node)
        job->ntasks_per_node = (uint16_t)planned->ntasks_per_node;
    if (planned->overcommit != asked->overcommit)
        job->overcommit = 0;
    if (planned->exclusive)
        job->shared = JOB_SHARED_NONE;
}

/* Releases heed different ones of these fields, so all must agree. REST may have set any or none.
 */
static void edit_cpus(struct job_edit *edit, const struct request *asked, const struct plan *plan)
{
    struct job_numbers *job = &edit->numbers;
    const struct request *planned = &plan->job;
    if (planned->cpus_per_task != asked->cpus_per_task) {
        job->cpus_per_task = (uint16_t)planned->cpus_per_task;
        edit->flags |= JOB_CPUS_SET;
    }
    if (read32(job->min_cpus) < plan->least_cpus)
        job->min_cpus = (uint32_t)count_min(plan->least_cpus, NO_VAL - 1);
    if (job->max_cpus < count_max(job->min_cpus, plan->total.cpus))
        job->max_cpus = NO_VAL;
    if (is_set(plan->most_cpus))
        job->max_cpus = (uint32_t)count_min(plan->most_cpus, NO_VAL - 1);
    if (read16(job->pn_min_cpus) < plan->least_cpus_per_node)
        job->pn_min_cpus = (uint16_t)plan->least_cpus_per_node;
}

static void edit_tres(struct job_edit *edit, const struct job_facts *facts,
                      const struct request *asked, const struct request *planned)
{
    /* 26.05 would make the first component's entry the default of every component's steps. */
    bool drops_cpus = planned->overcommit || asked->origin == ORIGIN_FIRST_COMPONENT;
    edit->cpus_per_task = drops_cpus ? UNSET : planned->cpus_per_task;
    edit->cpus_per_gpu = planned->cpus_per_gpu;
    edit->mem_per_gpu_mib = planned->mem_per_gpu_mib;
    if (facts->strings[JOB_TRES_PER_TASK] &&
        (drops_cpus || planned->cpus_per_task != asked->cpus_per_task))
        mark(edit, JOB_TRES_PER_TASK);
    if (facts->strings[JOB_CPUS_PER_TRES])
        mark(edit, JOB_CPUS_PER_TRES);
    if (facts->strings[JOB_MEM_PER_TRES])
        mark(edit, JOB_MEM_PER_TRES);
}

uint64_t job_edit_memory(const struct request *planned)
{
    return is_set(planned->mem_mib) ? (uint64_t)planned->mem_mib
                                    : (uint64_t)planned->mem_per_cpu_mib | MEM_PER_CPU;
}

void job_edit_prepare(struct job_edit *edit, const struct job_facts *facts,
                      const struct request *asked, const struct plan *plan, struct text *store)
{
    const struct request *planned = &plan->job;
    *edit = (struct job_edit){.numbers = facts->numbers};
    edit->partition = edit_string(edit, JOB_PARTITION, asked->partition, planned->partition, store);
    if (plan->status != PLAN_PLANNED)
        return;
    edit->features = edit_string(edit, JOB_FEATURES, asked->constraint, planned->constraint, store);
    edit->prefer = edit_string(edit, JOB_PREFER, asked->prefer, planned->prefer, store);
    edit_nodes_and_tasks(edit, asked, planned);
    edit_cpus(edit, asked, plan);
    edit_tres(edit, facts, asked, planned);
    if (!is_set(planned->mem_per_gpu_mib))
        edit->numbers.pn_min_memory = job_edit_memory(planned);
}

static ASIDE void apply_strings(const struct job_edit *edit, job_desc_msg_t *job)
{
    if (is_marked(edit, JOB_PARTITION))
        slurm_string_replace(&job->partition, edit->partition);
    if (is_marked(edit, JOB_FEATURES))
        slurm_string_replace(&job->features, edit->features);
    if (is_marked(edit, JOB_PREFER))
        slurm_string_replace(&job->prefer, edit->prefer);
    if (is_marked(edit, JOB_TRES_PER_TASK))
        tres_set_cpus(&job->tres_per_task, edit->cpus_per_task);
    if (is_marked(edit, JOB_CPUS_PER_TRES))
        tres_set_per_gpu(&job->cpus_per_tres, edit->cpus_per_gpu);
    if (is_marked(edit, JOB_MEM_PER_TRES))
        tres_set_per_gpu(&job->mem_per_tres, edit->mem_per_gpu_mib);
}

HOT void job_edit_apply(const struct job_edit *edit, job_desc_msg_t *job)
{
#define WRITE(field) job->field = edit->numbers.field;
    EACH_PLANNED_NUMBER(WRITE)
#undef WRITE
    job->bitflags |= edit->flags;
    if (edit->changed_strings)
        apply_strings(edit, job);
}
