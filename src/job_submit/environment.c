/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/environment.h"

#include "core/text.h"
#include "job_submit/tres.h"

#include <string.h>

enum variable {
    MEM_PER_CPU_VARIABLE,
    MEM_PER_NODE_VARIABLE,
    MEM_PER_GPU_VARIABLE,
    CPUS_PER_TASK,
    SRUN_CPUS_PER_TASK,
    TRES_PER_TASK,
    CPUS_PER_GPU,
    NTASKS,
    NPROCS,
    NTASKS_PER_NODE,
    /* Ours. It tells a job submitted from inside this one that the CPU variables are not the
     * user's.
     */
    RAISED,
    VARIABLE_COUNT,
};

static const char *const names[VARIABLE_COUNT] = {
    [MEM_PER_CPU_VARIABLE] = "SLURM_MEM_PER_CPU",
    [MEM_PER_NODE_VARIABLE] = "SLURM_MEM_PER_NODE",
    [MEM_PER_GPU_VARIABLE] = "SLURM_MEM_PER_GPU",
    [CPUS_PER_TASK] = "SLURM_CPUS_PER_TASK",
    [SRUN_CPUS_PER_TASK] = "SRUN_CPUS_PER_TASK",
    [TRES_PER_TASK] = "SLURM_TRES_PER_TASK",
    [CPUS_PER_GPU] = "SLURM_CPUS_PER_GPU",
    [NTASKS] = "SLURM_NTASKS",
    [NPROCS] = "SLURM_NPROCS",
    [NTASKS_PER_NODE] = "SLURM_NTASKS_PER_NODE",
    [RAISED] = "SLURM_RESPLAN_RAISED",
};

struct environment {
    job_desc_msg_t *job;
    char **entries[VARIABLE_COUNT]; /* places in job->environment, or NULL */
    char *added[VARIABLE_COUNT];
    size_t added_count;
    bool has_gaps;
};

static void find_variables(struct environment *environment)
{
    job_desc_msg_t *job = environment->job;
    for (uint32_t i = 0; i < job->env_size; i++) {
        const char *entry = job->environment[i];
        if (!entry || entry[0] != 'S' || (entry[1] != 'L' && entry[1] != 'R'))
            continue;
        size_t length = (size_t)(strchrnul(entry, '=') - entry);
        for (size_t v = 0; entry[length] == '=' && v < VARIABLE_COUNT; v++) {
            if (strlen(names[v]) == length && memcmp(entry, names[v], length) == 0)
                environment->entries[v] = &job->environment[i];
        }
    }
}

static void unset(struct environment *environment, enum variable variable)
{
    if (!environment->entries[variable])
        return;
    slurm_string_free(environment->entries[variable]);
    environment->entries[variable] = NULL;
    environment->has_gaps = true;
}

/* Sets each variable at most once. */
static void set(struct environment *environment, enum variable variable, int64_t number)
{
    char buffer[64];
    struct text text = text_on(buffer, sizeof(buffer));
    text_add(&text, names[variable]);
    text_add(&text, "=");
    text_add_number(&text, number);
    if (environment->entries[variable])
        slurm_string_replace(environment->entries[variable], buffer);
    else
        environment->added[environment->added_count++] = slurm_xstrdup(buffer);
}

static void set_cpus_in_tres(struct environment *environment, int64_t cpus)
{
    char **entry = environment->entries[TRES_PER_TASK];
    if (!entry)
        return;
    size_t value_at = strlen(names[TRES_PER_TASK]) + 1;
    char *list = slurm_xstrdup(*entry + value_at);
    tres_set_cpus(&list, cpus);
    if (list) {
        (*entry)[value_at] = '\0';
        slurm_xstrcat(entry, list);
    } else {
        unset(environment, TRES_PER_TASK);
    }
    slurm_string_free(&list);
}

static void write_back(struct environment *environment)
{
    job_desc_msg_t *job = environment->job;
    uint32_t count = job->env_size;
    if (environment->has_gaps) {
        count = 0;
        for (uint32_t i = 0; i < job->env_size; i++) {
            char *entry = job->environment[i];
            job->environment[i] = NULL;
            if (entry)
                job->environment[count++] = entry;
        }
    }
    if (environment->added_count) {
        slurm_array_resize(&job->environment, count + environment->added_count + 1);
        for (size_t i = 0; i < environment->added_count; i++)
            job->environment[count++] = environment->added[i];
        job->environment[count] = NULL;
    }
    job->env_size = count;
}

/* Slurm sets the variable for a job's own kind of memory and leaves the other kinds as inherited,
 * and srun dies on seeing two. */
static void drop_other_memory(struct environment *environment, const struct request *planned)
{
    if (!is_set(planned->mem_per_cpu_mib))
        unset(environment, MEM_PER_CPU_VARIABLE);
    if (!is_set(planned->mem_mib))
        unset(environment, MEM_PER_NODE_VARIABLE);
    if (!is_set(planned->mem_per_gpu_mib))
        unset(environment, MEM_PER_GPU_VARIABLE);
}

/* sbatch has overwritten those for which this job has an option of its own. */
static void drop_inherited_raise(struct environment *environment, const struct request *asked)
{
    if (!environment->entries[RAISED])
        return;
    unset(environment, RAISED);
    unset(environment, SRUN_CPUS_PER_TASK);
    if (!is_set(asked->cpus_per_task)) {
        unset(environment, CPUS_PER_TASK);
        set_cpus_in_tres(environment, UNSET);
    }
    if (!is_set(asked->cpus_per_gpu))
        unset(environment, CPUS_PER_GPU);
    if (!is_set(asked->ntasks)) {
        unset(environment, NTASKS);
        unset(environment, NPROCS);
    }
    if (!is_set(asked->ntasks_per_node))
        unset(environment, NTASKS_PER_NODE);
}

static void record_raise(struct environment *environment, const struct request *asked,
                         const struct request *planned)
{
    bool by_gpu = planned->cpus_per_gpu != asked->cpus_per_gpu;
    bool by_task = planned->cpus_per_task != asked->cpus_per_task;
    if (by_gpu)
        set(environment, CPUS_PER_GPU, planned->cpus_per_gpu);
    /* srun refuses to see CPUs both by the task and by the GPU. */
    if (by_task && (!by_gpu || environment->entries[CPUS_PER_TASK]))
        set(environment, CPUS_PER_TASK, planned->cpus_per_task);
    if (by_task && !by_gpu)
        set(environment, SRUN_CPUS_PER_TASK, planned->cpus_per_task);
    if (by_task || planned->overcommit)
        set_cpus_in_tres(environment, planned->overcommit ? UNSET : planned->cpus_per_task);
    if (planned->ntasks != asked->ntasks) {
        set(environment, NTASKS, planned->ntasks);
        set(environment, NPROCS, planned->ntasks);
    }
    if (planned->ntasks_per_node != asked->ntasks_per_node)
        set(environment, NTASKS_PER_NODE, planned->ntasks_per_node);
    if (by_task || by_gpu)
        set(environment, RAISED, 1);
}

void environment_update(job_desc_msg_t *job, const struct request *asked,
                        const struct request *planned)
{
    if (!job->environment || asked->origin != ORIGIN_BATCH)
        return;
    struct environment environment = {.job = job};
    find_variables(&environment);
    drop_other_memory(&environment, planned);
    drop_inherited_raise(&environment, asked);
    record_raise(&environment, asked, planned);
    write_back(&environment);
}
