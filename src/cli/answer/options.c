/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/answer/options.h"

#include "cli/util/memory.h"
#include "core/syntax/gres.h"
#include "core/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MINUTES_A_DAY 1440

static void add(struct option_list *options, char *word)
{
    options->words = array_grow(options->words, options->count, sizeof(*options->words));
    options->words[options->count++] = word;
}

static void add_count(struct option_list *options, const char *name, int64_t count)
{
    if (is_set(count))
        add(options, string_printf("--%s=%" PRId64, name, count));
}

static void add_string(struct option_list *options, const char *name, const char *value)
{
    if (value && *value)
        add(options, string_printf("--%s=%s", name, value));
}

static void add_size(struct option_list *options, const char *name, int64_t mib)
{
    char buffer[32];
    struct text text = text_on(buffer, sizeof(buffer));
    if (is_set(mib))
        text_add_size(&text, mib);
    add_string(options, name, buffer);
}

static void add_nodes(struct option_list *options, const struct request *request)
{
    if (is_set(request->min_nodes) && request->max_nodes > request->min_nodes)
        add(options,
            string_printf("--nodes=%" PRId64 "-%" PRId64, request->min_nodes, request->max_nodes));
    else
        add_count(options, "nodes", request->min_nodes);
}

static void add_time(struct option_list *options, int64_t minutes)
{
    if (minutes == TIME_UNLIMITED)
        add_string(options, "time", "UNLIMITED");
    else if (minutes >= MINUTES_A_DAY)
        add(options, string_printf("--time=%" PRId64 "-%02d:%02d:00", minutes / MINUTES_A_DAY,
                                   (int)(minutes / 60 % 24), (int)(minutes % 60)));
    else if (is_set(minutes))
        add(options, string_printf("--time=%d:%02d:00", (int)(minutes / 60), (int)(minutes % 60)));
}

static void add_entry(struct text *list, const struct gres *entry, bool named)
{
    text_add(list, list->length ? "," : "");
    if (named)
        text_printf(list, "gres/%.*s:", (int)entry->name_length, entry->name);
    if (entry->model)
        text_printf(list, "%.*s:", (int)entry->model_length, entry->model);
    text_add_number(list, entry->count);
}

/* --gpus and its kin take "volta:2" where the request has "gpu:volta:2". Only --tres-per-task can
 * have put anything but GPUs into such a list. */
static void add_gpus(struct option_list *options, const char *name, const char *list)
{
    if (!list)
        return;
    /* Room for each byte to be an entry that gains a prefix and a count. */
    size_t capacity = strlen(list) * strlen(",gres/x:1") + 1;
    struct text gpus = text_on(allocated(malloc(capacity)), capacity);
    struct text others = text_on(allocated(malloc(capacity)), capacity);
    struct gres entry;
    while (gres_next(&list, &entry)) {
        if (gres_is(&entry, GRES_GPU))
            add_entry(&gpus, &entry, false);
        else
            add_entry(&others, &entry, true);
    }
    add_string(options, name, gpus.buffer);
    add_string(options, "tres-per-task", others.buffer);
    free(others.buffer);
    free(gpus.buffer);
}

struct option_list options_of(const struct request *request)
{
    struct option_list options = {0};
    add_string(&options, "partition", request->partition);
    add_string(&options, "constraint", request->constraint);
    add_string(&options, "prefer", request->prefer);
    add_string(&options, "nodelist", request->nodelist);
    add_string(&options, "distribution", request->tasks_listed ? "arbitrary" : NULL);
    add_nodes(&options, request);
    add_count(&options, "ntasks", request->ntasks);
    add_count(&options, "ntasks-per-node", request->ntasks_per_node);
    add_count(&options, "ntasks-per-socket", request->ntasks_per_socket);
    add_count(&options, "ntasks-per-core", request->ntasks_per_core);
    add_count(&options, "ntasks-per-gpu", request->ntasks_per_gpu);
    add_count(&options, "cpus-per-task", request->cpus_per_task);
    add_count(&options, "cpus-per-gpu", request->cpus_per_gpu);
    add_count(&options, "mincpus", request->min_cpus_per_node);
    add_count(&options, "sockets-per-node", request->sockets_per_node);
    add_count(&options, "cores-per-socket", request->cores_per_socket);
    add_count(&options, "threads-per-core", request->threads_per_core);
    add_size(&options, "mem", request->mem_mib);
    add_size(&options, "mem-per-cpu", request->mem_per_cpu_mib);
    add_size(&options, "mem-per-gpu", request->mem_per_gpu_mib);
    add_string(&options, "gres", request->gres_per_node);
    add_gpus(&options, "gpus", request->gres_per_job);
    add_gpus(&options, "gpus-per-task", request->gres_per_task);
    add_gpus(&options, "gpus-per-socket", request->gres_per_socket);
    if (request->exclusive)
        add(&options, string_printf("--exclusive"));
    if (request->overcommit)
        add(&options, string_printf("--overcommit"));
    add_time(&options, request->time_minutes);
    return options;
}

struct option_list options_granted(const struct request *request, const struct plan *plan)
{
    struct request job = *request;
    if (plan->status == PLAN_PLANNED) {
        job = plan->job;
        job.partition = plan->partitions;
        /* The planner's floor for each node, which the other options already reach. */
        job.min_cpus_per_node = request->min_cpus_per_node;
        /* With --cpus-per-task, sbatch no longer counts the tasks from the GPUs. */
        if (job.gres_per_task && !is_set(job.ntasks) && plan->exact)
            job.ntasks = plan->tasks;
        /* Beside a task count, sbatch would take this as a request for GPUs. */
        if (plan->total.gpus == 0)
            job.ntasks_per_gpu = UNSET;
    }
    return options_of(&job);
}

static bool option_list_has(const struct option_list *options, const char *word)
{
    for (size_t i = 0; i < options->count; i++) {
        if (strcmp(options->words[i], word) == 0)
            return true;
    }
    return false;
}

struct option_list options_not_in(const struct request *request, const struct request *other)
{
    struct option_list options = options_of(request);
    struct option_list others = options_of(other);
    size_t kept = 0;
    for (size_t i = 0; i < options.count; i++) {
        if (option_list_has(&others, options.words[i]))
            free(options.words[i]);
        else
            options.words[kept++] = options.words[i];
    }
    options.count = kept;
    option_list_clear(&others);
    return options;
}

void option_list_clear(struct option_list *options)
{
    for (size_t i = 0; i < options->count; i++)
        free(options->words[i]);
    free(options->words);
    *options = (struct option_list){0};
}

char *directive_of(const char *word)
{
    char *safe = string_safe(word);
    bool quoted = strpbrk(safe, " #'") != NULL;
    size_t capacity = sizeof("#SBATCH \"\"") + 2 * strlen(safe);
    struct text text = text_on(allocated(malloc(capacity)), capacity);
    text_add(&text, quoted ? "#SBATCH \"" : "#SBATCH ");
    for (const char *at = safe; *at; at++) {
        if (*at == '"' || *at == '\\')
            text_add(&text, "\\");
        text_add_bytes(&text, at, 1);
    }
    text_add(&text, quoted ? "\"" : "");
    free(safe);
    return text.buffer;
}
