/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Seeded requests of every shape, held to what is always true of a governed job. */
#include "suite.h"

#include "core/packing.h"
#include "core/plan/shape.h"
#include "core/syntax/hostlist.h"

#include <stdio.h>
#include <string.h>

#define DRAWS 30000
#define PICK(...) pick((const int64_t[]){__VA_ARGS__}, ARRAY_LENGTH(((int64_t[]){__VA_ARGS__})))
#define PICK_STRING(...)                                                                           \
    ((const char *[]){__VA_ARGS__})[below(ARRAY_LENGTH(((const char *[]){__VA_ARGS__})))]
#define HOLDS(condition)                                                                           \
    do {                                                                                           \
        if (!(condition))                                                                          \
            fail_on(plan, request, #condition);                                                    \
    } while (0)

static const struct {
    const char *path;
    const char *cluster;
} sites[] = {
    {"etc/resplan.yaml", "puma"},         {"etc/resplan.yaml", "ocelote"},
    {"etc/resplan.yaml", "elgato"},       {"etc/examples/features.yaml", "puma"},
    {"etc/examples/mixed.yaml", "mixed"},
};

static uint64_t state;

static size_t below(size_t limit)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(state >> 33) % limit;
}

static int64_t pick(const int64_t *values, size_t count)
{
    return values[below(count)];
}

static int64_t sometimes(size_t percent, int64_t value)
{
    return below(100) < percent ? value : UNSET;
}

static void draw_gpus(struct request *request)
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
static struct request draw(const struct cluster *cluster)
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

static void describe(const struct request *request, struct text *text)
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

static void fail_on(const struct plan *plan, const struct request *request, const char *condition)
{
    char buffer[2048];
    struct text text = text_on(buffer, sizeof(buffer));
    describe(request, &text);
    text_add(&text, "\n  became");
    describe(&plan->job, &text);
    plan_describe_notice(plan, NOTICES_ALL, "\n  ", &text);
    ck_abort_msg("not true: %s\n %s", condition, buffer);
}

static bool same_job(const struct request *a, const struct request *b)
{
    char first[1024];
    char second[1024];
    struct text texts[] = {text_on(first, sizeof(first)), text_on(second, sizeof(second))};
    describe(a, &texts[0]);
    describe(b, &texts[1]);
    return strcmp(first, second) == 0;
}

static bool has_note_of(const struct plan *plan, enum note_level level)
{
    for (size_t i = 0; i < plan->note_count; i++) {
        if (note_is_announced(&plan->notes[i]) && note_level(&plan->notes[i]) == level)
            return true;
    }
    return false;
}

static void check_size(const struct plan *plan, const struct request *request)
{
    const struct node_type *type = plan->type;
    const struct share *node = &plan->busiest_node;
    HOLDS(node->cpus > 0 && node->cpus <= type->cpus && node->cpus % type->threads_per_core == 0);
    HOLDS(node->memory_mib > 0 && node->memory_mib <= type->memory_mib);
    HOLDS(node->gpus <= type->gpus && plan->nodes <= type->nodes);
    HOLDS(plan->whole_node || node->memory_mib <= node->cpus * type->mem_per_cpu_mib);
    HOLDS(plan->whole_node || plan->total.memory_mib <= plan->total.cpus * type->mem_per_cpu_mib);
    HOLDS(packing_of(plan).jobs_per_node >= 1);
}

static void check_nothing_is_lost(const struct plan *plan, const struct request *request)
{
    struct shape before = shape_of(request);
    struct shape after = shape_of(&plan->job);
    HOLDS(plan->tasks == spread_total(before.tasks, plan->nodes));
    HOLDS(plan->tasks == spread_total(after.tasks, plan->nodes));
    HOLDS(plan->nodes >= before.min_nodes && plan->nodes <= before.max_nodes);
    HOLDS(plan->job.cpus_per_task >= request->cpus_per_task);
    HOLDS(!is_set(request->cpus_per_gpu) ||
          plan->total.cpus >= request->cpus_per_gpu * spread_total(before.gpus, plan->nodes) ||
          plan->whole_node);
    HOLDS(plan->total.cpus >= plan->asked.cpus);
    HOLDS(plan->job.mem_mib >= request->mem_mib);
    if (request->mem_per_cpu_mib > 0 && !has_note_of(plan, LEVEL_WARNING)) {
        int64_t tasks = request->overcommit ? plan->nodes : plan->tasks;
        int64_t cpus = tasks * count_max(request->cpus_per_task, 1);
        HOLDS(plan->total.memory_mib >= cpus * request->mem_per_cpu_mib);
    }
}

static void check_notice(const struct plan *plan, const struct request *request)
{
    bool changed = (plan->exact && plan->total.cpus != plan->asked.cpus) ||
                   shape_of(&plan->job).max_nodes != shape_of(request).max_nodes ||
                   strcmp(plan->partitions, plan->asked_partitions) != 0;
    bool rewritten =
        plan->job.max_nodes != request->max_nodes || changed ||
        plan->job.ntasks_per_node != request->ntasks_per_node ||
        plan->job.mem_per_cpu_mib < request->mem_per_cpu_mib ||
        plan->job.cpus_per_task != request->cpus_per_task ||
        plan->job.cpus_per_gpu != request->cpus_per_gpu ||
        plan->job.min_cpus_per_node != request->min_cpus_per_node ||
        plan->job.exclusive != request->exclusive || plan->job.overcommit != request->overcommit ||
        plan->job.min_nodes != request->min_nodes || plan->job.constraint != request->constraint;
    HOLDS(!changed || has_note_of(plan, LEVEL_CHANGE));
    HOLDS(rewritten || !has_note_of(plan, LEVEL_CHANGE));
    HOLDS(plan->note_count < PLAN_NOTES_MAX);
}

