/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/job_desc.h"

#include "core/gres.h"
#include "job_submit/release.h"
#include "job_submit/tres.h"

/* Clients differ in how they say "not given": NO_VAL, INFINITE or 0. */
static int64_t read16(uint16_t value)
{
    return value == 0 || value >= NO_VAL16 ? UNSET : value;
}

static int64_t read32(uint32_t value)
{
    return value == 0 || value >= NO_VAL ? UNSET : value;
}

static const char *read_string(const char *string)
{
    return string && *string ? string : NULL;
}

/* The figure in "gres/gpu:4000", which may be 0. */
static int64_t read_per_gpu(const char *list)
{
    int64_t count = UNSET;
    for (struct gres entry; gres_next(&list, &entry);) {
        if (gres_is(&entry, GRES_GPU))
            count = count_max(count, entry.count);
    }
    return count;
}

static void read_memory(const job_desc_msg_t *job, struct request *request)
{
    request->mem_per_gpu_mib = read_per_gpu(job->mem_per_tres);
    /* NO_VAL64 has the MEM_PER_CPU bit, so it is ruled out first. */
    if (job->pn_min_memory == NO_VAL64)
        return;
    int64_t mib = (int64_t)(job->pn_min_memory & ~MEM_PER_CPU);
    if (job->pn_min_memory & MEM_PER_CPU)
        request->mem_per_cpu_mib = mib;
    else
        request->mem_mib = mib;
}

/* alloc_resp_port would not do: salloc --immediate has none, and REST may set one. */
static enum request_origin read_origin(const job_desc_msg_t *job)
{
    if (!job->script && job->env_size == 0)
        return ORIGIN_INTERACTIVE;
    /* For scrontab the controller leaves the offset at 0. */
    if (job->het_job_offset == NO_VAL || (job->bitflags & CRON_JOB))
        return ORIGIN_BATCH;
    return job->het_job_offset == 0 ? ORIGIN_FIRST_COMPONENT : ORIGIN_LATER_COMPONENT;
}

/* The controller shows a job's components one after another, on one thread. */
static void recall_first_component(struct request *request)
{
    static _Thread_local bool by_cpu;
    if (request->origin == ORIGIN_FIRST_COMPONENT)
        by_cpu = request_has_memory_by_cpu(request);
    else if (request->origin == ORIGIN_LATER_COMPONENT)
        request->first_has_memory_by_cpu = by_cpu;
}

struct request job_desc_read(const job_desc_msg_t *job)
{
    struct request request = request_empty();
    request.ntasks = read32(job->num_tasks);
    request.min_nodes = read32(job->min_nodes);
    request.max_nodes = read32(job->max_nodes);
    request.cpus_per_task = read16(job->cpus_per_task);
    request.ntasks_per_node = read16(job->ntasks_per_node);
    request.ntasks_per_socket = read16(job->ntasks_per_socket);
    request.ntasks_per_core = read16(job->ntasks_per_core);
    request.ntasks_per_gpu = read16(job->ntasks_per_tres);
    request.min_cpus_per_node = read16(job->pn_min_cpus);
    request.sockets_per_node = read16(job->sockets_per_node);
    request.cores_per_socket = read16(job->cores_per_socket);
    request.threads_per_core = read16(job->threads_per_core);
    request.cpus_per_gpu = read_per_gpu(job->cpus_per_tres);
    read_memory(job, &request);
    request.time_minutes = job->time_limit == INFINITE ? TIME_UNLIMITED : read32(job->time_limit);
    request.exclusive = job->shared == JOB_SHARED_NONE;
    request.overcommit = job->overcommit != 0 && job->overcommit != NO_VAL8;
    request.release = slurm_release(SLURM_VERSION_MAJOR(SLURM_VERSION_NUMBER),
                                    SLURM_VERSION_MINOR(SLURM_VERSION_NUMBER),
                                    SLURM_VERSION_MICRO(SLURM_VERSION_NUMBER));
    request.origin = read_origin(job);
    recall_first_component(&request);
    request.gres_per_node = job->tres_per_node;
    request.gres_per_job = job->tres_per_job;
    request.gres_per_task = job->tres_per_task;
    request.gres_per_socket = job->tres_per_socket;
    request.partition = read_string(job->partition);
    request.default_partition = default_part_name;
    request.constraint = read_string(job->features);
    request.prefer = read_string(job->prefer);
    request.nodelist = read_string(job->req_nodes);
    request.reservation = read_string(job->reservation);
    request.account = read_string(job->account);
    request.qos = read_string(job->qos);
    return request;
}

