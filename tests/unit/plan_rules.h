/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What docs/rules.md promises of every plan, for the property tests and the fuzzers. Each function
 * returns the first condition that is not true, or NULL. */
#ifndef RESPLAN_TESTS_PLAN_RULES_H
#define RESPLAN_TESTS_PLAN_RULES_H

#include "core/plan.h"
#include "core/plan/shape.h"

#define RULE(condition)                                                                            \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return #condition;                                                                     \
    } while (0)

static inline const char *broken_in_words(const struct plan *plan)
{
    RULE(plan->notes.count < NOTES_MAX);
    RULE(plan->status == PLAN_PLANNED || plan->notes.count > 0);
    RULE(plan->status != PLAN_REFUSED || note_level(&plan->notes.items[0]) == LEVEL_ERROR);
    for (size_t i = 0; i < plan->notes.count; i++) {
        char buffer[NOTE_TEXT_MAX];
        struct text note = text_on(buffer, sizeof(buffer));
        note_describe(&plan->notes.items[i], &note);
        RULE(note.length > 0 && !note.truncated);
    }
    return NULL;
}

static inline const char *broken_in_figures(const struct plan *plan)
{
    const struct node_type *type = plan->type;
    const struct share *node = &plan->busiest_node;
    RULE(node->cpus > 0 && node->cpus <= type->cpus && node->cpus % type->threads_per_core == 0);
    RULE(node->memory_mib > 0 && node->memory_mib <= type->memory_mib);
    RULE(node->gpus <= type->gpus);
    RULE(plan->nodes > 0 && plan->tasks > 0 && plan->total.cpus > 0 && plan->total.memory_mib > 0);
    return NULL;
}

/* Where a partition's nodes may differ, a job is not given the node itself, and all its tasks are
 * alike. It then has all that it can when a core more for each would not fit. */
static inline bool has_all_it_can(const struct plan *plan)
{
    int64_t cpus = plan->busiest_node.cpus;
    int64_t limit = plan->partition->limits.cpus_per_node;
    if (plan->partition->exact_nodes && plan->type_count == 1 && limit == 0)
        return cpus == plan->type->cpus;
    int64_t most = limit > 0 ? limit : INT64_MAX;
    for (size_t i = 0; i < plan->type_count; i++) {
        const struct node_type *type = plan->types[i];
        int64_t cores = type->cpus / type->threads_per_core;
        bool by_core = plan->job.threads_per_core == 1;
        most = count_min(most, by_core ? cores * plan->type->threads_per_core : type->cpus);
    }
    int64_t units = divide_up(cpus, count_max(plan->cpus_per_task, plan->job.cpus_per_gpu));
    return cpus + units * plan->type->threads_per_core > most;
}

static inline const char *broken_in_ratio(const struct plan *plan)
{
    const struct share *node = &plan->busiest_node;
    /* A job is filled up to the ratio of the leanest type that it can land on. */
    int64_t ratio_mib = count_max(plan->ratio_mib, plan->type->mem_per_cpu_mib);
    if (plan_has_note(plan, NOTE_SITE_MEMORY))
        ratio_mib = with_slack(ratio_mib);
    if (has_all_it_can(plan) || plan_has_note(plan, NOTE_PAYS_ALL_IT_CAN) ||
        plan_has_note(plan, NOTE_KEEPS_ITS_NODES))
        return NULL;
    RULE(node->memory_mib <= count_times(node->cpus, ratio_mib));
    /* Other totals are the least over several types, and may come from different ones. */
    RULE(!plan->exact || plan->total.memory_mib <= count_times(plan->total.cpus, ratio_mib));
    return NULL;
}

static inline bool is_capped(const struct plan *plan)
{
    return plan_has_note(plan, NOTE_CAPPED_AT_NODE) || plan_has_note(plan, NOTE_CAPPED_AT_RATIO);
}

