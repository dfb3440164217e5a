/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns a form's fields into sbatch's options and plans them. It also goes the other way, from a
 * suggested request to the fields that ask for it. Only the node type needs thought: sbatch has
 * no such option, so a job names a partition, a feature or a GPU model that leads to the type. */
#include "cli/cmd/form/form.h"
#include "cli/print/options.h"
#include "cli/site/membership.h"
#include "cli/util/json.h"

#include "cli/util/memory.h"
#include "cli/util/phrase.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#define SCRIPT "#!/bin/sh\n"

/* Whether the words are a type's name, in any case and with '-' for '_'. */
static bool spells(const char *words, const char *name)
{
    for (; *name; words++, name++) {
        if (strncasecmp(words, name, 1) != 0 && !(*words == '-' && *name == '_'))
            return false;
    }
    return !*words;
}

/* Finds a type by its name or by its feature. */
static const struct node_type *find_type(const struct cluster *cluster, const char *name)
{
    for (size_t i = 0; i < cluster->type_count; i++) {
        if (spells(name, cluster->types[i].name))
            return &cluster->types[i];
    }
    for (size_t i = 0; i < cluster->type_count; i++) {
        if (cluster->types[i].feature && strcmp(name, cluster->types[i].feature) == 0)
            return &cluster->types[i];
    }
    return NULL;
}

bool form_check_type(const struct form *form, struct form_fault *fault)
{
    const struct cluster *cluster = form->cluster;
    const char *name = form_text(form, FIELD_NODE_TYPE);
    if (!name || find_type(cluster, name) || strcasecmp(name, "any") == 0)
        return true;
    struct string known = {0};
    for (size_t i = 0; i < cluster->type_count; i++)
        string_join(&known, ", ", "%s", cluster->types[i].name);
    return form_reject(fault, FIELD_NODE_TYPE, "%s has no '%s' nodes. Choose from: %.511s%s.",
                       cluster->title, name, string_end(&known), known.length > 511 ? ".." : "");
}

/* Asks for a type in a partition that lists its types: the queue that the user chose, else `to`. */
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
                           queue, type->name, to->name);
    bool alone = chosen->member_count == 1;
    if (!type_can_be_picked(type, chosen))
        return form_reject(fault, FIELD_NODE_TYPE,
                           "nothing tells %s nodes from the others in the queue %s. Leave the type "
                           "open, or choose another queue.",
                           type->name, chosen->name);
    if (!alone && !type->feature && gpus <= 0)
        return form_reject(fault, FIELD_GPUS,
                           "a job gets %s nodes by asking for their GPUs. Ask for one or more.",
                           type->name);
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
        return form_reject(
            fault, FIELD_NODE_TYPE,
            "the queue %s does not lead to %s nodes. Choose another type, or another queue.", queue,
            type->name);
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

static void plan_job(struct form_job *job, const struct request *request, const struct form *form)
{
    /* These fields have the names of sbatch's options. */
    static const enum field named[] = {FIELD_ACCOUNT, FIELD_QOS, FIELD_RESERVATION};
    job->native = options_of(request);
    for (size_t i = 0; i < ARRAY_LENGTH(named); i++) {
        if (form_text(form, named[i]))
            string_list_add(&job->native, "--%s=%s", field_name(named[i]),
                            form_text(form, named[i]));
    }
    struct submission *submission =
        submission_read_script((int)job->native.count, job->native.items, SCRIPT, strlen(SCRIPT));
    /* The app's own script is not known, so nothing may be concluded from this one. */
    submission->script = NULL;
    job->answer = submission->invalid ? answer_create_failed(submission, NULL)
                                      : answer_create(submission, form->site, form->cluster);
}

/* The type that the plugin gives the job, or NULL where it gives none. */
static const struct node_type *type_granted(const struct form_job *job)
{
    return job->answer->outcome == OUTCOME_PLANNED ? job->answer->parts[0].plan.type : NULL;
}

/* No option pins a job to a type without a feature, so its GPUs or its memory can move it off the
 * one that was chosen. The same memory as a total stays, with the CPUs that it takes. */
static bool keep_on_type(struct form_job *job, struct request request, const struct node_type *type,
                         const struct form *form, struct form_fault *fault)
{
    const struct node_type *moved_to = type_granted(job);
    if (!moved_to || moved_to == type)
        return true;
    if (request.gres_per_node && type->gpus == 0)
        return form_reject(fault, FIELD_NODE_TYPE,
                           "%s nodes have no GPUs. Choose %s nodes, or ask for no GPUs.",
                           type->name, moved_to->name);
    const struct plan *plan = &job->answer->parts[0].plan;
    if (is_set(request.mem_per_cpu_mib) && plan->nodes_fixed) {
        int64_t tasks = value_or(request.ntasks_per_node, divide_up(plan->tasks, plan->nodes));
        int64_t cpus = count_times(tasks, value_or(request.cpus_per_task, 1));
        request.mem_mib = count_times(request.mem_per_cpu_mib, cpus);
        request.mem_per_cpu_mib = UNSET;
        plan_job(job, &request, form);
    }
    if (type_granted(job) == type)
        return true;
    return form_reject(fault, FIELD_NODE_TYPE,
                       "%s nodes have %s a core and %s in all, so this job would go to %s nodes. "
                       "Choose those, or ask for less memory.",
                       type->name, size_phrase(type->mem_per_cpu_mib),
                       size_phrase(type->memory_mib), moved_to->name);
}

