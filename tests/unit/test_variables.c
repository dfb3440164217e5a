/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/variables.h"
#include "suite.h"

#include <stdlib.h>
#include <string.h>

static uint64_t marks_of_the_plugins(void)
{
    uint64_t marks = 0;
    for (enum variable v = 0; v < VARIABLE_COUNT; v++)
        marks |= variable_mark(variable_names[v]);
    return marks;
}

START_TEST(every_variable_has_a_mark)
{
    ck_assert_uint_ne(variable_mark(variable_names[_i]), 0);
}
END_TEST

START_TEST(what_an_outer_job_leaves_is_found_by_two_marks)
{
    uint64_t memory = variable_mark(variable_names[MEM_PER_GPU]);
    ck_assert_uint_eq(variable_mark("SLURM_MEM_PER_CPU=5120"), memory);
    ck_assert_uint_eq(variable_mark("SLURM_MEM_PER_NODE_HET_GROUP_1=5120"), memory);
    ck_assert_uint_eq(variable_mark(variable_names[COMPONENT]),
                      variable_mark(variable_names[RECORD]));
}
END_TEST

/* One of these with a mark of the plugin's would double the time of every submission. */
static const char *const usual[] = {
    "SLURM_JOB_NAME=x",     "SLURM_PRIO_PROCESS=0", "SLURM_SUBMIT_DIR=/",   "SLURM_RLIMIT_CPU=1",
    "SLURM_UMASK=0022",     "SLURM_CONF=/",         "SLURM_CLUSTER_NAME=x", "SLURM_NNODES=1",
    "SLURM_EXPORT_ENV=ALL", "SRUN_DEBUG=3",         "SHELL=/bin/sh",
};

START_TEST(what_sbatch_usually_sets_has_other_marks)
{
    ck_assert_uint_eq(variable_mark(usual[_i]) & marks_of_the_plugins(), 0);
}
END_TEST

/* On the heap, where the sanitizer sees a read past the end. */
START_TEST(a_short_entry_has_no_mark)
{
    char *entry = strndup("SLURM_", (size_t)_i);
    ck_assert_uint_eq(variable_mark(entry), 0);
    free(entry);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_variable_has_a_mark, 0, VARIABLE_COUNT);
    tcase_add_test(tests, what_an_outer_job_leaves_is_found_by_two_marks);
    ADD_TABLE_TEST(tests, what_sbatch_usually_sets_has_other_marks, usual);
    tcase_add_loop_test(tests, a_short_entry_has_no_mark, 0, (int)sizeof("SLURM_"));
}
