/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Seeded requests of every shape, and the checks that the planner's property tests share. */
#ifndef RESPLAN_TESTS_PLAN_DRAWS_H
#define RESPLAN_TESTS_PLAN_DRAWS_H

#include "suite.h"

#include "core/plan.h"
#include "core/plan/shape.h"
#include "core/syntax/hostlist.h"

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
    const char *gpus = PICK_STRING("gpu", "gpu:2", "gres/gpu:a100:2", "gpu:volta:4", "gpu:6");
    switch (below(6)) {
    case 0:
        request->gres_per_job = gpus;
        break;
    case 1:
        request->gres_per_task = gpus;
        request->ntasks = value_or(request->ntasks, 2);
        break;
    case 2:
        request->gres_per_job = gpus;
        request->ntasks_per_gpu = PICK(1, 2, 3);
        request->ntasks = request->ntasks_per_node = UNSET;
        break;
    case 3:
        request->gres_per_socket = "gpu:1";
        request->sockets_per_node = PICK(1, 2);
        break;
    default:
        request->gres_per_node = gpus;
    }
    if (!is_set(request->cpus_per_task))
        request->cpus_per_gpu = sometimes(40, PICK(1, 2, 5, 12));
}

/* A request that sbatch would accept. */
static inline struct request draw(const struct cluster *cluster)
{
    const struct node_type *type = &cluster->types[below(cluster->type_count)];
    struct request request = request_empty();
    request.min_nodes = sometimes(45, PICK(1, 1, 2, 3, 7));
    if (is_set(request.min_nodes))
        request.max_nodes = request.min_nodes + PICK(0, 0, 0, 1, 4);
    request.ntasks = sometimes(60, value_or(request.min_nodes, 1) + PICK(0, 0, 1, 3, 13, 60, 200));
    request.ntasks_per_node = sometimes(20, PICK(1, 2, 3, 16));
    request.cpus_per_task = sometimes(40, PICK(1, 2, 3, 8, 30));
    request.min_cpus_per_node = sometimes(8, PICK(2, 5, 14));
    request.threads_per_core = sometimes(10, 1);
    request.ntasks_per_core = sometimes(5, 1);
    request.exclusive = below(12) == 0;
    request.overcommit = below(20) == 0;
    request.release = PICK(UNSET, slurm_release(22, 5, 8), slurm_release(24, 11, 5));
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
    request.nodelist = below(15) == 0 && !is_set(request.min_nodes) ? "n[1-2]" : NULL;
    if (request.nodelist && below(2) == 0) {
        request.nodelist = PICK_STRING("n1,n1", "n[1-2],n[1-2]", "n[1-3],n1,n1,n1,n2");
        request.tasks_listed = below(4) > 0;
        if (request.tasks_listed && !is_set(request.ntasks_per_gpu))
            request.ntasks = hostlist_count(request.nodelist);
    }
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
        {"--mem=", request->mem_mib},
        {"--mem-per-cpu=", request->mem_per_cpu_mib},
        {"--mem-per-gpu=", request->mem_per_gpu_mib},
    };
    const char *strings[][2] = {
        {"-p", request->partition},
        {"-C", request->constraint},
        {"-w", request->nodelist},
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

static inline bool same_job(const struct request *a, const struct request *b)
{
    char first[1024];
    char second[1024];
    struct text texts[] = {text_on(first, sizeof(first)), text_on(second, sizeof(second))};
    describe(a, &texts[0]);
    describe(b, &texts[1]);
    return strcmp(first, second) == 0;
}

static inline bool has_note_of(const struct plan *plan, enum note_level level)
{
    for (size_t i = 0; i < plan->notes.count; i++) {
        if (note_is_announced(&plan->notes.items[i]) && note_level(&plan->notes.items[i]) == level)
            return true;
    }
    return false;
}

/* A preview asks for the release only if this says so. */
static inline void check_release_is_asked(const struct cluster *cluster, struct request drawn)
{
    const struct request *request = &drawn;
    struct plan blind;
    struct plan result;
    const struct plan *plan = &result;
    int64_t release = PICK(220508, 230208, 231111, 241100, 241105);
    drawn.script = PICK_STRING(NULL, "./a", "srun -c1 ./a");
    drawn.spread_job = below(20) == 0;
    drawn.release = UNSET;
    plan_request(cluster, request, &blind);
    if (plan_depends_on_release(&blind, request))
        return;
    drawn.release = release;
    plan_request(cluster, request, &result);
    HOLDS(plan->status == blind.status && plan->notes.count == blind.note_count);
    HOLDS(same_job(&plan->job, &blind.job));
    HOLDS(plan->status != PLAN_PLANNED ||
          (plan->exact == blind.exact && plan->total.cpus == blind.total.cpus &&
           plan->total.memory_mib == blind.total.memory_mib));
}

static inline void check_nothing_is_lost(const struct plan *plan, const struct request *request)
{
    struct shape before = shape_of(request);
    struct shape after = shape_of(&plan->job);
    HOLDS(plan->tasks == spread_total(before.tasks, plan->nodes));
    HOLDS(plan->tasks == spread_total(after.tasks, plan->nodes));
    HOLDS(plan->nodes >= before.min_nodes &&
          plan->nodes <= count_max(before.max_nodes, plan->partition->limits.min_nodes));
    HOLDS(plan->job.cpus_per_task >= request->cpus_per_task);
    HOLDS(!is_set(request->cpus_per_gpu) ||
          plan->total.cpus >= request->cpus_per_gpu * spread_total(before.gpus, plan->nodes) ||
          plan->whole_node || plan->job.exclusive || plan->partition->whole_nodes);
    HOLDS(plan->total.cpus >= plan->asked.cpus);
    HOLDS(plan->job.mem_mib >= request->mem_mib || plan->job.mem_mib == 0);
    if (request->mem_per_cpu_mib > 0 && !plan_has_note(plan, NOTE_CAPPED_AT_NODE) &&
        !plan_has_note(plan, NOTE_CAPPED_AT_RATIO)) {
        int64_t tasks = request->overcommit ? plan->nodes : plan->tasks;
        int64_t cpus = tasks * count_max(request->cpus_per_task, 1);
        HOLDS(plan->total.memory_mib >= cpus * request->mem_per_cpu_mib ||
              (!plan->exact && plan->job.mem_per_cpu_mib >= request->mem_per_cpu_mib));
    }
}

#endif
