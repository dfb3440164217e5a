/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/site/search.h"

#include <string.h>

/* A near miss gives up at most this much memory, and saves at least this many CPUs. */
#define NEAR_MEMORY_PERCENT 10
#define NEAR_SAVING_PERCENT 20
/* A --mem-per-cpu of up to this many standard CPUs' worth is taken at its word. */
#define CREDIBLE_RATIOS 4

struct memory_option memory_option_of(const struct request *request)
{
    if (is_set(request->mem_per_cpu_mib))
        return (struct memory_option){"mem-per-cpu", request->mem_per_cpu_mib};
    if (is_set(request->mem_per_gpu_mib))
        return (struct memory_option){"mem-per-gpu", request->mem_per_gpu_mib};
    return (struct memory_option){"mem", request->mem_mib};
}

/* The same request, with another value for the memory option that it has. */
static struct request with_memory(const struct request *request, int64_t mib)
{
    struct request changed = *request;
    if (is_set(request->mem_per_cpu_mib))
        changed.mem_per_cpu_mib = mib;
    else if (is_set(request->mem_per_gpu_mib))
        changed.mem_per_gpu_mib = mib;
    else
        changed.mem_mib = mib;
    return changed;
}

bool plan_is_elsewhere(const struct plan *plan, const struct plan *other)
{
    return plan->partition->usual ? plan->type != other->type : plan->partition != other->partition;
}

static bool is_planned(const struct subject *subject)
{
    return subject->plan->status == PLAN_PLANNED;
}

static bool is_harmless(const struct subject *subject, struct request request,
                        struct suggestion *found)
{
    found->request = request;
    plan_request(subject->cluster, &found->request, &found->plan);
    return found->plan.status == PLAN_PLANNED && !plan_find_harm(&found->plan);
}

static bool try_request(const struct subject *subject, struct request request,
                        struct suggestion *found)
{
    return is_harmless(subject, request, found) &&
           (!is_planned(subject) || found->plan.tasks == subject->plan->tasks);
}

/* The ratio and the memory of the nodes that a job in this partition gets without asking for
 * any. */
static struct node_type usual_nodes(const struct subject *subject)
{
    const struct cluster *cluster = subject->cluster;
    const char *names =
        subject->request->partition ? subject->request->partition : cluster->default_partition;
    const struct partition *home = cluster_find_partition(cluster, names, strcspn(names, ","));
    if (!home || home->usual)
        return *cluster->standard;
    struct node_type usual = *home->owner;
    usual.mem_per_cpu_mib = home->mem_per_cpu_mib;
    return usual;
}

bool search_meant_as_total(const struct subject *subject, struct suggestion *found)
{
    struct node_type usual = usual_nodes(subject);
    int64_t mib = subject->request->mem_per_cpu_mib;
    if (mib <= count_times(usual.mem_per_cpu_mib, CREDIBLE_RATIOS) ||
        (is_planned(subject) && mib <= subject->plan->ratio_mib))
        return false;

    struct request request = with_memory(subject->request, UNSET);
    if (!try_request(subject, request, found))
        return false;
    int64_t cpus = found->plan.asked.cpus;
    if (cpus < 2 || count_times(cpus, mib) <= usual.memory_mib)
        return false;

    request.mem_mib = divide_up(mib, found->plan.nodes);
    return try_request(subject, request, found) &&
           (!is_planned(subject) || found->plan.type != subject->plan->type ||
            found->plan.total.cpus < subject->plan->total.cpus);
}

static const struct cluster *cluster_with_ratio(const struct subject *subject, enum node_role role,
                                                int64_t mib)
{
    for (size_t i = 0; i < subject->policy->cluster_count; i++) {
        const struct cluster *cluster = &subject->policy->clusters[i];
        for (size_t j = 0; cluster != subject->cluster && j < cluster->type_count; j++) {
            if (cluster->types[j].role == role && cluster->types[j].mem_per_cpu_mib == mib)
                return cluster;
        }
    }
    return NULL;
}

bool search_local_ratio(const struct subject *subject, struct suggestion *found,
                        const struct cluster **origin)
{
    int64_t mib = subject->request->mem_per_cpu_mib;
    if (mib <= 0 || !try_request(subject, with_memory(subject->request, UNSET), found))
        return false;
    /* The job was just planned without its memory, which gives the ratio where it belongs. */
    int64_t ratio_mib = found->plan.ratio_mib;
    if (mib <= ratio_mib || (is_planned(subject) && mib == subject->plan->ratio_mib))
        return false;
    enum node_role role = found->plan.partition->usual ? found->plan.type->role : ROLE_STANDARD;
    *origin = cluster_with_ratio(subject, role, mib);
    return *origin && try_request(subject, with_memory(subject->request, ratio_mib), found);
}

static bool overflows_to(const struct partition *from, const struct partition *to)
{
    for (size_t i = 0; i < from->overflow_count; i++) {
        if (from->overflows[i].to == to && !from->usual)
            return true;
    }
    return false;
}

