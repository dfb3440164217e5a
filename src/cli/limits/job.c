/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/limits/job.h"

#include "cli/util/list.h"
#include "core/plan/shape.h"
#include "core/syntax/constraint.h"
#include "core/syntax/gres.h"

#include <string.h>
#include <strings.h>

#define GRES_PREFIX "gres/"
#define LICENSE_PREFIX "license/"
#define MODEL_PREFIX "gres/gpu:"

const char *request_gpu_model(const struct request *request)
{
    const char *lists[] = {request->gres_per_node, request->gres_per_job, request->gres_per_task,
                           request->gres_per_socket};
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
        for (struct gres entry; gres_next(&lists[i], &entry);) {
            if (entry.model && entry.count > 0 && gres_is(&entry, GRES_GPU))
                return string_copy(entry.model, entry.model_length);
        }
    }
    return NULL;
}

static struct amounts amounts_as_typed(const struct request *request)
{
    struct shape shape = shape_of(request);
    int64_t nodes = count_max(shape.min_nodes, 1);
    int64_t tasks = request->overcommit ? 1 : count_max(spread_total(shape.tasks, nodes), 1);
    struct amounts amounts = {.cpus = count_times(tasks, count_max(request->cpus_per_task, 1)),
                              .gpus = count_max(spread_total(shape.gpus, nodes), 0),
                              .nodes = nodes};
    if (request->mem_mib > 0)
        amounts.memory_mib = count_times(request->mem_mib, nodes);
    else if (request->mem_per_cpu_mib > 0)
        amounts.memory_mib = count_times(request->mem_per_cpu_mib, amounts.cpus);
    else if (request->mem_per_gpu_mib > 0)
        amounts.memory_mib = count_times(request->mem_per_gpu_mib, amounts.gpus);
    return amounts;
}

struct live_job live_job_as_typed(const struct request *request)
{
    struct live_job job = {.request = request,
                           .partitions = request->partition,
                           .gpu_model = request_gpu_model(request)};
    job.held = job.submitted = amounts_as_typed(request);
    job.cpus_unraised = job.held.cpus;
    return job;
}

static int64_t filled_mib(const struct cluster *cluster, const struct request *request,
                          const struct plan *plan)
{
    if (cluster->choices.spare_memory != SPARE_FILL)
        return 0;
    struct cluster keeping = *cluster;
    keeping.choices.spare_memory = SPARE_KEEP;
    struct plan kept;
    plan_request(&keeping, request, &kept);
    return kept.status == PLAN_PLANNED
               ? count_max(plan->total.memory_mib - kept.total.memory_mib, 0)
               : 0;
}

struct live_job live_job_as_planned(const struct cluster *cluster, const struct request *request,
                                    const struct plan *plan)
{
    struct live_job job = live_job_as_typed(&plan->job);
    job.gpu_model = request_gpu_model(request);
    job.filled_mib = filled_mib(cluster, request, plan);
    job.partitions = plan->partitions;
    job.planned = true;
    job.held =
        (struct amounts){plan->total.cpus, plan->total.memory_mib, plan->total.gpus, plan->nodes};
    /* Whole nodes, and the rest of a core, are not the policy's doing. */
    bool raised = !plan->job.exclusive && !plan->partition->whole_nodes &&
                  plan->total.cpus > round_up(plan->asked.cpus, plan->type->threads_per_core);
    job.cpus_unraised = raised ? plan->asked.cpus : plan->total.cpus;
    job.exact = plan->exact && (plan->nodes_fixed || plan->tasks == 1);
    if (!job.gpu_model && plan->type_count == 1 && plan->type->gpu_models.count == 1)
        job.gpu_model = plan->type->gpu_models.names[0];
    return job;
}

struct amounts live_job_unfilled(const struct live_job *job)
{
    struct amounts amounts = job->held;
    amounts.memory_mib -= job->filled_mib;
    return amounts;
}

