/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/form/job.h"

#include "cli/answer/options.h"
#include "cli/slurm/membership.h"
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
        string_join(&known, ", ", "%s", cluster->types[i].name);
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
    /* One task on each node, so that cores and memory both count for a node. */
    request.ntasks = value_or(form->of[FIELD_NODES].number, 1);
    request.min_nodes = request.max_nodes = request.ntasks;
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

bool form_job_plan(struct form_job *job, const struct form *form, const struct site *site,
                   const struct cluster *cluster, struct form_fault *fault)
{
    struct request request = request_of(form);
    const char *type_name = form_text(form, FIELD_NODE_TYPE);
    const struct node_type *type = type_name ? form_find_type(cluster, type_name) : NULL;
    if (type_name && !type)
        return reject_type(fault, cluster, type_name);
    int64_t gpus = form->of[FIELD_GPUS].number;
    if (gpus > 0)
        request.gres_per_node = string_printf("gpu:%" PRId64, gpus);
    if (type && !ask_for_type(&request, cluster, type, gpus, fault))
        return false;
    job->native = options_of(&request);
    add_names(&job->native, form);
    job->submission =
        submission_read_script((int)job->native.count, job->native.items, SCRIPT, strlen(SCRIPT));
    job->answer = job->submission->invalid ? answer_create_failed(job->submission, NULL)
                                           : answer_create(job->submission, site, cluster);
    return true;
}
