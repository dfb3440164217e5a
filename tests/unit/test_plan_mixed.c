/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Seeded clusters whose partitions mix nodes. A job of one node is simple enough to be judged here
 * without the planner's help. */
#include "cli/slurm/snapshot.h"
#include "plan_draws.h"
#include "policy_text.h"

#include "core/syntax/constraint.h"
#include "core/syntax/gres.h"

#define CLUSTERS 400
#define DRAWS 150

static void draw_type(struct text *text, size_t index, bool features)
{
    text_printf(text,
                "      t%zu: {cpus: %d, mem_per_cpu: %dM, threads_per_core: %d, node_names: 'n%zu'",
                index, (int)PICK(8, 24, 32, 40, 64, 128),
                (int)PICK(1900, 3900, 4096, 5800, 8192, 32000), (int)PICK(1, 1, 1, 2), index + 1);
    if (features)
        text_printf(text, ", feature: f%zu", index);
    text_add(text,
             PICK_STRING("", "", ", features: [a]", ", gpus: {a100: 2, volta: 4}", ", gpus: 4"));
    text_add(text, "}\n");
}

static struct policy *draw_policy(void)
{
    struct text text = text_on(policy_text, sizeof(policy_text));
    size_t types = 1 + below(6);
    bool features = below(2);
    text_add(&text, HEAD);
    for (size_t i = 0; i < types; i++)
        draw_type(&text, i, features);
    text_add(&text, "    partitions:\n");
    for (int p = 0; p < 3; p++) {
        text_printf(&text, "      p%d: {types: {", p);
        for (size_t i = 0, first = below(types); i < types; i++) {
            if (p == 0 || i == first || below(2))
                text_printf(&text, "t%zu: %d, ", i, (int)PICK(1, 2, 8, 50));
        }
        text_add(&text, "}");
        text_add(&text,
                 PICK_STRING("", "", ", defaults: {mem_per_cpu: 1G}",
                             ", defaults: {mem_per_cpu: 4G}", ", defaults: {mem_per_node: 12G}",
                             ", defaults: {cpus_per_gpu: 3, mem_per_gpu: 30G}"));
        text_add(&text, PICK_STRING("", "", "", "", ", limits: {cpus_per_node: 20}",
                                    ", limits: {max_nodes: 2}", ", limits: {min_nodes: 2}",
                                    ", limits: {mem_per_node: 100G}", ", whole_nodes: true",
                                    ", one_task_per_core: true"));
        text_add(&text, "}\n");
    }
    return must_parse(policy_text);
}

static int64_t cpus_allowed(const struct partition *partition, const struct node_type *type)
{
    int64_t limit = partition->limits.cpus_per_node;
    return limit ? count_min(limit, type->cpus) : type->cpus;
}

/* Of a job of one task. */
static bool runs_on(const struct request *job, const struct partition *partition,
                    const struct node_type *type)
{
    int64_t gpus = gres_count(job->gres_per_node, GRES_GPU);
    int64_t cpus =
        job->cpus_per_gpu > 0 ? job->cpus_per_gpu * gpus : count_max(job->cpus_per_task, 1);
    int64_t mib = count_max(job->mem_mib,
                            count_max(job->mem_per_cpu_mib * cpus, job->mem_per_gpu_mib * gpus));
    return cpus <= cpus_allowed(partition, type) && mib <= type->memory_mib && gpus <= type->gpus &&
           constraint_admits(job->constraint, type->feature) &&
           (!job->nodelist || strcmp(job->nodelist, type->node_names.names[0]) == 0);
}

static struct request draw_one_task(const struct partition *partition)
{
    const struct node_type *type = partition->members[below(partition->member_count)].type;
    struct request request = request_empty();
    request.partition = partition->name;
    request.ntasks = request.min_nodes = request.max_nodes = 1;
    request.cpus_per_task = sometimes(60, PICK(1, 2, 8, type->cpus, type->cpus + 2));
    request.gres_per_node = PICK_STRING(NULL, NULL, NULL, "gpu:1", "gpu:4");
    if (partition->defaults.cpus_per_gpu)
        request.cpus_per_task = value_or(request.cpus_per_task, 1);
    request.nodelist = below(8) ? NULL : type->node_names.names[0];
    int64_t some = 1 + (int64_t)below((size_t)type->memory_mib);
    if (below(2))
        request.mem_mib = PICK(some, some, some / 8 + 1, type->memory_mib, type->memory_mib + 1);
    else if (below(2))
        request.mem_per_cpu_mib = PICK(100, type->mem_per_cpu_mib, 10000, some / 2 + 1);
    return request;
}

static void check_one_task(const struct plan *plan, const struct request *request,
                           const struct partition *partition)
{
    bool ran = false;
    bool runs = false;
    bool paid = plan->status != PLAN_PLANNED || plan_has_note(plan, NOTE_KEEPS_ITS_NODES);
    for (size_t i = 0; i < partition->member_count; i++) {
        const struct node_type *type = partition->members[i].type;
        ran |= runs_on(request, partition, type);
        if (plan->status != PLAN_PLANNED)
            continue;
        bool after = runs_on(&plan->job, partition, type);
        runs |= after;
        paid |= after &&
                (plan->total.memory_mib <= plan->total.cpus * type->mem_per_cpu_mib * 11 / 10 ||
                 plan->total.cpus >= cpus_allowed(partition, type) - 4);
    }
    HOLDS(ran == (plan->status == PLAN_PLANNED));
    HOLDS(ran == runs && paid);
    HOLDS(!ran || strcmp(plan->partitions, partition->name) == 0);
    HOLDS(!ran || (plan->total.memory_mib >= request->mem_mib &&
                   plan->total.memory_mib >=
                       request->mem_per_cpu_mib * count_max(request->cpus_per_task, 1)));
}

START_TEST(a_job_that_a_node_can_run_stays_and_pays)
{
    state = 1;
    for (int c = 0; c < CLUSTERS; c++) {
        struct policy *policy = draw_policy();
        for (int i = 0; i < DRAWS; i++) {
            const struct partition *partition = &policy->clusters->partitions[below(3)];
            struct request request = draw_one_task(partition);
            struct plan plan;
            plan_request(policy->clusters, &request, &plan);
            check_one_task(&plan, &request, partition);
        }
        policy_destroy(policy);
    }
}
END_TEST

START_TEST(every_job_keeps_the_rules)
{
    int planned = 0;
    state = 2;
    for (int c = 0; c < CLUSTERS; c++) {
        struct policy *policy = draw_policy();
        for (int i = 0; i < DRAWS; i++) {
            struct request request = draw_ordinary(policy->clusters);
            request.partition = below(8) ? request.partition : PICK_STRING("p0,p1", "p2,p1,other");
            planned += check_ordinary(policy->clusters, &request);
            struct plan plan;
            request = draw_absurd(policy->clusters);
            check_rules(policy->clusters, &request, &plan);
        }
        policy_destroy(policy);
    }
    ck_assert_int_gt(planned, CLUSTERS * DRAWS / 4);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_job_that_a_node_can_run_stays_and_pays);
    tcase_add_test(tests, every_job_keeps_the_rules);
}
