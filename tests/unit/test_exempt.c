/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Exemptions and the mode, from the policy's text to the plan. */
#include "core/plan.h"
#include "policy_text.h"

#define LONGEST "0123456789012345678901234567890123456789012345678901234567890123"

#define EXEMPTING                                                                                  \
    BASE "exempt:\n  users: [zoe, Al, 42]\n  accounts: [staff, Bio]\n"                             \
         "  qos: [test, Bench, " LONGEST "]\n  reservations: [maint, class]\n"

#define GOVERNED NULL

static const struct {
    const char *name;
    struct request request;
    const char *why;
} jobs[] = {
    {"nothing named", {0}, GOVERNED},
    {"a user", {.user = "zoe"}, "user"},
    {"a uid", {.user = "42"}, "user"},
    {"a user in another case", {.user = "al"}, GOVERNED},
    {"an account in another case", {.account = "bio"}, "account"},
    {"the start of an account", {.account = "sta"}, GOVERNED},
    {"an account is no list", {.account = "staff,bio"}, GOVERNED},
    {"a name from another list", {.account = "test"}, GOVERNED},
    {"a QOS in another case", {.qos = "TEST"}, "QOS"},
    {"QOS that are all exempt", {.qos = "test,bench"}, "QOS"},
    {"QOS of which the first is", {.qos = "test,normal"}, GOVERNED},
    {"QOS of which the last is", {.qos = "normal,test"}, GOVERNED},
    {"an empty QOS", {.qos = ""}, GOVERNED},
    {"an empty member", {.qos = "test,"}, GOVERNED},
    {"the longest name", {.qos = LONGEST}, "QOS"},
    {"a name that only starts with it", {.qos = LONGEST "4"}, GOVERNED},
    {"reservations that are all exempt", {.reservation = "maint,class"}, "reservation"},
    {"reservations of which one is", {.reservation = "maint,other"}, GOVERNED},
    {"a reservation in another case", {.reservation = "MAINT"}, GOVERNED},
};

START_TEST(exempt_jobs_alone_are_left_as_they_are)
{
    struct policy *policy = must_parse(EXEMPTING);
    struct request request = request_empty();
    request.mem_mib = 8192;
    request.user = jobs[_i].request.user;
    request.account = jobs[_i].request.account;
    request.qos = jobs[_i].request.qos;
    request.reservation = jobs[_i].request.reservation;
    struct plan plan;
    plan_request(policy->default_cluster, &request, &plan);
    if (jobs[_i].why == GOVERNED) {
        ck_assert_msg(plan.status == PLAN_PLANNED && plan.total.cpus == 2, "%s", jobs[_i].name);
    } else {
        ck_assert_msg(plan.status == PLAN_UNMANAGED, "%s", jobs[_i].name);
        ck_assert_int_eq(plan.notes.items[0].code, NOTE_EXEMPT);
        ck_assert_str_eq(plan.notes.items[0].unit, jobs[_i].why);
        ck_assert_ptr_null(plan.job.partition);
    }
    policy_destroy(policy);
}
END_TEST

START_TEST(a_cluster_overrides_the_top_level_key_by_key)
{
    struct policy *policy =
        must_parse(BASE "    mode: enforce\n    exempt: {users: [], qos: own}\n"
                        "  d: {node_types: {s: {" SHAPE ", partitions: a}}}\n"
                        "mode: warn\nadmin_comment: off\nexempt: {users: top, accounts: top}\n");
    const struct cluster *own = &policy->clusters[0];
    const struct cluster *inherited = &policy->clusters[1];
    ck_assert(own->mode == MODE_ENFORCE && inherited->mode == MODE_WARN);
    ck_assert(own->admin_comment == RECORD_OFF && inherited->admin_comment == RECORD_OFF);
    ck_assert(own->exempt.users.count == 0 && inherited->exempt.users.count == 1);
    ck_assert(own->exempt.qos.count == 1 && inherited->exempt.qos.count == 0);
    ck_assert_str_eq(own->exempt.accounts.names[0], "top");
    policy_destroy(policy);
}
END_TEST

static const struct {
    const char *text;
    const char *message;
} faults[] = {
    {BASE "mode: warm\n", "p.yaml:6: mode: unknown value 'warm'; did you mean warn?"},
    {BASE "exempt: {user: [a]}\n", "did you mean users?"},
    {BASE "exempt: [a]\n", "such as 'users: [root]'"},
    {BASE "exempt:\n  users: a, b\n", "write a list as [a, b]"},
};

START_TEST(a_slip_is_refused_with_its_fix)
{
    struct policy_error error;
    const char *text = faults[_i].text;
    assert_refused(policy_parse(text, strlen(text), "p.yaml", &error), &error, faults[_i].message);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, exempt_jobs_alone_are_left_as_they_are, jobs);
    tcase_add_test(tests, a_cluster_overrides_the_top_level_key_by_key);
    ADD_TABLE_TEST(tests, a_slip_is_refused_with_its_fix, faults);
}
