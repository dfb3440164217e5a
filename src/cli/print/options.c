/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/print/options.h"

#include "cli/util/names.h"
#include "cli/util/node_list.h"
#include "cli/util/phrase.h"
#include "core/syntax/gres.h"
#include "core/syntax/hostlist.h"

#include <inttypes.h>
#include <string.h>

#define MINUTES_A_DAY 1440

static void add_count(struct string_list *options, const char *name, int64_t count)
{
    if (is_set(count))
        string_list_add(options, "--%s=%" PRId64, name, count);
}

static void add_string(struct string_list *options, const char *name, const char *value)
{
    if (value && *value)
        string_list_add(options, "--%s=%s", name, value);
}

static void add_size(struct string_list *options, const char *name, int64_t mib)
{
    if (is_set(mib))
        add_string(options, name, option_size_phrase(mib));
}

static void add_nodes(struct string_list *options, const struct request *request)
{
    /* A --nodelist implies its count, and --nodes would keep the job from taking more. */
    if (request->nodelist && !is_set(request->max_nodes) &&
        request->min_nodes == hostlist_count(node_list_without_repeats(request->nodelist)))
        return;
    if (is_set(request->min_nodes) && request->max_nodes > request->min_nodes)
        string_list_add(options, "--nodes=%" PRId64 "-%" PRId64, request->min_nodes,
                        request->max_nodes);
    else
        add_count(options, "nodes", request->min_nodes);
}

static void add_time(struct string_list *options, int64_t minutes)
{
    if (minutes == TIME_UNLIMITED)
        add_string(options, "time", "UNLIMITED");
    else if (minutes >= MINUTES_A_DAY)
        string_list_add(options, "--time=%" PRId64 "-%02d:%02d:00", minutes / MINUTES_A_DAY,
                        (int)(minutes / 60 % 24), (int)(minutes % 60));
    else if (is_set(minutes))
        string_list_add(options, "--time=%d:%02d:00", (int)(minutes / 60), (int)(minutes % 60));
}

static void add_entry(struct string *list, const struct gres *entry, bool named)
{
    string_add(list, "%s", list->length ? "," : "");
    if (named)
        string_add(list, "gres/%.*s:", (int)entry->name_length, entry->name);
    if (entry->model)
        string_add(list, "%.*s:", (int)entry->model_length, entry->model);
    string_add(list, "%" PRId64, entry->count);
}

/* --gpus and its kin take "volta:2" where the request has "gpu:volta:2". Only --tres-per-task can
 * have put anything but GPUs into such a list. */
static void add_gpus(struct string_list *options, const char *name, const char *list)
{
    if (!list)
        return;
    struct string gpus = {0};
    struct string others = {0};
    struct gres entry;
    while (gres_next(&list, &entry)) {
        if (gres_is(&entry, GRES_GPU))
            add_entry(&gpus, &entry, false);
        else
            add_entry(&others, &entry, true);
    }
    add_string(options, name, string_end(&gpus));
    add_string(options, "tres-per-task", string_end(&others));
}

struct string_list options_of(const struct request *request)
{
    struct string_list options = {0};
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
    add_string(&options, "hint", request->multithread ? "multithread" : NULL);
    add_size(&options, "mem", request->mem_mib);
    add_size(&options, "mem-per-cpu", request->mem_per_cpu_mib);
    add_size(&options, "mem-per-gpu", request->mem_per_gpu_mib);
    add_string(&options, "gres", request->gres_per_node);
    add_gpus(&options, "gpus", request->gres_per_job);
    add_gpus(&options, "gpus-per-task", request->gres_per_task);
    add_gpus(&options, "gpus-per-socket", request->gres_per_socket);
    if (request->exclusive)
        string_list_add(&options, "--exclusive");
    if (request->overcommit)
        string_list_add(&options, "--overcommit");
    add_time(&options, request->time_minutes);
    return options;
}

struct string_list options_granted(const struct request *request, const struct plan *plan)
{
    struct request job = *request;
    if (plan->status == PLAN_PLANNED) {
        job = plan->job;
        job.partition = plan->partitions;
        /* With fixed nodes and tasks, the other options imply the planner's --mincpus. */
        if (plan->nodes_fixed && is_set(job.ntasks))
            job.min_cpus_per_node = request->min_cpus_per_node;
        /* With --cpus-per-task, sbatch no longer counts the tasks from the GPUs. */
        if (job.gres_per_task && !is_set(job.ntasks) && (plan->exact || plan->nodes_fixed))
            job.ntasks = plan->tasks;
        /* Beside a task count, sbatch would take this as a request for GPUs. */
        if (plan->total.gpus == 0)
            job.ntasks_per_gpu = UNSET;
    }
    struct string_list options = options_of(&job);
    if (plan->status == PLAN_PLANNED && plan->uses_fewest_nodes)
        string_list_add(&options, "--use-min-nodes");
    return options;
}

struct string_list options_not_in(const struct request *request, const struct request *other)
{
    struct string_list options = options_of(request);
    struct string_list others = options_of(other);
    const struct name_list theirs = {(const char **)others.items, others.count};
    size_t kept = 0;
    for (size_t i = 0; i < options.count; i++) {
        if (!name_list_has(&theirs, options.items[i]))
            options.items[kept++] = options.items[i];
    }
    options.count = kept;
    return options;
}

char *directive_of(const char *word)
{
    char *safe = string_safe(word);
    bool quoted = strpbrk(safe, " #'") != NULL;
    struct string text = {0};
    string_add(&text, "%s", quoted ? "#SBATCH \"" : "#SBATCH ");
    for (const char *at = safe; *at; at++) {
        if (*at == '"' || *at == '\\')
            string_add(&text, "\\");
        string_add_bytes(&text, at, 1);
    }
    string_add(&text, "%s", quoted ? "\"" : "");
    return string_end(&text);
}