static inline const char *broken_by_loss(const struct plan *plan, const struct request *request)
{
    const struct request *job = &plan->job;
    struct shape before = shape_of(request);
    struct shape after = shape_of(job);
    RULE(plan->tasks == spread_total(before.tasks, plan->nodes));
    RULE(plan->tasks == spread_total(after.tasks, plan->nodes));
    RULE(plan->nodes >= before.min_nodes);
    RULE(job->cpus_per_task >= request->cpus_per_task);
    RULE(job->mem_mib >= request->mem_mib);
    if (is_capped(plan))
        return NULL;
    int64_t tasks = request->overcommit ? plan->nodes : plan->tasks;
    int64_t gpus = spread_total(before.gpus, plan->nodes);
    int64_t cpus = request->cpus_per_gpu > 0
                       ? count_times(gpus, request->cpus_per_gpu)
                       : count_times(tasks, count_max(request->cpus_per_task, 1));
    /* Whole MiB for each CPU may fall just short of a node. */
    int64_t mib = count_plus(plan->total.memory_mib, plan->total.cpus);
    RULE(mib >= count_times(cpus, count_max(request->mem_per_cpu_mib, 0)));
    RULE(mib >= count_times(gpus, count_max(request->mem_per_gpu_mib, 0)));
    return NULL;
}

static inline bool same_layout(const struct request *a, const struct request *b)
{
    return a->ntasks == b->ntasks && a->min_nodes == b->min_nodes && a->max_nodes == b->max_nodes &&
           a->cpus_per_task == b->cpus_per_task && a->ntasks_per_node == b->ntasks_per_node &&
           a->min_cpus_per_node == b->min_cpus_per_node && a->exclusive == b->exclusive &&
           a->overcommit == b->overcommit;
}

/* Whether one task's CPUs pay for the job's memory on the cluster's leanest nodes. */
static inline bool is_surely_within_ratio(const struct cluster *cluster, const struct request *job)
{
    int64_t ratio_mib = INT64_MAX;
    for (size_t i = 0; i < cluster->type_count; i++) {
        const struct node_type *type = &cluster->types[i];
        ratio_mib =
            count_min(ratio_mib, count_min(type->mem_per_cpu_mib, type->memory_mib / type->cpus));
    }
    /* Slurm counts --mem-per-cpu for every CPU of a whole node, and MaxMemPerNode has to hold it.
     */
    for (size_t i = 0; i < cluster->partition_count; i++) {
        int64_t limit_mib = cluster->partitions[i].limits.mem_per_node_mib;
        for (size_t j = 0; limit_mib > 0 && j < cluster->type_count; j++)
            ratio_mib = count_min(ratio_mib, limit_mib / cluster->types[j].cpus);
    }
    int64_t cpus = job->cpus_per_gpu > 0 ? 1 : count_max(job->cpus_per_task, 1);
    return (job->mem_mib > 0 && job->mem_mib <= count_times(cpus, ratio_mib)) ||
           (job->mem_per_cpu_mib > 0 && job->mem_per_cpu_mib <= ratio_mib);
}

/* For any request, however absurd. */
static inline const char *broken_rule(const struct cluster *cluster, const struct request *request,
                                      const struct plan *plan)
{
    const char *broken = broken_in_words(plan);
    if (broken || plan->status != PLAN_PLANNED)
        return broken;
    RULE(!is_surely_within_ratio(cluster, request) || same_layout(&plan->job, request));
    broken = broken_in_figures(plan);
    broken = broken ? broken : broken_in_ratio(plan);
    return broken ? broken : broken_by_loss(plan, request);
}

/* For an ordinary job, which the plugin meets again when it is updated. */
static inline const char *broken_by_replanning(const struct cluster *cluster,
                                               const struct plan *plan)
{
    struct plan again;
    plan_request(cluster, &plan->job, &again);
    RULE(again.status == PLAN_PLANNED && strcmp(again.partitions, plan->partitions) == 0);
    /* These leave the job with a memory option that follows other rules once it reads as typed. */
    if (plan_has_note(plan, NOTE_SITE_MEMORY) || plan_has_note(plan, NOTE_MEMORY_RESTATED) ||
        is_capped(plan))
        return NULL;
    /* A job that took all that unlike nodes can give may have fewer types left, and more there. */
    if (!plan->partition->exact_nodes && !plan->whole_node && has_all_it_can(plan))
        return NULL;
    RULE(same_layout(&again.job, &plan->job) && again.job.cpus_per_gpu == plan->job.cpus_per_gpu);
    /* Where a partition has several types, a raise can rule out one that held the filling back. */
    RULE(again.job.mem_mib == plan->job.mem_mib ||
         (plan->partition->member_count > 1 && again.job.mem_mib > plan->job.mem_mib));
    RULE(again.job.mem_per_cpu_mib == plan->job.mem_per_cpu_mib);
    return NULL;
}

#endif
