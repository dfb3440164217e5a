/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/form/job.h"

#include "cli/print/options.h"
#include "cli/site/membership.h"
#include "cli/util/phrase.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#define SCRIPT "#!/bin/sh\n"

const struct node_type *form_find_type(const struct cluster *cluster, const char *name)
{
    for (size_t i = 0; i < cluster->type_count; i++) {
        const struct node_type *type = &cluster->types[i];
        if (strcasecmp(name, type->name) == 0 || strcasecmp(name, type_phrase(type)) == 0)
            return type;
    }
    for (size_t i = 0; i < cluster->type_count; i++) {
        if (cluster->types[i].feature && strcmp(name, cluster->types[i].feature) == 0)
            return &cluster->types[i];
    }
    return NULL;
}

static bool reject_type(struct form_fault *fault, const struct cluster *cluster, const char *name)
{
    struct string known = {0};
    for (size_t i = 0; i < cluster->type_count; i++)
        string_join(&known, ", ", "%s", type_phrase(&cluster->types[i]));
    return form_reject(fault, FIELD_NODE_TYPE, "%s has no '%s' nodes. Choose from: %.511s%s.",
                       cluster->title, name, string_end(&known), known.length > 511 ? ".." : "");
}

/* A job stays in the queue that the user chose. With none, it goes to `to`. */
static bool ask_for_listed_type(struct request *request, const struct cluster *cluster,
                                const struct node_type *type, const struct partition *to,
                                int64_t gpus, struct form_fault *fault)
{
    const char *queue = request->partition;
    const struct partition *chosen =
        queue ? cluster_find_partition(cluster, queue, strlen(queue)) : to;
    if (!chosen || !partition_holds(chosen, type))
        return form_reject(fault, FIELD_NODE_TYPE,
                           "the queue %s has no %s nodes. Choose another type, or the queue %s.",
                           queue, type_phrase(type), to->name);
    bool alone = chosen->member_count == 1;
    if (!type_can_be_picked(type, chosen))
        return form_reject(fault, FIELD_NODE_TYPE,
                           "nothing tells %s nodes from the others in the queue %s. Leave the type "
                           "open, or choose another queue.",
                           type_phrase(type), chosen->name);
    if (!alone && !type->feature && gpus <= 0)
        return form_reject(fault, FIELD_GPUS,
                           "a job gets %s nodes by asking for their GPUs. Ask for one or more.",
                           type_phrase(type));
    request->partition = chosen->name;
    request->constraint = alone ? NULL : type->feature;
    const char *model = alone || type->feature ? NULL : type_telling_model(type, chosen);
    if (model)
        request->gres_per_node = string_printf("gpu:%s:%" PRId64, model, gpus);
    return true;
}

/* Names the type's partition as well as its feature, so that the job also gets there where the
 * plugin leaves it alone. */
static bool ask_for_type(struct request *request, const struct cluster *cluster,
                         const struct node_type *type, int64_t gpus, struct form_fault *fault)
{
    const char *queue = request->partition ? request->partition : cluster->default_partition;
    const struct partition *from = cluster_find_partition(cluster, queue, strlen(queue));
    bool lists = from && partition_lists_types(from);
    const struct partition *to = from && !lists ? node_type_reach(type, from) : NULL;
    const struct partition *listing = type_listing_partition(cluster, type);
    if (!to && listing && (lists || type->host->route_count == 0))
        return ask_for_listed_type(request, cluster, type, listing, gpus, fault);
    if (!to && (lists || (!type->feature && type != cluster->standard)))
        return form_reject(fault, FIELD_NODE_TYPE,
                           "the queue %s does not lead to %s nodes. Choose another queue or type.",
                           queue, type_phrase(type));
    if (to && to != from)
        request->partition = to->name;
    request->constraint = type->feature;
    if (gpus > 0 && !type->feature && type->shares_partitions && type->gpu_models.count > 0)
        request->gres_per_node = string_printf("gpu:%s:%" PRId64, type->gpu_models.names[0], gpus);
    return true;
}

