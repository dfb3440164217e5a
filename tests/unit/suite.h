/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef RESPLAN_TESTS_SUITE_H
#define RESPLAN_TESTS_SUITE_H

#include "core/count.h"

#include <check.h>

/* Each test_*.c defines this. */
void add_tests(TCase *tests);

/* Runs a test once for each row of a table; the test reads the row's index from _i. */
#define ADD_TABLE_TEST(tests, test, table)                                                         \
    tcase_add_loop_test(tests, test, 0, (int)ARRAY_LENGTH(table))

#endif
