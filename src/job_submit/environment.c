/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/environment.h"

#include "job_submit/release.h"
#include "job_submit/tres.h"

#include <inttypes.h>
#include <string.h>

/* The entries that the plugin set, each followed by a comma. By it a job that is submitted from
 * inside this one tells them from the user's. */
#define RECORD "SLURM_RESPLAN_SET"

/* srun reads a variable, and then the same with its component's suffix, even in a plain job. sbatch
 * sets both spellings of the suffix. */
#define GROUP "_HET_GROUP_"
#define OLD_GROUP "_PACK_GROUP_"

/* The variables of a plain job, or those of the first component. */
struct scope {
    job_desc_msg_t *job;
    const char *suffix;
};

/* What follows the prefix, or NULL. Takes NULL. */
static const char *after(const char *string, const char *prefix)
{
    return string && strncmp(string, prefix, strlen(prefix)) == 0 ? string + strlen(prefix) : NULL;
}

static char **find(const job_desc_msg_t *job, const char *name, const char *suffix)
{
    for (uint32_t i = job->environment ? job->env_size : 0; i-- > 0;) {
        if (after(after(after(job->environment[i], name), suffix), "="))
            return &job->environment[i];
    }
    return NULL;
}

const char *environment_get(const job_desc_msg_t *job, const char *name)
{
    char **entry = find(job, name, "");
    return entry ? strchr(*entry, '=') + 1 : NULL;
}

/* The last entry takes its place. Takes NULL. */
static void drop(job_desc_msg_t *job, char **entry)
{
    if (!entry)
        return;
    slurm_string_free(entry);
    *entry = job->environment[--job->env_size];
    job->environment[job->env_size] = NULL;
}

/* Takes over the entry. */
static void add(job_desc_msg_t *job, char *entry)
{
    slurm_array_resize(&job->environment, (size_t)job->env_size + 2);
    job->environment[job->env_size++] = entry;
    job->environment[job->env_size] = NULL;
}

static void unset(struct scope scope, const char *name)
{
    drop(scope.job, find(scope.job, name, scope.suffix));
    if (*scope.suffix)
        drop(scope.job, find(scope.job, name, OLD_GROUP "0"));
}

/* `record` may be NULL. */
static void set(struct scope scope, const char *name, int64_t number, char **record)
{
    char *entry = slurm_xstrdup_printf("%s%s=%" PRId64, name, scope.suffix, number);
    if (record)
        slurm_xstrfmtcat(record, "%s%s,", *record ? "" : RECORD "=", entry);
    unset(scope, name);
    add(scope.job, entry);
}

static void set_cpus_in_tres(struct scope scope, int64_t cpus)
{
    const char *name = "SLURM_TRES_PER_TASK";
    char **entry = find(scope.job, name, scope.suffix);
    if (!entry)
        return;
    char *list = slurm_xstrdup(strchr(*entry, '=') + 1);
    tres_set_cpus(&list, cpus);
    unset(scope, name);
    if (list)
        add(scope.job, slurm_xstrdup_printf("%s%s=%s", name, scope.suffix, list));
    slurm_string_free(&list);
}

/* When a job starts, Slurm sets the variable of its own kind of memory and leaves the others as
 * inherited, and srun dies on seeing two. sbatch sets the job's own --mem-per-gpu itself. */
static void drop_memory(job_desc_msg_t *job, const char *own_gpu_suffix)
{
    for (uint32_t i = job->env_size; i-- > 0;) {
        const char *kind = after(job->environment[i], "SLURM_MEM_PER_");
        const char *rest = after(kind, "CPU") ? after(kind, "CPU") : after(kind, "NODE");
        if (after(rest, "=") || after(rest, GROUP) || after(rest, OLD_GROUP))
            drop(job, &job->environment[i]);
    }
    if (!own_gpu_suffix || *own_gpu_suffix)
        unset((struct scope){job, ""}, "SLURM_MEM_PER_GPU");
    if (!own_gpu_suffix || !*own_gpu_suffix)
        unset((struct scope){job, GROUP "0"}, "SLURM_MEM_PER_GPU");
}

static void drop_if_recorded(struct scope scope, const char *name, const char *record)
{
    char **entry = find(scope.job, name, scope.suffix);
    const char *found = entry ? strstr(record, *entry) : NULL;
    if (found && found[strlen(*entry)] == ',')
        unset(scope, name);
}

/* sbatch has overwritten the variables for which this job has an option of its `own`. Of the rest,
 * those go that are still as the plugin set them. The CPUs of a task stay if the outer job had them
 * without the plugin, and Slurm makes them this job's own. */