struct form_job *form_job_plan(const struct form *form, struct form_fault *fault)
{
    const struct cluster *cluster = form->cluster;
    struct request request = request_of(form);
    const char *type_name = form_text(form, FIELD_NODE_TYPE);
    const struct node_type *type = type_name ? find_type(cluster, type_name) : NULL;
    int64_t gpus = form->of[FIELD_GPUS].number;
    if (gpus > 0)
        request.gres_per_node = string_printf("gpu:%" PRId64, gpus);
    if (type && !ask_for_type(&request, cluster, type, gpus, fault))
        return NULL;
    struct form_job *job = allocate(1, sizeof(*job));
    plan_job(job, &request, form);
    return !type || keep_on_type(job, request, type, form, fault) ? job : NULL;
}

static bool differs(const struct form *a, const struct form *b, enum field field)
{
    if (is_set(a->of[field].number))
        return a->of[field].number != b->of[field].number;
    return strcmp(a->of[field].text, b->of[field].text) != 0;
}

/* The form filled in with the suggested request, word for word. */
static struct form as_suggested(const struct form *form, const struct suggestion *suggestion)
{
    const struct request *request = &suggestion->request;
    const struct plan *plan = &suggestion->plan;
    struct form filled = *form;
    form_set_number(&filled, FIELD_CORES, request->cpus_per_task);
    if (form_text(form, FIELD_TASKS))
        form_set_number(&filled, FIELD_TASKS, request->ntasks);
    form_set_number(&filled, FIELD_MEMORY, request->mem_mib);
    form_set_number(&filled, FIELD_MEM_PER_CORE, request->mem_per_cpu_mib);
    /* The ratio means the same as a blank, which a form may not allow. */
    if (!is_set(request->mem_mib) && !is_set(request->mem_per_cpu_mib))
        form_set_number(&filled, FIELD_MEM_PER_CORE, plan->ratio_mib);
    /* A job that still needs special nodes keeps the queue and the type that lead to them. */
    const struct node_type *usual = plan->partition->usual;
    if (usual && plan->type != form->cluster->standard)
        return filled;
    const char *type = form_text(form, FIELD_NODE_TYPE);
    if (form_text(form, FIELD_QUEUE))
        form_set_text(&filled, FIELD_QUEUE, plan->partitions);
    if (type && (usual || find_type(form->cluster, type) != plan->type))
        form_set_text(&filled, FIELD_NODE_TYPE, usual ? plan->type->name : NULL);
    return filled;
}

/* The same filled in with what the job is granted, for a form with no field for the total
 * memory. */
static struct form as_granted(struct form filled, const struct plan *plan)
{
    form_set_number(&filled, FIELD_CORES, plan->cpus_per_task);
    form_set_number(&filled, FIELD_MEMORY, UNSET);
    form_set_number(&filled, FIELD_MEM_PER_CORE, plan->ratio_mib);
    return filled;
}

static bool has_fields_for(const struct form *form, const struct form *filled)
{
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (!form->of[field].given && differs(form, filled, field))
            return false;
    }
    return true;
}

static bool gets(const struct form *form, const struct plan *promised)
{
    struct form_fault fault;
    const struct form_job *job = form_job_plan(form, &fault);
    if (!job || job->answer->enforced != OUTCOME_PLANNED)
        return false;
    const struct plan *plan = &job->answer->parts->plan;
    return plan->type == promised->type && plan->partition == promised->partition &&
           plan->total.cpus == promised->total.cpus &&
           plan->total.memory_mib >= promised->total.memory_mib;
}

json_t *form_refill_json(const struct form *form, const struct suggestion *suggestion)
{
    struct form suggested = as_suggested(form, suggestion);
    struct form granted = as_granted(suggested, &suggestion->plan);
    const struct form *filled = &suggested;
    if (!has_fields_for(form, &suggested) && has_fields_for(form, &granted))
        filled = &granted;
    if (!gets(filled, &suggestion->plan))
        return json_null();
    json_t *changes = json_object();
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (differs(form, filled, field))
            put(changes, field_name(field), string_json(filled->of[field].text));
    }
    return changes;
}
