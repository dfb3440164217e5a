/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Twins, roles and features load as overflows with reasons. */
#include "core/text.h"
#include "policy_text.h"

#define RICH(ratio) "mem_per_cpu: " ratio ", cpus: 8, nodes: 1"
#define TWINS                                                                                      \
    BASE TYPE("big", RICH("32G") ", feature: f, partitions: {a: big_a}")                           \
        TYPE("gpu", SHAPE ", gpus: 2, partitions: {a: gpu_a, b: gpu_b}")
#define GUESTS                                                                                     \
    BASE TYPE("old", SHAPE ", gpus: 2, partitions: g")                                             \
        TYPE("new", SHAPE ", gpus: 4, feature: f, partitions_of: old")

/* Each overflow reads PARTITION/TYPE:REASONS, with "-" for nowhere and "*" for any type. */
static const struct {
    const char *text;
    const char *from;
    const char *overflows;
} cases[] = {
    {BASE, "a", ""},
    {TWINS, "a", " gpu_a/gpu:G big_a/big:FM"},
    /* A queue without the twin keeps the feature, so that the job is told why it cannot run. */
    {TWINS, "b", " gpu_b/gpu:G -/big:F"},
    /* A job that chose another type's partition leaves it only by naming a feature. */
    {TWINS, "gpu_a", " big_a/big:F"},
    {TWINS, "big_a", ""},
    {BASE TYPE("huge", RICH("64G") ", partitions: h") TYPE("large", RICH("16G") ", partitions: l"),
     "a", " l/large:M h/huge:M"},
    {BASE TYPE("x", RICH("64G") ", role: by_request, partitions: z"), "a", ""},
    {BASE TYPE("x", SHAPE ", resources: {maya: 1}, partitions: z"), "a", " z/x:G"},
    {BASE TYPE("big", RICH("32G") ", feature: f"), "b", " b/big:FM b/*:GMS"},
    {GUESTS, "a", " g/old:G g/new:FG g/*:G"},
    {GUESTS, "g", " g/new:FG g/*:GMS"},
};

START_TEST(a_partition_overflows_to_the_types_that_its_jobs_can_reach)
{
    struct policy *policy = must_parse(cases[_i].text);
    const struct partition *from =
        cluster_find_partition(policy->clusters, cases[_i].from, strlen(cases[_i].from));
    char buffer[256];
    struct text text = text_on(buffer, sizeof(buffer));
    for (size_t i = 0; i < from->overflow_count; i++) {
        struct overflow each = from->overflows[i];
        text_printf(&text, " %s/%s:%s%s%s%s", each.to ? each.to->name : "-",
                    each.type ? each.type->name : "*", each.reasons & FOR_FEATURE ? "F" : "",
                    each.reasons & FOR_GRES ? "G" : "", each.reasons & FOR_MEMORY ? "M" : "",
                    each.reasons & FOR_SIZE ? "S" : "");
    }
    ck_assert_str_eq(buffer, cases[_i].overflows);
    ck_assert(from->caps_memory && from->exact_nodes);
    ck_assert_int_eq(from->mem_per_cpu_mib, from->usual->mem_per_cpu_mib);
    policy_destroy(policy);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, a_partition_overflows_to_the_types_that_its_jobs_can_reach, cases);
}
