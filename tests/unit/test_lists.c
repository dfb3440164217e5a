/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The three small grammars of a request: GRES lists, node lists and constraints. */
#include "suite.h"

#include "cli/util/node_list.h"
#include "core/plan/shape.h"
#include "core/syntax/constraint.h"
#include "core/syntax/gres.h"
#include "core/syntax/hostlist.h"

static const struct {
    const char *list;
    int64_t gpus;
} gres_lists[] = {
    {NULL, 0},
    {"gpu", 1},
    {"gpu:2", 2},
    {"gpu:volta", 1},
    {"gpu:volta:3", 3},
    {"gpu:2080ti", 1},
    {"gres:gpu:4", 4},
    {"gres/gpu:a100=2,cpu=8", 2},
    {"maya:1,,gpu:1k", 1024},
    {"gpu:1,gpu:3", 3},
    {"gpu:a:1,gpu:b:2", 3},
    {"gpu:0", 0},
    {"gpus:2,gp:2", 0},
    {"gpu:", 0},
    {"gpu:a:b", 0},
    {"gpu=x", 0},
    {"gpu:99999999999999999999", INT64_MAX},
};

START_TEST(gpus_are_counted)
{
    ck_assert_int_eq(gres_count(gres_lists[_i].list, GRES_GPU), gres_lists[_i].gpus);
}
END_TEST

static const struct {
    const char *list;
    int64_t nodes;
} node_lists[] = {
    {"", 0},          {"n1", 1},         {"n1,n2 n3", 3},
    {"n[01-16]", 16}, {"n[1,3-4],m", 4}, {"r[1-2]n[1-3]", 6},
    {"n[", UNSET},    {"n]", UNSET},     {"n[2-1]", UNSET},
    {"n[a]", UNSET},  {"n[1-]", UNSET},  {"n[0-99999999999999999999]", INT64_MAX},
};

START_TEST(nodes_are_counted)
{
    ck_assert_int_eq(hostlist_count(node_lists[_i].list), node_lists[_i].nodes);
}
END_TEST

static const struct {
    const char *list;
    int64_t different; /* among the first 64 */
    const char *once;  /* NULL where it stays as it is */
} repeating_lists[] = {
    {"n[1-3],m1", 4, NULL},
    {"n1,n1", 1, "n1"},
    {"n1,n2 n1,,n1", 2, "n1,n2"},
    {"n[1-3,2-5]", 5, "n1,n2,n3,n4,n5"},
    {"n01,n[01-02],n1", 3, "n01,n02,n1"},
    {"n[08-11],n09,n10,n9", 5, "n08,n09,n10,n11,n9"},
    {"n1[0-1],n[9-12]", 4, "n10,n11,n9,n12"},
    {"r[1,2]n[1,2],r2n[2-3]", 5, "r1n1,r2n1,r1n2,r2n2,r2n3"},
    {"n[1-4096],n1", 64, NULL},
    {"n1,n[", 0, NULL},
};

START_TEST(a_repeated_name_is_one_node)
{
    const char *list = repeating_lists[_i].list;
    const char *once = repeating_lists[_i].once;
    ck_assert_int_eq(hostlist_count_different(list), repeating_lists[_i].different);
    ck_assert_str_eq(node_list_without_repeats(list), once ? once : list);
}
END_TEST

static const struct {
    const char *list;
    int64_t min_nodes;
    bool fixed;
} task_lists[] = {
    {"n1,n1,n1,n2", 2, true},
    {"n[1-32],n[1-32]", 32, true},
    {"n[1-40],n[1-40]", 40, false},
};

START_TEST(a_list_that_places_tasks_counts_each_node_once)
{
    struct request request = request_empty();
    request.nodelist = task_lists[_i].list;
    request.ntasks = hostlist_count(request.nodelist);
    request.tasks_listed = true;
    struct shape shape = shape_of(&request);
    ck_assert_int_eq(shape.min_nodes, task_lists[_i].min_nodes);
    ck_assert_int_eq(shape.max_nodes == shape.min_nodes, task_lists[_i].fixed);
}
END_TEST

static const struct {
    const char *constraint;
    bool names;
    bool required;
    const char *narrowed;
} constraints[] = {
    {NULL, false, false, "hm"},
    {"hm", true, true, "hm&hm"},
    {"hmm,h", false, false, "hmm,h&hm"},
    {"a&hm", true, true, "a&hm&hm"},
    {"a|b", false, false, "(a|b)&hm"},
    {"a|hm", true, false, "(a|hm)&hm"},
    {"hm&a|b", true, false, "(hm&a|b)&hm"},
    {"a|b&hm", true, true, "(a|b&hm)&hm"},
    {"(a&hm)|(b&hm)", true, true, "(a&hm)|(b&hm)&hm"},
    {"(a&hm)|b", true, false, "(a&hm)|b&hm"},
    {"[a|b]", false, false, "[a|b]&hm"},
    {"((((hm", true, false, "((((hm&hm"},
    {"hm)", true, false, "hm)&hm"},
};

START_TEST(a_feature_is_found_and_added)
{
    const char *constraint = constraints[_i].constraint;
    ck_assert(constraint_names(constraint, "hm") == constraints[_i].names);
    ck_assert(constraint_requires(constraint, "hm") == constraints[_i].required);
    char buffer[64];
    struct text text = text_on(buffer, sizeof(buffer));
    constraint_narrow(constraint, "hm", &text);
    ck_assert_str_eq(buffer, constraints[_i].narrowed);
}
END_TEST

START_TEST(counts_call_for_nodes_and_require_nothing)
{
    ck_assert_int_eq(constraint_counted_nodes("[a*2&(b|c)*3]"), 5);
    ck_assert_int_eq(constraint_counted_nodes("a&b"), 0);
    ck_assert(!constraint_requires("hm*2", "hm"));
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, gpus_are_counted, gres_lists);
    ADD_TABLE_TEST(tests, nodes_are_counted, node_lists);
    ADD_TABLE_TEST(tests, a_repeated_name_is_one_node, repeating_lists);
    ADD_TABLE_TEST(tests, a_list_that_places_tasks_counts_each_node_once, task_lists);
    ADD_TABLE_TEST(tests, a_feature_is_found_and_added, constraints);
    tcase_add_test(tests, counts_call_for_nodes_and_require_nothing);
}