static void check_replanning(const struct cluster *cluster, const struct plan *plan,
                             const struct request *request)
{
    struct plan again;
    plan_request(cluster, &plan->job, &again);
    HOLDS(again.status == PLAN_PLANNED && again.type == plan->type);
    HOLDS(same_job(&again.job, &plan->job));
    HOLDS(again.total.cpus == plan->total.cpus && again.nodes == plan->nodes);
    HOLDS(again.total.memory_mib == plan->total.memory_mib);
}

static struct policy *load_site(int index, struct cluster *cluster)
{
    struct policy_error error;
    struct policy *policy = policy_load(sites[index].path, &error);
    ck_assert_msg(policy, "%s", error.message);
    *cluster = *policy_find_cluster(policy, sites[index].cluster);
    state = (uint64_t)index + 1;
    return policy;
}

static void draw_choices(struct choices *choices)
{
    choices->large_mem_per_cpu = PICK(LARGE_REDIRECT, LARGE_REDIRECT, LARGE_ADD_CPUS);
    choices->above_ratio = PICK(ABOVE_ADD_CPUS, ABOVE_ADD_CPUS, ABOVE_CAP, ABOVE_REFUSE);
    choices->spare_memory = PICK(SPARE_FILL, SPARE_FILL, SPARE_KEEP);
}

START_TEST(governed_jobs_keep_the_rules)
{
    struct cluster cluster;
    struct policy *policy = load_site(_i, &cluster);
    int planned = 0;
    for (int i = 0; i < DRAWS; i++) {
        draw_choices(&cluster.choices);
        struct request request = draw(&cluster);
        struct plan plan;
        plan_request(&cluster, &request, &plan);
        if (plan.status != PLAN_PLANNED)
            continue;
        planned++;
        check_size(&plan, &request);
        check_nothing_is_lost(&plan, &request);
        check_notice(&plan, &request);
        check_replanning(&cluster, &plan, &request);
    }
    ck_assert_int_gt(planned, DRAWS / 4);
    policy_destroy(policy);
}
END_TEST

START_TEST(memory_per_cpu_alone_never_refuses)
{
    struct cluster cluster;
    struct policy *policy = load_site(_i, &cluster);
    for (int i = 0; i < DRAWS; i++) {
        struct request drawn = draw(&cluster);
        const struct request *request = &drawn;
        struct plan result;
        const struct plan *plan = &result;
        drawn.mem_mib = drawn.mem_per_cpu_mib = drawn.mem_per_gpu_mib = UNSET;
        plan_request(&cluster, request, &result);
        if (plan->status != PLAN_PLANNED)
            continue;
        drawn.mem_per_cpu_mib = PICK(0, 6000, 50000, 500000, INT64_MAX);
        plan_request(&cluster, request, &result);
        HOLDS(plan->status == PLAN_PLANNED);
    }
    policy_destroy(policy);
}
END_TEST

/* The sanitizers stop the test at any overflow or division by zero. */
START_TEST(absurd_numbers_never_wrap_round)
{
    struct cluster cluster;
    struct policy *policy = load_site(_i, &cluster);
    for (int i = 0; i < DRAWS; i++) {
        struct request drawn = draw(&cluster);
        const struct request *request = &drawn;
        int64_t *fields[] = {
            &drawn.ntasks,           &drawn.min_nodes,        &drawn.max_nodes,
            &drawn.cpus_per_task,    &drawn.ntasks_per_node,  &drawn.ntasks_per_socket,
            &drawn.ntasks_per_core,  &drawn.ntasks_per_gpu,   &drawn.min_cpus_per_node,
            &drawn.sockets_per_node, &drawn.threads_per_core, &drawn.cpus_per_gpu,
            &drawn.mem_mib,          &drawn.mem_per_cpu_mib,  &drawn.mem_per_gpu_mib,
        };
        for (size_t n = below(4); n < 4; n++)
            *fields[below(ARRAY_LENGTH(fields))] = PICK(0, 1, 2, 3, 65533, UINT32_MAX, INT64_MAX);
        const char **lists[] = {&drawn.gres_per_node, &drawn.gres_per_job, &drawn.gres_per_task,
                                &drawn.gres_per_socket};
        if (below(3) == 0)
            *lists[below(4)] = PICK_STRING("gpu:0", "gpu", "gpu:3", "gpu:99999999999999999999P");
        struct plan result;
        const struct plan *plan = &result;
        plan_request(&cluster, request, &result);
        char buffer[NOTE_TEXT_MAX * 2];
        struct text notice = text_on(buffer, sizeof(buffer));
        plan_describe_notice(plan, NOTICES_ALL, "", &notice);
        HOLDS(!notice.truncated && (plan->status != PLAN_REFUSED || notice.length > 0));
        if (plan->status == PLAN_PLANNED)
            check_size(plan, request);
    }
    policy_destroy(policy);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, governed_jobs_keep_the_rules, sites);
    ADD_TABLE_TEST(tests, memory_per_cpu_alone_never_refuses, sites);
    ADD_TABLE_TEST(tests, absurd_numbers_never_wrap_round, sites);
}
