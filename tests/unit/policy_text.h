/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Small policies for the loader's tests. */
#ifndef RESPLAN_TESTS_POLICY_TEXT_H
#define RESPLAN_TESTS_POLICY_TEXT_H

#include "core/policy.h"
#include "suite.h"

#include <string.h>

/* Four lines, so the first node type is on line 5. */
#define HEAD "version: 1\nclusters:\n  c:\n    node_types:\n"
#define TYPE(name, keys) "      " name ": {" keys "}\n"
#define SHAPE "mem_per_cpu: 4G, cpus: 8, nodes: 2"
#define BASE HEAD TYPE("standard", SHAPE ", partitions: [a, b]")

static inline struct policy *must_parse(const char *text)
{
    struct policy_error error;
    struct policy *policy = policy_parse(text, strlen(text), "p.yaml", &error);
    ck_assert_msg(policy, "%s", error.message);
    return policy;
}

static inline void assert_refused(const struct policy *policy, const struct policy_error *error,
                                  const char *part)
{
    ck_assert_msg(!policy, "accepted, where '%s' was expected", part);
    ck_assert_msg(strstr(error->message, part), "'%s' lacks '%s'", error->message, part);
}

#endif
