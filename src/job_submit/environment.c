/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/environment.h"

#include "core/text.h"
#include "job_submit/tres.h"

#include <string.h>

#define GROUP "_HET_GROUP_"
#define OLD_GROUP "_PACK_GROUP_"

enum variable {
    MEM_PER_GPU,
    CPUS_PER_TASK,
    SRUN_CPUS_PER_TASK,
    TRES_PER_TASK,
    CPUS_PER_GPU,
    NTASKS,
    NPROCS,
    NTASKS_PER_NODE,
    /* Ours: the entries that the plugin set, each followed by a comma. By it a job that is
     * submitted from inside this one tells them from the user's. */
    RECORD,
    COMPONENT,
    VARIABLE_COUNT,
};

static const char *const names[VARIABLE_COUNT] = {
    [MEM_PER_GPU] = "SLURM_MEM_PER_GPU",
    [CPUS_PER_TASK] = "SLURM_CPUS_PER_TASK",
    [SRUN_CPUS_PER_TASK] = "SRUN_CPUS_PER_TASK",
    [TRES_PER_TASK] = "SLURM_TRES_PER_TASK",
    [CPUS_PER_GPU] = "SLURM_CPUS_PER_GPU",
    [NTASKS] = "SLURM_NTASKS",
    [NPROCS] = "SLURM_NPROCS",
    [NTASKS_PER_NODE] = "SLURM_NTASKS_PER_NODE",
    [RECORD] = "SLURM_RESPLAN_SET",
    [COMPONENT] = ENVIRONMENT_COMPONENT,
};

/* srun reads a variable, and then the same with its component's suffix, even in a plain job. */
enum scope {
    PLAIN,
    SUFFIXED,
    OLD_SUFFIXED, /* sbatch sets both spellings; this one goes when the other changes */
    SCOPE_COUNT,
};

static const char *const endings[SCOPE_COUNT] = {"=", GROUP "0=", OLD_GROUP "0="};

enum {
    ENTRY_MAX = 64
};

struct environment {
    job_desc_msg_t *job;
    enum scope scope;                            /* of this job's own variables */
    char **entries[SCOPE_COUNT][VARIABLE_COUNT]; /* places in job->environment, or NULL */
    char *added[VARIABLE_COUNT];
    size_t added_count;
    bool has_gaps;
    char *record;
};

/* What follows the prefix, or NULL. By hand, since nearly every call ends within a few bytes. */
static const char *after(const char *string, const char *prefix)
{
    for (; *prefix; prefix++, string++) {
        if (*string != *prefix)
            return NULL;
    }
    return string;
}

static void drop(struct environment *environment, char **entry)
{
    slurm_string_free(entry);
    environment->has_gaps = true;
}

/* When a job starts, Slurm sets the one for its own kind of memory and leaves the other as
 * inherited, and srun dies on seeing both. */
static bool is_memory_variable(const char *entry)
{
    const char *rest = after(entry, "SLURM_MEM_PER_CPU");
    rest = rest ? rest : after(entry, "SLURM_MEM_PER_NODE");
    return rest && (*rest == '=' || after(rest, GROUP) || after(rest, OLD_GROUP));
}

/* Rules out, by a few letters, nearly all that is not in `names`. */
static bool may_matter(const char *entry)
{
    if (!entry || entry[0] != 'S' || (entry[1] != 'L' && entry[1] != 'R'))
        return false;
    const char *rest = after(entry, "SLURM_");
    if (!rest)
        return after(entry, "SRUN_C");
    return *rest == 'M' || *rest == 'T' || *rest == 'N' || (*rest == 'C' && rest[1] == 'P') ||
           (*rest == 'R' && rest[1] == 'E');
}

