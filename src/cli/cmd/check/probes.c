/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Plans requests that Slurm accepts, since each is cut to a node and to its partition's limits. */
#include "cli/cmd/check/audit.h"
#include "cli/util/list.h"
#include "cli/util/memory.h"
#include "core/syntax/constraint.h"
#include "core/syntax/gres.h"

#include <inttypes.h>
#include <string.h>

/* A node that stands for those of its shape in a partition. */
struct probe {
    struct audit *audit;
    const struct governed *partition;
    const struct live_node *node;
    const struct node_type *type; /* of the node, or NULL */
    bool spans_guests;            /* the request needs nodes of several types that share a host */
};

static int64_t most_cpus(const struct governed *partition, const struct live_node *node)
{
    int64_t cpus = within(node->cpus, partition->settings.limits.cpus_per_node);

    return cpus - cpus % node->threads_per_core;
}

static int64_t most_memory_mib(const struct governed *partition, const struct live_node *node)
{
    return within(node->memory_mib, partition->settings.limits.mem_per_node_mib);
}

/* Whether one task of the job fits the node, with Slurm's defaults for what it does not say. */
static bool node_runs(const struct governed *partition, const struct live_node *node,
                      const struct request *job)
{
    const struct partition_defaults *defaults = &partition->settings.defaults;
    const char *asked = job->gres_per_node;
    for (struct gres entry; gres_next(&asked, &entry);) {
        char *model = entry.model ? string_copy(entry.model, entry.model_length) : NULL;
        if (live_gres_count(node->gres, string_copy(entry.name, entry.name_length), model) <
            entry.count)
            return false;
    }
    int64_t gpus = gres_count(job->gres_per_node, GRES_GPU);
    int64_t for_gpus = count_times(gpus, value_or(job->cpus_per_gpu, defaults->cpus_per_gpu));
    int64_t cpus = value_or(job->cpus_per_task, count_max(for_gpus, 1));
    int64_t mib = count_times(gpus, value_or(job->mem_per_gpu_mib, defaults->mem_per_gpu_mib));
    if (is_set(job->mem_per_cpu_mib))
        mib = count_times(cpus, job->mem_per_cpu_mib);
    else if (mib == 0)
        mib = count_max(count_times(cpus, defaults->mem_per_cpu_mib), defaults->mem_per_node_mib);
    return cpus <= most_cpus(partition, node) &&
           value_or(job->mem_mib, mib) <= most_memory_mib(partition, node) &&
           constraint_admits(job->constraint, node->features) &&
           (!job->nodelist || strcmp(job->nodelist, node->name) == 0);
}

/* Every probe has one task a node. */
static bool slurm_runs(const struct probe *probe, const struct request *job)
{
    const struct governed *partition = probe->partition;
    int64_t wanted = count_max(job->min_nodes, 1);
    if (wanted == 1 && node_runs(partition, probe->node, job))
        return true;
    size_t mark = memory_mark();
    for (size_t i = 0; wanted > 0 && i < partition->node_count; i++)
        wanted -= node_runs(partition, &probe->audit->snapshot->nodes[partition->nodes[i]], job);
    memory_release(mark);
    return wanted == 0;
}

static void plan_probe(struct audit *audit, struct request *request, struct plan *plan)
{
    request->release = audit->snapshot->config.release;
    plan_request(audit->cluster, request, plan);
    audit->probe_count++;
}

/* A plan may point into itself, so it is made again where it will stay. */
static const struct suggestion *keep_tried(const struct audit *audit, const struct request *request)
{
    struct suggestion *tried = allocate(1, sizeof(*tried));
    tried->request = *request;
    plan_request(audit->cluster, &tried->request, &tried->plan);
    return tried;
}

static enum mismatch_kind harm_to(const struct probe *probe, struct request *request,
                                  struct plan *plan)
{
    plan_probe(probe->audit, request, plan);
    if (plan->status == PLAN_UNMANAGED)
        return NO_MISMATCH;
    /* A site that set a ceiling on the CPUs of a GPU means it. */
    if (plan->status == PLAN_REFUSED)
        return plan->notes.items[0].code == NOTE_TOO_MANY_CPUS_A_GPU ? NO_MISMATCH : PROBE_REFUSED;
    if (plan->partition != probe->partition->policy)
        return PROBE_MOVED;
    return slurm_runs(probe, &plan->job) ? NO_MISMATCH : PROBE_SPOILT;
}

static bool passes_with_feature(const struct probe *probe, struct request request)
{
    const struct partition *partition = probe->partition->policy;
    if (partition_lists_types(partition) || !probe->type || !probe->type->feature ||
        probe->type == partition->owner)
        return false;
    struct plan plan;
    request.constraint = probe->type->feature;
    return harm_to(probe, &request, &plan) == NO_MISMATCH;
}

static void try_request(const struct probe *probe, struct request request)
{
    struct plan plan;
    enum mismatch_kind harm =
        slurm_runs(probe, &request) ? harm_to(probe, &request, &plan) : NO_MISMATCH;
    if (harm == NO_MISMATCH)
        return;
    if (probe->spans_guests || (request.nodelist && passes_with_feature(probe, request)))
        harm = PROBE_ONE_TYPE;
    else if (harm == PROBE_REFUSED && plan.left_to_slurm)
        harm = PROBE_PASSED_ON;
    audit_add(probe->audit,
              (struct mismatch){harm, .tried = keep_tried(probe->audit, &request),
                                .partition = probe->partition->policy, .node = probe->node,
                                .type = probe->type,
                                .actual = most_memory_mib(probe->partition, probe->node)});
}