static struct request request_of(const struct form *form)
{
    struct request request = request_empty();
    request.min_nodes = form->of[FIELD_NODES].number;
    request.ntasks = form->of[FIELD_TASKS].number;
    request.ntasks_per_node = form->of[FIELD_TASKS_PER_NODE].number;
    if (!is_set(request.ntasks))
        request.min_nodes = value_or(request.min_nodes, 1);
    /* One task on each node, so that cores and memory both count for a node. */
    if (!is_set(request.ntasks) && !is_set(request.ntasks_per_node))
        request.ntasks = request.min_nodes;
    request.max_nodes = request.min_nodes;
    request.cpus_per_task = form->of[FIELD_CORES].number;
    request.mem_per_cpu_mib = form->of[FIELD_MEM_PER_CORE].number;
    request.mem_mib = form->of[FIELD_MEMORY].number;
    request.time_minutes = form->of[FIELD_HOURS].number;
    request.partition = form_text(form, FIELD_QUEUE);
    return request;
}

/* These fields have the names of sbatch's options. */
static void add_names(struct string_list *native, const struct form *form)
{
    static const enum field fields[] = {FIELD_ACCOUNT, FIELD_QOS, FIELD_RESERVATION};
    for (size_t i = 0; i < ARRAY_LENGTH(fields); i++) {
        if (form_text(form, fields[i]))
            string_list_add(native, "--%s=%s", field_name(fields[i]), form_text(form, fields[i]));
    }
}

static void plan_job(struct form_job *job, const struct request *request, const struct form *form,
                     const struct site *site, const struct cluster *cluster)
{
    job->native = options_of(request);
    add_names(&job->native, form);
    job->submission =
        submission_read_script((int)job->native.count, job->native.items, SCRIPT, strlen(SCRIPT));
    job->answer = job->submission->invalid ? answer_create_failed(job->submission, NULL)
                                           : answer_create(job->submission, site, cluster);
}

/* The type that the plugin gives the job, or NULL where it gives none. */
static const struct node_type *type_granted(const struct form_job *job)
{
    return job->answer->outcome == OUTCOME_PLANNED ? job->answer->parts[0].plan.type : NULL;
}

/* No option pins a job to a type without a feature, so its GPUs or its memory can move it off the
 * one that was chosen. The same memory as a total stays, with the CPUs that it takes. */
static bool keep_on_type(struct form_job *job, struct request request, const struct node_type *type,
                         const struct form *form, const struct site *site, struct form_fault *fault)
{
    const struct cluster *cluster = job->answer->cluster;
    const struct node_type *moved_to = type_granted(job);
    if (!moved_to || moved_to == type)
        return true;
    if (request.gres_per_node && type->gpus == 0)
        return form_reject(fault, FIELD_NODE_TYPE,
                           "%s nodes have no GPUs. Choose %s nodes, or ask for no GPUs.",
                           type_phrase(type), type_phrase(moved_to));
    const struct plan *plan = &job->answer->parts[0].plan;
    if (is_set(request.mem_per_cpu_mib) && plan->nodes_fixed) {
        int64_t tasks = value_or(request.ntasks_per_node, divide_up(plan->tasks, plan->nodes));
        int64_t cpus = count_times(tasks, value_or(request.cpus_per_task, 1));
        request.mem_mib = count_times(request.mem_per_cpu_mib, cpus);
        request.mem_per_cpu_mib = UNSET;
        plan_job(job, &request, form, site, cluster);
    }
    if (type_granted(job) == type)
        return true;
    return form_reject(fault, FIELD_NODE_TYPE,
                       "%s nodes have %s a core and %s in all, so this job would go to %s nodes. "
                       "Choose those, or ask for less memory.",
                       type_phrase(type), size_phrase(type->mem_per_cpu_mib),
                       size_phrase(type->memory_mib), type_phrase(moved_to));
}

bool form_job_plan(struct form_job *job, const struct form *form, const struct site *site,
                   const struct cluster *cluster, struct form_fault *fault)
{
    struct request request = request_of(form);
    const char *type_name = form_text(form, FIELD_NODE_TYPE);
    const struct node_type *type = type_name ? form_find_type(cluster, type_name) : NULL;
    if (type_name && !type && strcasecmp(type_name, "any") != 0)
        return reject_type(fault, cluster, type_name);
    int64_t gpus = form->of[FIELD_GPUS].number;
    if (gpus > 0)
        request.gres_per_node = string_printf("gpu:%" PRId64, gpus);
    if (type && !ask_for_type(&request, cluster, type, gpus, fault))
        return false;
    plan_job(job, &request, form, site, cluster);
    return !type || keep_on_type(job, request, type, form, site, fault);
}
