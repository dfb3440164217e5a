/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Large, endless and cut-off input, odd files, and a shortage of memory. */
#include "core/policy/bounds.h"
#include "core/text.h"
#include "policy_text.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char buffer[2 * POLICY_FILE_MAX_BYTES];

#define TEN(x) x "," x "," x "," x "," x "," x "," x "," x "," x "," x

static const struct {
    const char *start;
    const char *repeated;
    int times;
    const char *message;
} floods[] = {
    {BASE, "#\n", POLICY_FILE_MAX_BYTES / 2, "larger than the limit of 2 MiB"},
    {"", "[", 1000000, "nested more than 16 deep"},
    {"# %\n", "[", 1000000, "nested more than 16 deep"},
    {"", "- ", 100000, "nested more than 16 deep"},
    {"a: ", "x", POLICY_SCALAR_MAX + 1, "longer than 256 bytes"},
    {"", "- 1\n", POLICY_VALUES_MAX, "more than 200000 values"},
    {"", "- &a 1\n", POLICY_ANCHORS_MAX + 1, "more than 1000 anchors"},
    {"- &a 1\n", "- *a\n", POLICY_ALIASES_MAX + 1, "more than 10000 aliases"},
    {"- &a [1]\n", "- &b [" TEN("*a") "]\n- &a [" TEN("*b") "]\n", 5, "more than 200000 values"},
};

START_TEST(input_past_a_limit_is_refused)
{
    struct text text = text_on(buffer, sizeof(buffer));
    text_add(&text, floods[_i].start);
    for (int i = 0; i < floods[_i].times; i++)
        text_add(&text, floods[_i].repeated);
    struct policy_error error;
    assert_refused(policy_parse(buffer, text.length, "p", &error), &error, floods[_i].message);
}
END_TEST

static void write_twin_types(int count)
{
    struct text text = text_on(buffer, sizeof(buffer));
    text_add(&text, BASE);
    for (int i = 1; i <= count; i++)
        text_printf(&text, TYPE("t%d", SHAPE ", feature: f%d, partitions: {a: a%d, b: b%d}"), i, i,
                    i, i);
}

START_TEST(types_and_their_partitions_load_up_to_four_million_pairs)
{
    write_twin_types(1000);
    struct policy *policy = must_parse(buffer);
    const struct cluster *cluster = policy->clusters;
    ck_assert_uint_eq(cluster->partition_count, 2002);
    const struct partition *from = cluster_find_partition(cluster, "b7", 2);
    ck_assert_str_eq(node_type_reach(&cluster->types[1000], from)->name, "b1000");
    policy_destroy(policy);

    struct policy_error error;
    write_twin_types(1414);
    assert_refused(policy_parse(buffer, strlen(buffer), "p", &error), &error, "4000000 pairs");
}
END_TEST

START_TEST(a_file_cut_anywhere_loads_or_says_why)
{
    size_t length;
    struct policy_error error;
    char *text = policy_read_file("etc/examples/mixed.yaml", &length, &error);
    ck_assert_msg(text, "%s", error.message);
    for (size_t cut = 0; cut < length; cut++) {
        error.message[0] = '\0';
        struct policy *policy = policy_parse(text, cut, "p", &error);
        ck_assert(policy ? policy->default_cluster->standard->cpus > 0
                         : !!strchr(error.message, ';'));
        policy_destroy(policy);
    }
    free(text);
}
END_TEST

static const struct {
    const char *path;
    const char *message;
} paths[] = {
    {"etc/absent.yaml", "etc/absent.yaml: cannot read the policy: No such file"},
    {"etc", "this is a directory"},
    {"/dev/zero", "not a regular file"},
};

START_TEST(only_a_regular_file_is_loaded)
{
    struct policy_error error;
    assert_refused(policy_load(paths[_i].path, &error), &error, paths[_i].message);
}
END_TEST

START_TEST(a_fifo_without_a_writer_does_not_block)
{
    char folder[] = "/tmp/resplan-test-XXXXXX";
    char path[64];
    struct text text = text_on(path, sizeof(path));
    ck_assert_ptr_nonnull(mkdtemp(folder));
    text_printf(&text, "%s/fifo", folder);
    ck_assert_int_eq(mkfifo(path, 0600), 0);
    struct policy_error error;
    struct policy *policy = policy_load(path, &error);
    unlink(path);
    rmdir(folder);
    assert_refused(policy, &error, "not a regular file");
}
END_TEST

START_TEST(a_stream_is_read_to_its_end_or_the_limit)
{
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    ck_assert_int_eq(write(ends[1], BASE, strlen(BASE)), strlen(BASE));
    close(ends[1]);
    struct text path = text_on(buffer, sizeof(buffer));
    text_printf(&path, "/dev/fd/%d", ends[0]);
    struct policy_error error;
    struct policy *policy = policy_load_stream(buffer, &error);
    close(ends[0]);
    ck_assert_msg(policy, "%s", error.message);
    policy_destroy(policy);
    assert_refused(policy_load_stream("/dev/zero", &error), &error, "larger than the limit");
}
END_TEST

/* These stand in front of ASan's allocator, for libyaml too. They run before ASan has started, so
 * they must not be instrumented. */
#define UNINSTRUMENTED __attribute__((no_sanitize("address", "undefined"), visibility("default")))

static long allocations_left = -1;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
void *__interceptor_malloc(size_t size);
void *__interceptor_calloc(size_t nmemb, size_t size);
void *__interceptor_realloc(void *ptr, size_t size);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

UNINSTRUMENTED void *malloc(size_t size)
{
    return allocations_left-- == 0 ? NULL : __interceptor_malloc(size);
}

UNINSTRUMENTED void *calloc(size_t nmemb, size_t size)
{
    return allocations_left-- == 0 ? NULL : __interceptor_calloc(nmemb, size);
}

UNINSTRUMENTED void *realloc(void *ptr, size_t size)
{
    return allocations_left-- == 0 ? NULL : __interceptor_realloc(ptr, size);
}

static const char *const whole_files[] = {"etc/resplan.yaml", "etc/examples/mixed.yaml",
                                          "etc/examples/partitions.yaml"};

START_TEST(any_one_allocation_may_fail)
{
    long refusals = 0;
    bool reached = true;
    for (long failing = 0; reached; failing++) {
        struct policy_error error;
        allocations_left = failing;
        struct policy *policy = policy_load(whole_files[_i], &error);
        reached = allocations_left < 0;
        allocations_left = -1;
        if (!policy) {
            assert_refused(policy, &error, "out of memory");
            refusals++;
        }
        policy_destroy(policy);
    }
    ck_assert_int_gt(refusals, 100);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, input_past_a_limit_is_refused, floods);
    tcase_add_test(tests, types_and_their_partitions_load_up_to_four_million_pairs);
    tcase_add_test(tests, a_file_cut_anywhere_loads_or_says_why);
    ADD_TABLE_TEST(tests, only_a_regular_file_is_loaded, paths);
    tcase_add_test(tests, a_fifo_without_a_writer_does_not_block);
    tcase_add_test(tests, a_stream_is_read_to_its_end_or_the_limit);
    ADD_TABLE_TEST(tests, any_one_allocation_may_fail, whole_files);
}
