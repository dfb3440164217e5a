/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Seeded requests of every shape, held to what is always true of a governed job. */
#include "plan_draws.h"

#include "cli/answer/packing.h"

#define DRAWS 30000

static const struct {
    const char *path;
    const char *cluster;
} sites[] = {
    {"etc/resplan.yaml", "puma"},         {"etc/resplan.yaml", "ocelote"},
    {"etc/resplan.yaml", "elgato"},       {"etc/examples/features.yaml", "puma"},
    {"etc/examples/mixed.yaml", "mixed"},
};

static int64_t count_nodes(const struct plan *plan)
{
    int64_t nodes = 0;
    for (size_t i = 0; i < plan->type_count; i++)
        nodes += plan->types[i]->nodes;
    return nodes;
}

static void check_size(const struct plan *plan, const struct request *request)
{
    const struct node_type *type = plan->type;
    const struct share *node = &plan->busiest_node;
    HOLDS(node->cpus > 0 && node->cpus <= type->cpus && node->cpus % type->threads_per_core == 0);
    HOLDS(node->memory_mib > 0 && node->memory_mib <= type->memory_mib);
    HOLDS(node->gpus <= type->gpus && plan->nodes <= count_nodes(plan));
    HOLDS(plan->whole_node || node->memory_mib <= node->cpus * type->mem_per_cpu_mib);
    HOLDS(plan->whole_node || plan->total.memory_mib <= plan->total.cpus * type->mem_per_cpu_mib);
    HOLDS(packing_of(plan).jobs_per_node >= 1);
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
    HOLDS(plan->notes.count < PLAN_NOTES_MAX);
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
        check_release_is_asked(&cluster, request);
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
        if (plan->status != PLAN_PLANNED || plan->type_count > 1)
            continue;
        drawn.mem_per_cpu_mib = PICK(0, 6000, 50000, 500000, INT64_MAX);
        plan_request(&cluster, request, &result);
        HOLDS(plan->status == PLAN_PLANNED || plan_has_note(plan, NOTE_OVERCOMMIT_WOULD_PEND));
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
