/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/request.h"

#include "core/syntax/gres.h"
#include "job_submit/release.h"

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

static const char *read_string(const char *string)
{
    return string && *string ? string : NULL;
}

/* The figure in "gres/gpu:4000", which may be 0. */
static int64_t read_per_gpu(const char *list)
{
    int64_t count = UNSET;
    for (struct gres entry; list && gres_next(&list, &entry);) {
        if (gres_is(&entry, GRES_GPU))
            count = count_max(count, entry.count);
    }
    return count;
}

static void read_memory(uint64_t memory, struct request *request)
{
    /* NO_VAL64 has the MEM_PER_CPU bit, so it is ruled out first. */
    if (memory == NO_VAL64)
        return;
    int64_t mib = (int64_t)(memory & ~MEM_PER_CPU);
    if (memory & MEM_PER_CPU)
        request->mem_per_cpu_mib = mib;
    else
        request->mem_mib = mib;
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

struct request request_from(const job_desc_msg_t *job)
{
    struct request request = request_empty();
    request.ntasks = read32(job->num_tasks);
    request.min_nodes = read32(job->min_nodes);
    request.max_nodes = read32(job->max_nodes);
    request.cpus_per_task = read16(job->cpus_per_task);
    request.ntasks_per_node = read16(job->ntasks_per_node);
    request.ntasks_per_socket = read16(job->ntasks_per_socket);
    request.ntasks_per_core = read16(job->ntasks_per_core);
    request.multithread = job->ntasks_per_core == INFINITE16;
    request.ntasks_per_gpu = read16(job->ntasks_per_tres);
    request.min_cpus_per_node = read16(job->pn_min_cpus);
    request.sockets_per_node = read16(job->sockets_per_node);
    request.cores_per_socket = read16(job->cores_per_socket);
    request.threads_per_core = read16(job->threads_per_core);
    request.cpus_per_gpu = read_per_gpu(job->cpus_per_tres);
    request.mem_per_gpu_mib = read_per_gpu(job->mem_per_tres);
    read_memory(job->pn_min_memory, &request);
    request.exclusive = job->shared == JOB_SHARED_NONE;
    request.overcommit = job->overcommit != 0 && job->overcommit != NO_VAL8;
    request.tasks_listed = (job->task_dist & SLURM_DIST_STATE_BASE) == SLURM_DIST_ARBITRARY;
    if ((job->task_dist & SLURM_DIST_STATE_BASE) == SLURM_DIST_PLANE)
        request.plane_size = count_max(read16(job->plane_size), 1);
    request.spread_job = job->bitflags & SPREAD_JOB;
    if (job->core_spec != NO_VAL16)
        request.spare_cores = job->core_spec & ~CORE_SPEC_THREAD;
    request.release = RELEASE;
    request.origin = read_origin(job);
    request.launch = launch_of(job->submit_line);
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
    request.excluded_nodes = read_string(job->exc_nodes);
    request.reservation = read_string(job->reservation);
    request.account = read_string(job->account);
    request.qos = read_string(job->qos);
    return request;
}
