/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/spelling.h"
#include "suite.h"

#include <string.h>

static const char *const names[] = {"cpus", "gpus", "mem", "mem_per_cpu", "mem_per_gpu", "nodes"};

static const struct {
    const char *word;
    const char *nearest;
} words[] = {
    {"cpu", "cpus"},
    {"gpu", "gpus"},
    {"xpus", "cpus"},
    {"ndoes", "nodes"},
    {"NODES", "nodes"},
    {"Mem-Per-GPU", "mem_per_gpu"},
    {"mempercpu", "mem_per_cpu"},
    {"colour", NULL},
    {"m", NULL},
    {"", NULL},
    {"mem_per_cpu_mem_per_cpu_mem_per_cpu_mem_per_cpu_mem_per_cpu_mem_per_cpu", NULL},
};

START_TEST(a_slip_finds_its_name_and_another_word_finds_none)
{
    const char *word = words[_i].word;
    ck_assert_pstr_eq(spelling_nearest(word, strlen(word), names, ARRAY_LENGTH(names)),
                      words[_i].nearest);
}
END_TEST

START_TEST(the_word_ends_at_its_length)
{
    ck_assert_pstr_eq(spelling_nearest("node=12345", 4, names, ARRAY_LENGTH(names)), "nodes");
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, a_slip_finds_its_name_and_another_word_finds_none, words);
    tcase_add_test(tests, the_word_ends_at_its_length);
}
