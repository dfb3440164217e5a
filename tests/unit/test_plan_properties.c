/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Seeded requests of every shape, held to what is always true of a governed job. */
#include "plan_draws.h"

#define DRAWS 30000

static const struct {
    const char *path;
    const char *cluster;
} sites[] = {
    {"etc/resplan.yaml", "puma"},         {"etc/resplan.yaml", "ocelote"},
    {"etc/resplan.yaml", "elgato"},       {"etc/examples/features.yaml", "puma"},
    {"etc/examples/mixed.yaml", "mixed"},
};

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

START_TEST(ordinary_jobs_keep_the_rules)
{
    struct cluster cluster;
    struct policy *policy = load_site(_i, &cluster);
    int planned = 0;
    for (int i = 0; i < DRAWS; i++) {
        draw_choices(&cluster.choices);
        struct request request = draw_ordinary(&cluster);
        planned += check_ordinary(&cluster, &request);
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
        struct request drawn = draw_ordinary(&cluster);
        const struct request *request = &drawn;
        struct plan result;
        const struct plan *plan = &result;
        drawn.mem_mib = drawn.mem_per_cpu_mib = drawn.mem_per_gpu_mib = UNSET;
        plan_request(&cluster, request, &result);
        if (plan->status != PLAN_PLANNED || plan->type_count > 1)
            continue;
        drawn.mem_per_cpu_mib = PICK(0, 6000, 50000, 500000, INT64_MAX);
        plan_request(&cluster, request, &result);
        HOLDS(plan->status == PLAN_PLANNED || plan_has_note(plan, NOTE_UNUSUAL_DOES_NOT_FIT));
    }
    policy_destroy(policy);
}
END_TEST

/* The sanitizers stop the test at any overflow or division by zero. */
START_TEST(absurd_jobs_keep_the_rules)
{
    struct cluster cluster;
    struct policy *policy = load_site(_i, &cluster);
    for (int i = 0; i < DRAWS; i++) {
        draw_choices(&cluster.choices);
        struct request request = draw_absurd(&cluster);
        struct plan plan;
        check_rules(&cluster, &request, &plan);
    }
    policy_destroy(policy);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, ordinary_jobs_keep_the_rules, sites);
    ADD_TABLE_TEST(tests, memory_per_cpu_alone_never_refuses, sites);
    ADD_TABLE_TEST(tests, absurd_jobs_keep_the_rules, sites);
}
