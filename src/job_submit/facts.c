/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/facts.h"

#include "core/syntax/gres.h"
#include "job_submit/hot.h"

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

HOT void facts_read(struct job_facts *facts, const job_desc_msg_t *job)
{
#define READ(field) facts->numbers.field = job->field;
    EACH_PLANNED_NUMBER(READ)
    EACH_GIVEN_NUMBER(READ)
#undef READ
    facts->numbers.origin = (uint8_t)read_origin(job);

    const char **strings = facts->strings;
    strings[JOB_PARTITION] = job->partition;
    strings[JOB_FEATURES] = job->features;
    strings[JOB_PREFER] = job->prefer;
    strings[JOB_NODES] = job->req_nodes;
    strings[JOB_RESERVATION] = job->reservation;
    strings[JOB_ACCOUNT] = job->account;
    strings[JOB_QOS] = job->qos;
    strings[JOB_TRES_PER_NODE] = job->tres_per_node;
    strings[JOB_TRES_PER_JOB] = job->tres_per_job;
    strings[JOB_TRES_PER_TASK] = job->tres_per_task;
    strings[JOB_TRES_PER_SOCKET] = job->tres_per_socket;
    strings[JOB_CPUS_PER_TRES] = job->cpus_per_tres;
    strings[JOB_MEM_PER_TRES] = job->mem_per_tres;
}

HOT bool facts_make_key(const struct job_facts *facts, struct memo_key *key)
{
    return (facts->numbers.origin == ORIGIN_BATCH || facts->numbers.origin == ORIGIN_INTERACTIVE) &&
           memo_make_key(key, &facts->numbers, sizeof(facts->numbers), facts->strings,
                         JOB_STRING_COUNT);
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

struct request facts_request(const struct job_facts *facts, const char *default_partition)
{
    const struct job_numbers *job = &facts->numbers;
    const char *const *strings = facts->strings;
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
    request.cpus_per_gpu = read_per_gpu(strings[JOB_CPUS_PER_TRES]);
    request.mem_per_gpu_mib = read_per_gpu(strings[JOB_MEM_PER_TRES]);
    read_memory(job->pn_min_memory, &request);
    request.exclusive = job->shared == JOB_SHARED_NONE;
    request.overcommit = job->overcommit != 0 && job->overcommit != NO_VAL8;
    request.tasks_listed = (job->task_dist & SLURM_DIST_STATE_BASE) == SLURM_DIST_ARBITRARY;
    request.release = slurm_release(SLURM_VERSION_MAJOR(SLURM_VERSION_NUMBER),
                                    SLURM_VERSION_MINOR(SLURM_VERSION_NUMBER),
                                    SLURM_VERSION_MICRO(SLURM_VERSION_NUMBER));
    request.origin = job->origin;
    recall_first_component(&request);
    request.gres_per_node = strings[JOB_TRES_PER_NODE];
    request.gres_per_job = strings[JOB_TRES_PER_JOB];
    request.gres_per_task = strings[JOB_TRES_PER_TASK];
    request.gres_per_socket = strings[JOB_TRES_PER_SOCKET];
    request.partition = read_string(strings[JOB_PARTITION]);
    request.default_partition = default_partition;
    request.constraint = read_string(strings[JOB_FEATURES]);
    request.prefer = read_string(strings[JOB_PREFER]);
    request.nodelist = read_string(strings[JOB_NODES]);
    request.reservation = read_string(strings[JOB_RESERVATION]);
    request.account = read_string(strings[JOB_ACCOUNT]);
    request.qos = read_string(strings[JOB_QOS]);
    return request;
}

struct request job_desc_request(const job_desc_msg_t *job)
{
    struct job_facts facts;
    facts_read(&facts, job);
    return facts_request(&facts, default_part_name);
}
