/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A cluster's `shares` section. */
#include "policy_text.h"

#define SHARES(keys) BASE "    shares: {" keys "}\n"
#define TWO "groups: {a: {share: 3}, b: {share: 2}}"
#define WITH(keys) SHARES(TWO ", " keys)
#define GROUP(text) SHARES("groups: {a: {share: 3}, " text "}")

START_TEST(the_example_is_read_whole)
{
    struct policy_error error;
    struct policy *policy = policy_load("etc/examples/two-groups.yaml", &error);
    ck_assert_msg(policy, "%s", error.message);
    const struct shares *shares = policy->default_cluster->shares;
    ck_assert_uint_eq(shares->group_count, 2);
    ck_assert_str_eq(shares->groups[0].name, "physics");
    ck_assert_int_eq(shares->groups[0].share, 60);
    ck_assert_int_eq(shares->total, 100);
    ck_assert_str_eq(shares->groups[1].users.names[1], "user3");
    ck_assert_str_eq(shares->levels.names[0], "urgent");
    policy_destroy(policy);
}
END_TEST

START_TEST(shares_belong_to_one_cluster)
{
    struct policy *policy =
        must_parse(SHARES(TWO) "  d: {node_types: {s: {" SHAPE ", partitions: a}}}\n");
    ck_assert_int_eq(policy->clusters[0].shares->half_life_minutes, 10);
    ck_assert_int_eq(policy->clusters[0].shares->period_minutes, 1);
    ck_assert_ptr_null(policy->clusters[1].shares);
    policy_destroy(policy);
}
END_TEST

static const struct {
    const char *text;
    const char *level;
} defaults[] = {
    {SHARES(TWO), NULL},
    {WITH("levels: []"), NULL},
    {WITH("levels: x"), "x"},
    {WITH("levels: [x, y]"), "y"},
    {WITH("levels: [x, y, z]"), "y"},
    {WITH("default_level: x, levels: [x, y, z]"), "x"},
};

START_TEST(the_default_level_is_the_named_or_the_middle_one)
{
    struct policy *policy = must_parse(defaults[_i].text);
    ck_assert_pstr_eq(policy->default_cluster->shares->default_level, defaults[_i].level);
    policy_destroy(policy);
}
END_TEST

static const struct {
    const char *text;
    const char *message;
} faults[] = {
    {SHARES(""), "clusters.c.shares: the key groups is missing"},
    {SHARES("groups: [a, b]"), "found a list; write keys with values"},
    {GROUP(""), "found 1; write 2 to 1000 groups"},
    {GROUP("a: {share: 1}"), "the key is repeated"},
    {GROUP("b: 40"), "such as 'share: 60'"},
    {GROUP("b: {users: u}"), "the key share is missing"},
    {GROUP("b: {share: 0}"), "from 1 to 1000000"},
    {GROUP("b: {share: 40%}"), "write digits alone"},
    {GROUP("root: {share: 1}"), "root is the account above all groups"},
    {GROUP("bIo: {share: 1}"), "write it in lower case"},
    {GROUP("-b: {share: 1}"), "starting with a letter"},
    {GROUP("'b parent=a': {share: 1}"), "is not a name"},
    {GROUP("b: {share: 1, users: \"u\\ndelete user v\"}"), "is not a name"},
    {GROUP("b: {share: 1, users: [u, -v]}"), "remove the leading -"},
    {GROUP("b: {share: 1, users: [u, u]}"), "u is listed twice"},
    {WITH("levels: [1, 2]"), "starting with a letter"},
    {WITH("levels: [x, High]"), "write it in lower case"},
    {WITH("levels: ['x,y']"), "write a list as [a, b]"},
    {WITH("levels: [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q]"), "at most 16 levels"},
    {WITH("levels: [high, low], default_level: hihg"), "did you mean high?"},
    {WITH("default_level: x"), "there are no levels"},
    {WITH("half_life_minutes: 0"), "from 1 to 525600"},
    {WITH("period_minutes: 61"), "from 1 to 60"},
};

START_TEST(a_fault_in_the_shares_is_named)
{
    struct policy_error error;
    const char *text = faults[_i].text;
    assert_refused(policy_parse(text, strlen(text), "p.yaml", &error), &error, faults[_i].message);
    ck_assert_int_eq(error.line, 6);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_example_is_read_whole);
    tcase_add_test(tests, shares_belong_to_one_cluster);
    ADD_TABLE_TEST(tests, the_default_level_is_the_named_or_the_middle_one, defaults);
    ADD_TABLE_TEST(tests, a_fault_in_the_shares_is_named, faults);
}