int64_t live_job_count(const struct live_job *job, const struct amounts *amounts, const char *tres)
{
    if (strcasecmp(tres, "cpu") == 0)
        return amounts->cpus;
    if (strcasecmp(tres, "mem") == 0)
        return amounts->memory_mib;
    if (strcasecmp(tres, "node") == 0)
        return amounts->nodes;
    if (strcasecmp(tres, GRES_PREFIX GRES_GPU) == 0)
        return amounts->gpus;
    if (strncasecmp(tres, MODEL_PREFIX, strlen(MODEL_PREFIX)) == 0)
        return job->gpu_model && strcasecmp(job->gpu_model, tres + strlen(MODEL_PREFIX)) == 0
                   ? amounts->gpus
                   : 0;
    if (strncasecmp(tres, GRES_PREFIX, strlen(GRES_PREFIX)) == 0)
        return count_times(gres_count(job->request->gres_per_node, tres + strlen(GRES_PREFIX)),
                           amounts->nodes);
    if (strncasecmp(tres, LICENSE_PREFIX, strlen(LICENSE_PREFIX)) == 0)
        return gres_count(job->licenses, tres + strlen(LICENSE_PREFIX));
    return 0;
}

int64_t live_job_billing(const struct live_job *job, const struct amounts *amounts,
                         const struct tres_list *weights, const char *flags)
{
    if (weights->count == 0)
        return amounts->cpus;
    bool adds_gres = list_has(flags, "MAX_TRES_GRES");
    bool takes_largest = adds_gres || list_has(flags, "MAX_TRES");
    double sum = 0;
    double largest = 0;
    for (size_t i = 0; i < weights->count; i++) {
        struct tres weight = weights->items[i];
        double part =
            (double)live_job_count(job, amounts, weight.name) * (weight.value / weight.unit);
        /* Only a node's own resources compete. The rest, such as licences, are always added. */
        bool competes = strncasecmp(weight.name, GRES_PREFIX, strlen(GRES_PREFIX)) == 0
                            ? !adds_gres
                            : !strcasecmp(weight.name, "cpu") || !strcasecmp(weight.name, "mem") ||
                                  !strcasecmp(weight.name, "node");
        if (!takes_largest || !competes)
            sum += part;
        else if (part > largest)
            largest = part;
    }
    return count_of_real(sum + largest);
}

/* Whether it has as many of each as the list names, or at least one where the list is for more than
 * a node. */
static bool has_gres(const struct live_node *node, const char *list, bool a_node)
{
    for (struct gres entry; gres_next(&list, &entry);) {
        const char *name = string_copy(entry.name, entry.name_length);
        const char *model = entry.model ? string_copy(entry.model, entry.model_length) : NULL;
        if (live_gres_count(node->gres, name, model) < (a_node ? entry.count : entry.count > 0) &&
            live_gres_count(node->lasting_gres, name, model) == 0)
            return false;
    }
    return true;
}

bool node_suits(const struct live_node *node, const struct live_job *job)
{
    const struct request *request = job->request;
    int64_t cpus = count_max(request->cpus_per_task, 1);
    if (request->ntasks_per_node > 0 && !is_set(request->ntasks) && !request->overcommit)
        cpus = count_times(cpus, request->ntasks_per_node);
    cpus = count_max(cpus, request->min_cpus_per_node);
    if (request->max_nodes > 0)
        cpus = count_max(cpus, divide_up(job->submitted.cpus, request->max_nodes));
    int64_t memory_mib =
        count_max(request->mem_mib, count_times(count_max(request->mem_per_cpu_mib, 0), cpus));
    return node->cpus >= cpus && node->memory_mib >= memory_mib &&
           node->gpus >= (job->submitted.gpus > 0) &&
           has_gres(node, request->gres_per_node, true) &&
           has_gres(node, request->gres_per_task, true) &&
           has_gres(node, request->gres_per_job, false) &&
           (!request->constraint || constraint_admits(request->constraint, node->features));
}

unsigned request_facts_wanted(const struct request *request)
{
    return request->constraint || request->prefer || request->nodelist || request->excluded_nodes ||
                   request_gpu_model(request)
               ? SNAPSHOT_NODES
               : 0;
}
