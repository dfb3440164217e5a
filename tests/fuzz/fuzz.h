/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the libFuzzer targets share. Each tests/fuzz/fuzz_NAME.c is a program of its own. */
#ifndef RESPLAN_TESTS_FUZZ_H
#define RESPLAN_TESTS_FUZZ_H

#include "core/plan.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Aborts unless the condition is true, which has libFuzzer save the input. */
#define HOLDS(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *condition);

/* Whether it is UTF-8 with no control character, by the C library's reading. Takes NULL. */
bool is_safe_line(const char *string);

/* Plans the request and holds the plan, its notes and its notice to the planner's promises. */
void check_planning(const struct cluster *cluster, const struct request *request);

#endif