static struct request one_task_on_each(const struct governed *partition, int64_t nodes)
{
    struct request request = request_empty();
    request.partition = partition->policy->name;
    request.ntasks = count_max(count_max(nodes, partition->settings.limits.min_nodes), 1);
    if (request.ntasks > 1) {
        request.min_nodes = request.max_nodes = request.ntasks;
        request.ntasks_per_node = 1;
    }
    return request;
}

/* One of each of the node's GRES, and all of each model. */
static void try_gres(const struct probe *probe, struct request request)
{
    const char *list = probe->node->gres;
    for (struct gres entry; gres_next(&list, &entry);) {
        char *name = string_copy(entry.name, entry.name_length);
        request.gres_per_node = string_printf("%s:1", name);
        try_request(probe, request);
        if (!entry.model || entry.count < 1)
            continue;
        request.gres_per_node = string_printf("%s:%.*s:%" PRId64, name, (int)entry.model_length,
                                              entry.model, entry.count);
        try_request(probe, request);
    }
}

static void try_shape(const struct probe *probe)
{
    const struct live_node *node = probe->node;
    struct request base = one_task_on_each(probe->partition, 1);
    try_request(probe, base);
    try_gres(probe, base);

    struct request whole = base;
    whole.cpus_per_task =
        within(most_cpus(probe->partition, node), probe->partition->live->max_cpus_per_socket);
    whole.mem_mib = most_memory_mib(probe->partition, node);
    whole.gres_per_node = node->gpus > 0 ? string_printf("gpu:%" PRId64, node->gpus) : NULL;
    try_request(probe, whole);

    base.gres_per_node = node->gpus > 0 ? "gpu:1" : NULL;
    struct request half = base;
    half.mem_mib = divide_up(whole.mem_mib, 2);
    try_request(probe, half);

    struct request wide = base;
    wide.cpus_per_task = whole.cpus_per_task;
    try_request(probe, wide);

    struct request named = base;
    named.nodelist = node->name;
    try_request(probe, named);
    named.cpus_per_task = whole.cpus_per_task;
    try_request(probe, named);
}

static bool same_shape(const struct live_node *a, const struct live_node *b)
{
    return a->cpus == b->cpus && a->memory_mib == b->memory_mib &&
           a->threads_per_core == b->threads_per_core &&
           strcmp(a->gres ? a->gres : "", b->gres ? b->gres : "") == 0;
}

/* Whether the site redirects jobs to it. The planner keeps a list of partitions with such a one to
 * one kind of node, and the site means that. */
static bool takes_redirects(const struct partition *partition)
{
    enum node_role role = partition->owner->role;
    return !partition_lists_types(partition) && (role == ROLE_HIGH_MEMORY || role == ROLE_GPU);
}

static void try_list(struct audit *audit, const struct governed *a, const struct governed *b)
{
    const struct partition *first = a->policy;
    const struct partition *second = b->policy;
    if (b->node_count == 0 || a->settings.limits.min_nodes || b->settings.limits.min_nodes ||
        (first->owner != second->owner && (takes_redirects(first) || takes_redirects(second))))
        return;
    struct request request = one_task_on_each(a, 1);
    if (!node_runs(a, &audit->snapshot->nodes[a->nodes[0]], &request) ||
        !node_runs(b, &audit->snapshot->nodes[b->nodes[0]], &request))
        return;
    request.partition = string_printf("%s,%s", first->name, second->name);
    struct plan plan;
    plan_probe(audit, &request, &plan);
    if (plan.status == PLAN_UNMANAGED ||
        (plan.status == PLAN_PLANNED && list_within(request.partition, plan.partitions)))
        return;
    audit_add(audit, (struct mismatch){PROBE_LIST, .tried = keep_tried(audit, &request)});
}

static void try_all_nodes(const struct probe *shapes, size_t count)
{
    const struct governed *partition = shapes->partition;
    const struct node_type *owner = partition->policy->owner;
    struct probe probe = *shapes;
    /* A refusal is put down to a node of no type, or else to the commonest type. */
    for (size_t i = 1; probe.type && i < count; i++) {
        if (!shapes[i].type || shapes[i].type == owner)
            probe = shapes[i];
    }
    int64_t guests = 0;
    for (size_t i = 0; !partition_lists_types(partition->policy) && i < partition->node_count;
         i++) {
        const struct node_type *type = probe.audit->matches[partition->nodes[i]].type;
        guests += type && type != owner && type->host == owner;
    }
    int64_t nodes = (int64_t)partition->node_count;
    int64_t limit = partition->settings.limits.max_nodes;
    try_request(&probe, one_task_on_each(partition, within(nodes - guests, limit)));
    probe.spans_guests = true;
    if (guests > 0)
        try_request(&probe, one_task_on_each(partition, within(nodes, limit)));
}

static void try_partition(struct audit *audit, const struct governed *partition)
{
    struct probe *shapes = allocate(partition->node_count, sizeof(*shapes));
    size_t count = 0;
    for (size_t i = 0; i < partition->node_count; i++) {
        size_t index = partition->nodes[i];
        shapes[count] = (struct probe){audit, partition, &audit->snapshot->nodes[index],
                                       audit->matches[index].type, false};
        const struct probe *known = shapes;
        while (!same_shape(known->node, shapes[count].node))
            known++;
        if (known == &shapes[count])
            try_shape(&shapes[count++]);
    }
    try_all_nodes(shapes, count);
}

void audit_probes(struct audit *audit)
{
    for (size_t i = 0; i < audit->partition_count; i++) {
        const struct governed *partition = &audit->partitions[i];
        if (partition->node_count == 0)
            continue;
        audit_turn_to(audit, "partition", partition->policy->name);
        if (is_rewritten(partition))
            try_partition(audit, partition);
        for (const struct governed *other = audit->partitions; other < partition; other++) {
            if (is_rewritten(partition) || is_rewritten(other))
                try_list(audit, partition, other);
        }
    }
}
