/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Seeded requests for the planner's property tests. */
#ifndef RESPLAN_TESTS_PLAN_DRAWS_H
#define RESPLAN_TESTS_PLAN_DRAWS_H

#include "plan_rules.h"
#include "suite.h"

#include <string.h>

#define PICK(...) pick((const int64_t[]){__VA_ARGS__}, ARRAY_LENGTH(((int64_t[]){__VA_ARGS__})))
#define PICK_STRING(...)                                                                           \
    ((const char *[]){__VA_ARGS__})[below(ARRAY_LENGTH(((const char *[]){__VA_ARGS__})))]
#define HOLDS(condition)                                                                           \
    do {                                                                                           \
        if (!(condition))                                                                          \
            fail_on(plan, request, #condition);                                                    \
    } while (0)

static uint64_t state;
static char policy_text[8192]; /* where the policy is drawn too */

static inline size_t below(size_t limit)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(state >> 33) % limit;
}

static inline int64_t pick(const int64_t *values, size_t count)
{
    return values[below(count)];
}

static inline int64_t sometimes(size_t percent, int64_t value)
{
    return below(100) < percent ? value : UNSET;
}

static inline void draw_gpus(struct request *request)
{
    int64_t nodes = value_or(request->max_nodes, 1);
    if (below(5) == 0 && is_set(request->ntasks)) {
        request->gres_per_task = PICK_STRING("gpu:1", "gpu:2");
    } else if (below(4) == 0 && nodes <= 2) {
        request->gres_per_job = PICK_STRING("gpu:2", "gres/gpu:a100:2", "gpu:4", "gpu:6");
    } else {
        request->gres_per_node = PICK_STRING("gpu", "gpu:2", "gres/gpu:a100:2", "gpu:volta:4");
    }
    int64_t tasks = count_max(request->ntasks, request->ntasks_per_node);
    if (!is_set(request->cpus_per_task))
        request->cpus_per_gpu = sometimes(25, count_max(PICK(1, 2, 5, 12), tasks));
}

/* A request with the ordinary options of docs/rules.md alone. */
static inline struct request draw_ordinary(const struct cluster *cluster)
{
    const struct node_type *type = &cluster->types[below(cluster->type_count)];
    struct request request = request_empty();
    request.min_nodes = sometimes(55, PICK(1, 1, 1, 2, 3, 7));
    if (is_set(request.min_nodes))
        request.max_nodes = request.min_nodes + PICK(0, 0, 0, 0, 0, 0, 1, 4);
    int64_t nodes = value_or(request.min_nodes, 1);
    request.ntasks_per_node = sometimes(30, PICK(1, 2, 3, 16));
    request.ntasks = is_set(request.ntasks_per_node)
                         ? sometimes(20, nodes * request.ntasks_per_node)
                         : sometimes(65, nodes + PICK(0, 0, 1, 3, 13, 60, 200));
    request.cpus_per_task = sometimes(45, PICK(1, 2, 3, 8, 30));
    request.threads_per_core = sometimes(10, 1);
    request.ntasks_per_core = sometimes(5, 1);
    request.exclusive = below(12) == 0;
    request.release =
        PICK(UNSET, slurm_release(22, 5, 8), slurm_release(24, 11, 5), slurm_release(26, 5, 5));
    bool gpus = below(4) == 0;
    if (gpus)
        draw_gpus(&request);
    int64_t ratio = type->mem_per_cpu_mib;
    int64_t whole = type->memory_mib;
    int64_t some = (int64_t)below((size_t)whole) + 1;
    size_t form = below(gpus ? 7 : 5);
    if (form == 1 || form == 2)
        request.mem_mib = PICK(0, 1, ratio, ratio + 1, 10 * ratio, some, some, whole, whole + 1);
    else if (form == 3 || form == 4)
        request.mem_per_cpu_mib =
            PICK(0, 1, ratio, ratio + 1, 3 * ratio, some / 9 + 1, some, 2 * whole);
    else if (form > 4)
        request.mem_per_gpu_mib = PICK(1, ratio, 3 * ratio + 1, some / 3 + 1, some);
    if (below(3) == 0)
        request.partition = cluster->partitions[below(cluster->partition_count)].name;
    if (below(5) == 0)
        request.constraint = PICK_STRING(type->feature, "a|b", "(a&b)|c", "[a|b]");
    return request;
}

