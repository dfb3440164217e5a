/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/releases.h"
#include "suite.h"

/* The last release on one side of a boundary, and the first on the other. */
static const struct {
    enum quirk quirk;
    int64_t with;
    int64_t without;
} boundaries[] = {
    {QUIRK_SHORT_OF_CPUS, 230204, 230205},
    {QUIRK_PLACES_ARE_SLOTS, 220511, 230200},
    {QUIRK_TRIMS_PLACES, 241101, 241100},
    {QUIRK_TRIMS_PLACES, 250508, 251100},
    {QUIRK_MINCPUS_ADDS_CPUS, 240508, 241100},
    {QUIRK_SRUN_IGNORES_JOB_CPUS, 230208, 231100},
    {QUIRK_STALE_NTASKS, 230208, 231100},
    {QUIRK_STALE_TRES_PER_TASK, 231100, 230208},
    {QUIRK_STALE_TRES_PER_TASK, 241100, 241101},
    {QUIRK_STALE_TRES_PER_TASK, 250500, 241107},
    {QUIRK_GRES_COLON, 230208, 231100},
    {QUIRK_SPREAD_JOB_CRASHES, 240500, 231111},
    {QUIRK_SPREAD_JOB_CRASHES, 241107, 250500},
    {QUIRK_SPREAD_JOB_ADDS_NODES, 250500, 241107},
    {QUIRK_OVERCOMMIT_PENDS, 241100, 240508},
    {QUIRK_GPU_TASKS_SKIP_DEFAULT, 241100, 240508},
    {QUIRK_OWNER_TAKES_NODE, 231111, 240500},
    {QUIRK_ONE_NODE_GPUS_PEND, 250500, 241107},
    {QUIRK_GPU_CPUS_STRAY, 230208, 231100},
    {QUIRK_GPU_CPUS_NOT_BY_NODE, 231100, 230208},
    {QUIRK_GPU_CPUS_NOT_BY_NODE, 241100, 241101},
    {QUIRK_REFUSES_WIDE_TASKS, 241100, 240508},
    {QUIRK_REFUSES_WIDE_TASKS, 241103, 241104},
    {QUIRK_RUNNING_JOBS_SHRINK, 260500, 251107},
    {QUIRK_ACCOUNTS_NOT_INHERITED, 220511, 230200},
    {QUIRK_OLD_NODE_COUNTS, 220511, 230200},
    {QUIRK_DROPS_REPEATED_NODES, 230208, 231100},
    {QUIRK_DROPS_TASKS_PER_NODE, 231111, 240500},
    {QUIRK_BATCH_SIGNAL_ONLY_IN_SBATCH, 241107, 250500},
    {QUIRK_LAYOUT_DISPLACES_HINT, 251100, 250508},
    {QUIRK_REFUSES_SHARED_EXCLUSIVE, 230200, 220511},
    {QUIRK_REFUSES_TASKS_OVER_THREADS, 230200, 220511},
    {QUIRK_REFUSES_NODES_WITH_ARBITRARY, 231104, 231103},
    {QUIRK_REFUSES_GPU_CPUS_WITHOUT_GPUS, 230200, 220511},
    {QUIRK_REFUSES_GPUS_WITHOUT_TASKS, 230200, 220511},
    {QUIRK_REFUSES_USER_ENV_VALUE, 250500, 241107},
    {QUIRK_REFUSES_GPUS_TWICE, 260500, 251107},
    {QUIRK_REFUSES_PART_SEGMENT, 260500, 251107},
};

START_TEST(a_quirk_ends_at_its_boundary)
{
    ck_assert(release_has(boundaries[_i].with, boundaries[_i].quirk));
    ck_assert(!release_has(boundaries[_i].without, boundaries[_i].quirk));
}
END_TEST

START_TEST(every_quirk_has_a_boundary_here)
{
    size_t i = 0;
    while (i < ARRAY_LENGTH(boundaries) && boundaries[i].quirk != (enum quirk)_i)
        i++;
    ck_assert_uint_lt(i, ARRAY_LENGTH(boundaries));
}
END_TEST

START_TEST(an_unknown_release_is_the_latest)
{
    ck_assert(release_has(UNSET, QUIRK_REFUSES_GPUS_TWICE));
    ck_assert(!release_has(UNSET, QUIRK_GRES_COLON));
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, a_quirk_ends_at_its_boundary, boundaries);
    tcase_add_loop_test(tests, every_quirk_has_a_boundary_here, 0, QUIRK_COUNT);
    tcase_add_test(tests, an_unknown_release_is_the_latest);
}
