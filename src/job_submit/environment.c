/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/environment.h"

#include "job_submit/hot.h"
#include "job_submit/tres.h"

#include <string.h>

struct environment {
    job_desc_msg_t *job;
    const struct environment_edit *edit;
    char **entries[SCOPE_COUNT][VARIABLE_COUNT]; /* places in job->environment, or NULL */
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

/* When a job starts, Slurm sets the one for its own kind of memory and leaves the other as
 * inherited, and srun dies on seeing both. */
static bool is_memory_variable(const char *entry)
{
    const char *rest = after(entry, "SLURM_MEM_PER_CPU");
    rest = rest ? rest : after(entry, "SLURM_MEM_PER_NODE");
    return rest && (*rest == '=' || after(rest, GROUP) || after(rest, OLD_GROUP));
}

static void find_variables(struct environment *environment)
{
    job_desc_msg_t *job = environment->job;
    for (uint32_t i = 0; i < job->env_size; i++) {
        const char *entry = job->environment[i];
        if (!variable_mark(entry))
            continue;
        if (is_memory_variable(entry)) {
            slurm_string_free(&job->environment[i]);
            continue;
        }
        for (size_t v = 0; v < VARIABLE_COUNT; v++) {
            const char *rest = after(entry, variable_names[v]);
            for (size_t scope = 0; rest && scope < SCOPE_COUNT; scope++) {
                if (after(rest, variable_endings[scope]))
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
            slurm_string_free(*entry);
        *entry = NULL;
    }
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

static void close_gaps(job_desc_msg_t *job)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < job->env_size; i++) {
        char *entry = job->environment[i];
        job->environment[i] = NULL;
        if (entry)
            job->environment[count++] = entry;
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
                           unsigned own)
{
    for (enum variable v = CPUS_PER_TASK; v < RECORD; v++) {
        char **entry = environment->entries[scope][v];
        if (entry && !(own & variable_bit(v)) && is_recorded(record, *entry))
            unset(environment, scope, v);
    }
    if (!(own & variable_bit(CPUS_PER_TASK))) {
        unset(environment, scope, CPUS_PER_TASK);
        set_cpus_in_tres(environment, scope, UNSET);
    }
}

static void forget_outer_job(struct environment *environment)
{
    char **record = environment->entries[PLAIN][RECORD];
    for (enum scope scope = PLAIN; scope <= SUFFIXED; scope++) {
        unsigned own = scope == environment->edit->scope ? environment->edit->own : 0;
        if (record)
            drop_inherited(environment, scope, *record, own);
        if (!(own & variable_bit(MEM_PER_GPU)))
            unset(environment, scope, MEM_PER_GPU);
    }
    unset(environment, PLAIN, RECORD);
    unset(environment, PLAIN, COMPONENT);
}

/* The first component's memory becomes a plain variable, and srun would die on seeing it beside a
 * later component's --mem-per-gpu. 0, in the first one's kind, is all of the component's memory. */
static void match_gpu_memory(job_desc_msg_t *job, const char *first_memory)
{
    for (uint32_t i = 0; i < job->env_size; i++) {
        const char *entry = job->environment[i];
        const char *rest = after(entry, variable_names[MEM_PER_GPU]);
        if (!rest || !(after(rest, GROUP) || after(rest, OLD_GROUP)))
            continue;
        char buffer[VARIABLE_ENTRY_MAX];
        struct text text = text_on(buffer, sizeof(buffer));
        text_add(&text, first_memory);
        text_add_bytes(&text, rest, strcspn(rest, "="));
        text_add(&text, "=0");
        slurm_string_replace(&job->environment[i], buffer);
    }
}

static ASIDE void edit_present_entries(const struct environment_edit *edit, job_desc_msg_t *job)
{
    struct environment environment = {.job = job, .edit = edit};
    find_variables(&environment);
    forget_outer_job(&environment);
    for (enum variable v = 0; v < VARIABLE_COUNT; v++) {
        if (!(edit->changed & variable_bit(v)))
            continue;
        if (v == TRES_PER_TASK)
            set_cpus_in_tres(&environment, edit->scope, edit->tres_cpus);
        else
            unset(&environment, edit->scope, v);
    }
    close_gaps(job);
    if (edit->first_memory)
        match_gpu_memory(job, edit->first_memory);
}

static ASIDE HOT void add_entries(const struct environment_edit *edit, job_desc_msg_t *job)
{
    slurm_array_resize(&job->environment, (size_t)job->env_size + edit->added_count + 1);
    const char *entry = edit->added;
    for (unsigned i = 0; i < edit->added_count; i++, entry += strlen(entry) + 1)
        job->environment[job->env_size++] = slurm_xstrdup(entry);
    job->environment[job->env_size] = NULL;
}

HOT void environment_fetch(const job_desc_msg_t *job)
{
    for (uint32_t i = 0; job->environment && i < job->env_size; i++)
        __builtin_prefetch(job->environment[i]);
}

HOT uint64_t environment_marks(const job_desc_msg_t *job)
{
    uint64_t marks = 0;
    for (uint32_t i = 0; job->environment && i < job->env_size; i++)
        marks |= variable_mark(job->environment[i]);
    return marks;
}

HOT void environment_apply(const struct environment_edit *edit, job_desc_msg_t *job, uint64_t marks)
{
    /* An empty environment is for Slurm to refuse. */
    if (!job->environment || job->env_size == 0)
        return;
    if (marks & edit->marks)
        edit_present_entries(edit, job);
    if (edit->added_count > 0)
        add_entries(edit, job);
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