static void find_variables(struct environment *environment)
{
    job_desc_msg_t *job = environment->job;
    for (uint32_t i = 0; i < job->env_size; i++) {
        const char *entry = job->environment[i];
        if (!may_matter(entry))
            continue;
        if (is_memory_variable(entry)) {
            drop(environment, &job->environment[i]);
            continue;
        }
        for (size_t v = 0; v < VARIABLE_COUNT; v++) {
            const char *rest = after(entry, names[v]);
            for (size_t scope = 0; rest && scope < SCOPE_COUNT; scope++) {
                if (after(rest, endings[scope]))
                    environment->entries[scope][v] = &job->environment[i];
            }
        }
    }
}

static void unset(struct environment *environment, enum scope scope, enum variable variable)
{
    enum scope last = scope == SUFFIXED ? OLD_SUFFIXED : scope;
    for (; scope <= last; scope++) {
        char ***entry = &environment->entries[scope][variable];
        if (*entry)
            drop(environment, *entry);
        *entry = NULL;
    }
}

/* Takes the entry over. Each variable is put at most once. */
static void put(struct environment *environment, enum scope scope, enum variable variable,
                char *entry)
{
    unset(environment, scope, variable);
    environment->added[environment->added_count++] = entry;
}

static void set(struct environment *environment, enum variable variable, int64_t number)
{
    char buffer[ENTRY_MAX];
    struct text text = text_on(buffer, sizeof(buffer));
    text_add(&text, names[variable]);
    text_add(&text, endings[environment->scope]);
    text_add_number(&text, number);
    put(environment, environment->scope, variable, slurm_xstrdup(buffer));
    if (!environment->record) {
        environment->record = slurm_xstrdup(names[RECORD]);
        slurm_xstrcat(&environment->record, "=");
    }
    text_add(&text, ",");
    slurm_xstrcat(&environment->record, buffer);
}