static void apply_string(char **field, const char *asked, const char *planned)
{
    if (planned != asked)
        slurm_string_replace(field, planned);
}

static void apply_nodes_and_tasks(job_desc_msg_t *job, const struct request *asked,
                                  const struct plan *plan)
{
    const struct request *planned = &plan->job;
    if (planned->min_nodes != asked->min_nodes || planned->max_nodes != asked->max_nodes) {
        job->min_nodes = (uint32_t)planned->min_nodes;
        job->max_nodes = (uint32_t)planned->max_nodes;
    }
    /* Slurm makes the first component's count the default of every component's steps. */
    if (planned->ntasks != asked->ntasks && asked->origin != ORIGIN_FIRST_COMPONENT) {
        job->num_tasks = (uint32_t)planned->ntasks;
        job->bitflags |= JOB_NTASKS_SET;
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
static void apply_cpus(job_desc_msg_t *job, const struct request *asked, const struct plan *plan)
{
    const struct request *planned = &plan->job;
    if (planned->cpus_per_task != asked->cpus_per_task) {
        job->cpus_per_task = (uint16_t)planned->cpus_per_task;
        job->bitflags |= JOB_CPUS_SET;
    }
    /* 26.05 would make the first component's entry the default of every component's steps. */
    if (planned->overcommit || asked->origin == ORIGIN_FIRST_COMPONENT)
        tres_set_cpus(&job->tres_per_task, UNSET);
    else if (planned->cpus_per_task != asked->cpus_per_task)
        tres_set_cpus(&job->tres_per_task, planned->cpus_per_task);
    tres_set_per_gpu(&job->cpus_per_tres, planned->cpus_per_gpu);
    if (read32(job->min_cpus) < plan->least_cpus)
        job->min_cpus = (uint32_t)count_min(plan->least_cpus, NO_VAL - 1);
    if (job->max_cpus < count_max(job->min_cpus, plan->total.cpus))
        job->max_cpus = NO_VAL;
    if (is_set(plan->most_cpus))
        job->max_cpus = (uint32_t)count_min(plan->most_cpus, NO_VAL - 1);
    if (read16(job->pn_min_cpus) < plan->least_cpus_per_node)
        job->pn_min_cpus = (uint16_t)plan->least_cpus_per_node;
}

uint64_t job_desc_memory(const struct request *planned)
{
    return is_set(planned->mem_mib) ? (uint64_t)planned->mem_mib
                                    : (uint64_t)planned->mem_per_cpu_mib | MEM_PER_CPU;
}

static void apply_memory(job_desc_msg_t *job, const struct request *planned)
{
    tres_set_per_gpu(&job->mem_per_tres, planned->mem_per_gpu_mib);
    if (!is_set(planned->mem_per_gpu_mib))
        job->pn_min_memory = job_desc_memory(planned);
}

void job_desc_apply(job_desc_msg_t *job, const struct request *asked, const struct plan *plan)
{
    apply_string(&job->partition, asked->partition, plan->job.partition);
    if (plan->status != PLAN_PLANNED)
        return;
    apply_string(&job->features, asked->constraint, plan->job.constraint);
    apply_string(&job->prefer, asked->prefer, plan->job.prefer);
    apply_nodes_and_tasks(job, asked, plan);
    apply_cpus(job, asked, plan);
    apply_memory(job, &plan->job);
}