/* Whether, with that much memory, the job would need no overflow or would take far fewer CPUs. */
static bool is_much_better(const struct subject *subject, int64_t mib, struct suggestion *found)
{
    const struct plan *plan = subject->plan;
    if (!try_request(subject, with_memory(subject->request, mib), found))
        return false;
    if (plan_is_elsewhere(&found->plan, plan))
        return found->plan.partition->usual ? found->plan.type == subject->cluster->standard
                                            : overflows_to(found->plan.partition, plan->partition);
    return count_times(found->plan.total.cpus, 100) <=
           count_times(plan->total.cpus, 100 - NEAR_SAVING_PERCENT);
}

bool search_near_miss(const struct subject *subject, struct suggestion *found)
{
    int64_t too_much = memory_option_of(subject->request).mib;
    if (!is_planned(subject) || too_much <= 0)
        return false;
    int64_t enough = too_much - count_times(too_much, NEAR_MEMORY_PERCENT) / 100;
    if (!is_much_better(subject, enough, found))
        return false;
    while (too_much - enough > 1) {
        int64_t middle = enough + (too_much - enough) / 2;
        if (is_much_better(subject, middle, found))
            enough = middle;
        else
            too_much = middle;
    }
    return is_much_better(subject, enough, found);
}

bool search_one_task(const struct subject *subject, struct suggestion *found)
{
    const struct plan *plan = subject->plan;
    struct request request = *subject->request;
    /* GPUs that go by the task would change with the number of tasks. */
    if (!is_planned(subject) || plan->tasks < 2 || plan->nodes > 1 || !plan->exact ||
        plan->total.cpus <= plan->asked.cpus || request.gres_per_task ||
        is_set(request.ntasks_per_gpu) || is_set(request.cpus_per_gpu))
        return false;
    if (is_set(request.ntasks_per_node))
        request.ntasks_per_node = 1;
    if (is_set(request.ntasks) || !is_set(request.ntasks_per_node))
        request.ntasks = 1;
    request.cpus_per_task = plan->cpus_typed;
    if (!is_harmless(subject, request, found))
        return false;
    /* The advice names the CPUs that the task gets, so that nothing is left to raise. */
    request.cpus_per_task = found->plan.cpus_per_task;
    if (is_set(request.mem_per_cpu_mib))
        request.mem_per_cpu_mib = found->plan.job.mem_per_cpu_mib;
    return is_harmless(subject, request, found) && !plan_is_elsewhere(&found->plan, plan) &&
           found->plan.total.cpus < plan->total.cpus &&
           found->plan.total.memory_mib >= plan->asked.memory_mib;
}

/* Removes the feature or the partition by which the job asks for its type. A constraint that
 * says more stays, so that the search finds nothing. */
static void drop_type_request(struct request *request, const struct plan *plan)
{
    const char *feature = plan->type->feature;
    if (feature && request->constraint && strcmp(request->constraint, feature) == 0)
        request->constraint = NULL;
    if (request->partition && strcmp(request->partition, plan->partition->name) == 0 &&
        plan->partition->queue)
        request->partition = plan->partition->queue->name;
}

/* Tries the same memory as more CPUs at a lower ratio: that of the partition `listing`, or of
 * the standard nodes for NULL. On those, a job that names no memory gets the ratio. */
static bool try_at_ratio(const struct subject *subject, struct request request,
                         const struct partition *listing, struct suggestion *found)
{
    const struct plan *plan = subject->plan;
    int64_t ratio_mib =
        listing ? listing->mem_per_cpu_mib : subject->cluster->standard->mem_per_cpu_mib;
    if (request.mem_per_cpu_mib > ratio_mib) {
        request.cpus_per_task =
            divide_up(divide_up(plan->asked.memory_mib, plan->tasks), ratio_mib);
        request.mem_per_cpu_mib = listing ? ratio_mib : UNSET;
    }
    return try_request(subject, request, found) &&
           found->plan.total.memory_mib >= plan->asked.memory_mib;
}

/* Tries each partition that overflows into the job's, since only that says that two partitions
 * are meant for the same jobs. */
static bool search_before_overflow(const struct subject *subject, struct suggestion *found)
{
    const struct cluster *cluster = subject->cluster;
    const struct plan *plan = subject->plan;
    struct request request = *subject->request;
    drop_type_request(&request, plan);
    bool overflowed = strcmp(plan->asked_partitions, plan->partitions) != 0;
    for (size_t i = 0; i < cluster->partition_count; i++) {
        const struct partition *from = &cluster->partitions[i];
        if (!overflows_to(from, plan->partition) ||
            (overflowed && strcmp(from->name, plan->asked_partitions) != 0))
            continue;
        request.partition = overflowed ? subject->request->partition : from->name;
        if (try_at_ratio(subject, request, from, found) && found->plan.partition == from)
            return true;
    }
    return false;
}

bool search_standard_nodes(const struct subject *subject, struct suggestion *found)
{
    const struct plan *plan = subject->plan;
    const struct node_type *standard = subject->cluster->standard;
    if (!is_planned(subject) || memory_option_of(subject->request).mib <= 0)
        return false;
    if (!plan->partition->usual)
        return search_before_overflow(subject, found);
    struct request request = *subject->request;
    drop_type_request(&request, plan);
    return plan->type->role == ROLE_HIGH_MEMORY && try_at_ratio(subject, request, NULL, found) &&
           found->plan.type == standard;
}