static void set_cpus_in_tres(struct environment *environment, enum scope scope, int64_t cpus)
{
    char **entry = environment->entries[scope][TRES_PER_TASK];
    if (!entry)
        return;
    if (scope == SUFFIXED)
        unset(environment, OLD_SUFFIXED, TRES_PER_TASK);
    char *value = strchr(*entry, '=') + 1;
    char *list = slurm_xstrdup(value);
    tres_set_cpus(&list, cpus);
    if (list) {
        *value = '\0';
        slurm_xstrcat(entry, list);
    } else {
        unset(environment, scope, TRES_PER_TASK);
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

static bool is_recorded(const char *record, const char *entry)
{
    const char *found = strstr(record, entry);
    return found && found[strlen(entry)] == ',';
}

/* sbatch has overwritten the variables for which this job has an option of its own. Of the rest,
 * those go that are still as the plugin set them. Slurm rewrites the CPUs of a task in any case. */
static void drop_inherited(struct environment *environment, enum scope scope, const char *record,
                           const struct request *asked)
{
    bool own = scope == environment->scope;
    const bool has_option[VARIABLE_COUNT] = {
        [CPUS_PER_TASK] = is_set(asked->cpus_per_task),
        [CPUS_PER_GPU] = is_set(asked->cpus_per_gpu),
        [NTASKS] = is_set(asked->ntasks),
        [NPROCS] = is_set(asked->ntasks),
        [NTASKS_PER_NODE] = is_set(asked->ntasks_per_node),
    };
    for (enum variable v = CPUS_PER_TASK; v < RECORD; v++) {
        char **entry = environment->entries[scope][v];
        if (entry && !(own && has_option[v]) && is_recorded(record, *entry))
            unset(environment, scope, v);
    }
    if (!(own && has_option[CPUS_PER_TASK])) {
        unset(environment, scope, CPUS_PER_TASK);
        set_cpus_in_tres(environment, scope, UNSET);
    }
}

static void forget_outer_job(struct environment *environment, const struct request *asked,
                             const struct request *planned)
{
    char **record = environment->entries[PLAIN][RECORD];
    for (enum scope scope = PLAIN; scope <= SUFFIXED; scope++) {
        if (record)
            drop_inherited(environment, scope, *record, asked);
        if (scope != environment->scope || !is_set(planned->mem_per_gpu_mib))
            unset(environment, scope, MEM_PER_GPU);
    }
    unset(environment, PLAIN, RECORD);
    unset(environment, PLAIN, COMPONENT);
}

static void record_raise(struct environment *environment, const struct request *asked,
                         const struct request *planned)
{
    enum scope scope = environment->scope;
    bool by_task = planned->cpus_per_task != asked->cpus_per_task;
    /* srun refuses to see CPUs both by the task and by the GPU. */
    if (is_set(asked->cpus_per_gpu) && !is_set(planned->cpus_per_gpu)) {
        unset(environment, scope, CPUS_PER_GPU);
        by_task = true;
    } else if (planned->cpus_per_gpu != asked->cpus_per_gpu) {
        set(environment, CPUS_PER_GPU, planned->cpus_per_gpu);
    }
    if (by_task) {
        set(environment, CPUS_PER_TASK, planned->cpus_per_task);
        set(environment, SRUN_CPUS_PER_TASK, planned->cpus_per_task);
    }
    if (by_task || planned->overcommit)
        set_cpus_in_tres(environment, scope, planned->overcommit ? UNSET : planned->cpus_per_task);
    if (planned->ntasks != asked->ntasks) {
        set(environment, NTASKS, planned->ntasks);
        set(environment, NPROCS, planned->ntasks);
    }
    if (planned->ntasks_per_node != asked->ntasks_per_node && !is_set(planned->ntasks))
        set(environment, NTASKS_PER_NODE, planned->ntasks_per_node);
    if (environment->record)
        put(environment, PLAIN, RECORD, environment->record);
}

/* The first component's memory becomes a plain variable, and srun would die on seeing it beside a
 * later component's --mem-per-gpu. 0, in the first one's kind, is all of the component's memory. */
static void match_gpu_memory(job_desc_msg_t *job, const struct request *planned)
{
    if (!is_set(planned->mem_mib) && !is_set(planned->mem_per_cpu_mib))
        return;
    for (uint32_t i = 0; i < job->env_size; i++) {
        const char *entry = job->environment[i];
        const char *rest = entry ? after(entry, names[MEM_PER_GPU]) : NULL;
        if (!rest || !(after(rest, GROUP) || after(rest, OLD_GROUP)))
            continue;
        char buffer[ENTRY_MAX];
        struct text text = text_on(buffer, sizeof(buffer));
        text_add(&text, is_set(planned->mem_mib) ? "SLURM_MEM_PER_NODE" : "SLURM_MEM_PER_CPU");
        text_add_bytes(&text, rest, strcspn(rest, "="));
        text_add(&text, "=0");
        slurm_string_replace(&job->environment[i], buffer);
    }
}

void environment_update(job_desc_msg_t *job, const struct request *asked,
                        const struct request *planned)
{
    /* An empty environment is for Slurm to refuse. */
    if (!job->environment || job->env_size == 0)
        return;
    struct environment environment = {
        .job = job,
        .scope = asked->origin == ORIGIN_BATCH ? PLAIN : SUFFIXED,
    };
    find_variables(&environment);
    forget_outer_job(&environment, asked, planned);
    if (request_reaches_steps(asked))
        record_raise(&environment, asked, planned);
    if (asked->origin != ORIGIN_BATCH)
        put(&environment, PLAIN, COMPONENT, slurm_xstrdup(ENVIRONMENT_COMPONENT "=1"));
    write_back(&environment);
    if (asked->origin == ORIGIN_FIRST_COMPONENT)
        match_gpu_memory(job, planned);
}

const char *environment_find(const job_desc_msg_t *job, const char *name)
{
    for (uint32_t i = 0; i < job->env_size; i++) {
        const char *rest = after(job->environment[i], name);
        if (rest && *rest == '=')
            return rest + 1;
    }
    return NULL;
}