/* Adds what is unusual, or what no client would send. */
static inline struct request draw_absurd(const struct cluster *cluster)
{
    struct request request = draw_ordinary(cluster);
    int64_t *fields[] = {
        &request.ntasks,           &request.min_nodes,        &request.max_nodes,
        &request.cpus_per_task,    &request.ntasks_per_node,  &request.ntasks_per_socket,
        &request.ntasks_per_core,  &request.ntasks_per_gpu,   &request.min_cpus_per_node,
        &request.sockets_per_node, &request.cores_per_socket, &request.threads_per_core,
        &request.cpus_per_gpu,     &request.plane_size,       &request.spare_cores,
        &request.mem_mib,          &request.mem_per_cpu_mib,  &request.mem_per_gpu_mib,
    };
    for (size_t n = below(4); n < 3; n++)
        *fields[below(ARRAY_LENGTH(fields))] = PICK(0, 1, 2, 3, 14, 65533, UINT32_MAX, INT64_MAX);
    const char **lists[] = {&request.gres_per_node, &request.gres_per_job, &request.gres_per_task,
                            &request.gres_per_socket};
    if (below(4) == 0)
        *lists[below(4)] = PICK_STRING("gpu:0", "gpu", "gpu:3", "gpu:99999999999999999999P");
    if (below(10) == 0)
        request.nodelist = PICK_STRING("n1", "n1,n1", "n[1-2]", "n[1-3],n1,n1,n1,n2", "[");
    if (below(20) == 0)
        request.excluded_nodes = PICK_STRING("n1", "n[1-9]", "[");
    if (below(20) == 0)
        request.constraint = PICK_STRING("a*2", "[a*1&b*1]", "(");
    request.tasks_listed = request.nodelist && below(2) == 0;
    request.reservation = below(20) == 0 ? "r" : NULL;
    request.overcommit = below(15) == 0;
    request.spread_job = below(20) == 0;
    request.origin = PICK(ORIGIN_BATCH, ORIGIN_BATCH, ORIGIN_INTERACTIVE, ORIGIN_LATER_COMPONENT);
    return request;
}

static inline void describe(const struct request *request, struct text *text)
{
    const struct {
        const char *option;
        int64_t value;
    } numbers[] = {
        {"-n", request->ntasks},
        {"-N", request->min_nodes},
        {"--max-nodes=", request->max_nodes},
        {"-c", request->cpus_per_task},
        {"--ntasks-per-node=", request->ntasks_per_node},
        {"--ntasks-per-gpu=", request->ntasks_per_gpu},
        {"--ntasks-per-core=", request->ntasks_per_core},
        {"--threads-per-core=", request->threads_per_core},
        {"--mincpus=", request->min_cpus_per_node},
        {"--cpus-per-gpu=", request->cpus_per_gpu},
        {"--ntasks-per-socket=", request->ntasks_per_socket},
        {"--sockets-per-node=", request->sockets_per_node},
        {"--cores-per-socket=", request->cores_per_socket},
        {"-mplane=", request->plane_size},
        {"--core-spec=", request->spare_cores},
        {"--slurm=", request->release},
        {"--mem=", request->mem_mib},
        {"--mem-per-cpu=", request->mem_per_cpu_mib},
        {"--mem-per-gpu=", request->mem_per_gpu_mib},
    };
    const char *strings[][2] = {
        {"-p", request->partition},
        {"-C", request->constraint},
        {"-w", request->nodelist},
        {"-x", request->excluded_nodes},
        {"--reservation=", request->reservation},
        {"--spread-job", request->spread_job ? "" : NULL},
        {"--gres=", request->gres_per_node},
        {"--gpus=", request->gres_per_job},
        {"--gpus-per-task=", request->gres_per_task},
        {"--gpus-per-socket=", request->gres_per_socket},
        {"--exclusive", request->exclusive ? "" : NULL},
        {"-m", request->tasks_listed ? "arbitrary" : NULL},
        {"-O", request->overcommit ? "" : NULL},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(numbers); i++) {
        if (is_set(numbers[i].value))
            text_printf(text, " %s%lld", numbers[i].option, (long long)numbers[i].value);
    }
    for (size_t i = 0; i < ARRAY_LENGTH(strings); i++) {
        if (strings[i][1])
            text_printf(text, " %s%s", strings[i][0], strings[i][1]);
    }
}

static inline void fail_on(const struct plan *plan, const struct request *request,
                           const char *condition)
{
    char buffer[2048];
    struct text text = text_on(buffer, sizeof(buffer));
    describe(request, &text);
    text_add(&text, "\n  became");
    describe(&plan->job, &text);
    plan_describe_notice(plan, NOTICES_ALL, "\n  ", &text);
    ck_abort_msg("not true: %s\n %s\n%s", condition, buffer, policy_text);
}

static inline void check_rules(const struct cluster *cluster, const struct request *request,
                               struct plan *plan)
{
    plan_request(cluster, request, plan);
    const char *broken = broken_rule(cluster, request, plan);
    if (broken)
        fail_on(plan, request, broken);
}

/* Returns whether the job was planned. */
static inline bool check_ordinary(const struct cluster *cluster, const struct request *request)
{
    struct plan result;
    const struct plan *plan = &result;
    check_rules(cluster, request, &result);
    if (plan->status != PLAN_PLANNED)
        return false;
    /* A job that needs more nodes than it has GPUs turns out to be unusual. A second plan can find
     * other candidates in a list of partitions or under MaxMemPerNode, and does not read back a
     * floor beside GPUs. */
    bool settles = !plan_has_note(plan, NOTE_UNUSUAL) && !strchr(plan->partitions, ',') &&
                   plan->partition->limits.mem_per_node_mib == 0 &&
                   !(plan->total.gpus > 0 && is_set(plan->job.min_cpus_per_node));
    const char *broken = settles ? broken_by_replanning(cluster, plan) : NULL;
    if (broken)
        fail_on(plan, request, broken);
    return true;
}

#endif