static void drop_inherited(struct scope scope, const struct request *own, const char *record)
{
    drop_if_recorded(scope, "SRUN_CPUS_PER_TASK", record);
    if (!is_set(own->cpus_per_task)) {
        bool stays = !*scope.suffix && !strstr(record, "SLURM_CPUS_PER_TASK");
        if (!stays)
            unset(scope, "SLURM_CPUS_PER_TASK");
        set_cpus_in_tres(scope, stays && find(scope.job, "SLURM_CPUS_PER_TASK", "") ? 1 : UNSET);
    }
    if (!is_set(own->cpus_per_gpu))
        drop_if_recorded(scope, "SLURM_CPUS_PER_GPU", record);
    if (!is_set(own->ntasks))
        drop_if_recorded(scope, "SLURM_NPROCS", record);
}

static void forget_outer_job(struct scope own, const struct request *asked)
{
    const char *record = environment_get(own.job, RECORD);
    if (record) {
        struct request none = request_empty();
        drop_inherited(own, asked, record);
        drop_inherited((struct scope){own.job, *own.suffix ? "" : GROUP "0"}, &none, record);
        drop(own.job, find(own.job, RECORD, ""));
    }
    drop(own.job, find(own.job, ENVIRONMENT_COMPONENT, ""));
}

/* Before 23.11 srun is not told the raised -c, since it does not inherit one by itself. That would
 * squeeze mpirun's daemon, and all of a node's ranks with it, into the CPUs of one task. */
static void tell_cpus(struct scope scope, const struct request *planned, char **record)
{
    bool has_own = !*scope.suffix && environment_get(scope.job, "SLURM_CPUS_PER_TASK");
    set(scope, "SLURM_CPUS_PER_TASK", planned->cpus_per_task, has_own ? NULL : record);
    set_cpus_in_tres(scope, planned->overcommit ? UNSET : planned->cpus_per_task);
    if (release_has(RELEASE, QUIRK_SRUN_IGNORES_JOB_CPUS))
        return;
    set(scope, "SRUN_CPUS_PER_TASK", planned->cpus_per_task, record);
    /* srun refuses to see CPUs both by the task and by the GPU, even those of an outer job. */
    unset(scope, "SLURM_CPUS_PER_GPU");
}

/* A count of tasks goes into SLURM_NPROCS alone. srun reads that too, and programs take
 * SLURM_NTASKS to mean that srun started them. A count that the job inherits stays. */
static void tell_steps(struct scope scope, const struct request *asked, const struct plan *plan)
{
    char *record = NULL;
    if (plan_widens_tasks(plan, asked))
        tell_cpus(scope, &plan->job, &record);
    if (plan->job.cpus_per_gpu != asked->cpus_per_gpu)
        set(scope, "SLURM_CPUS_PER_GPU", plan->job.cpus_per_gpu, &record);
    if (is_set(plan->step_tasks) && !find(scope.job, "SLURM_NTASKS", scope.suffix) &&
        !find(scope.job, "SLURM_NPROCS", scope.suffix))
        set(scope, "SLURM_NPROCS", plan->step_tasks, &record);
    if (record)
        add(scope.job, record);
}

/* The first component's memory becomes a plain variable, and srun would die on seeing it beside a
 * later component's --mem-per-gpu. 0, in the first one's kind, is all of the component's memory. */
static void match_gpu_memory(job_desc_msg_t *job, const char *first_memory)
{
    for (uint32_t i = 0; i < job->env_size; i++) {
        const char *rest = after(job->environment[i], "SLURM_MEM_PER_GPU");
        if (!after(rest, GROUP) && !after(rest, OLD_GROUP))
            continue;
        char *entry = slurm_xstrdup_printf("%s%.*s=0", first_memory, (int)strcspn(rest, "="), rest);
        slurm_string_free(&job->environment[i]);
        job->environment[i] = entry;
    }
}

void environment_apply(const struct request *asked, const struct plan *plan, job_desc_msg_t *job)
{
    const struct request *planned = &plan->job;
    /* An empty environment is for Slurm to refuse. */
    if (!job->environment || job->env_size == 0)
        return;
    struct scope scope = {job, asked->origin == ORIGIN_BATCH ? "" : GROUP "0"};
    drop_memory(job, is_set(planned->mem_per_gpu_mib) ? scope.suffix : NULL);
    forget_outer_job(scope, asked);
    if (request_reaches_steps(asked))
        tell_steps(scope, asked, plan);
    if (asked->origin != ORIGIN_BATCH)
        add(job, slurm_xstrdup(ENVIRONMENT_COMPONENT "=1"));
    if (asked->origin == ORIGIN_FIRST_COMPONENT && is_set(planned->mem_mib))
        match_gpu_memory(job, "SLURM_MEM_PER_NODE");
    else if (asked->origin == ORIGIN_FIRST_COMPONENT && is_set(planned->mem_per_cpu_mib))
        match_gpu_memory(job, "SLURM_MEM_PER_CPU");
}
