/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/memo.h"
#include "suite.h"

#include <pthread.h>
#include <stdatomic.h>

#define SLOTS (1 << MEMO_SLOT_BITS)

static struct memo_key key_of(int number, const char *first, const char *second)
{
    struct memo_key key;
    memset(&key, 0xA5, sizeof(key));
    const char *strings[] = {first, second};
    ck_assert(memo_make_key(&key, &number, sizeof(number), strings, ARRAY_LENGTH(strings)));
    return key;
}

/* What was remembered for the key, or UNSET, in which case `value` is from now on. */
static int64_t recall(const struct memo_key *key, int64_t value)
{
    struct memo_slot *slot = memo_slot_of(key);
    bool known = false;
    int64_t *kept = memo_take(slot, key, &known);
    if (!kept)
        return UNSET;
    int64_t found = known ? *kept : UNSET;
    if (!known)
        *kept = value;
    memo_release(slot);
    return found;
}

START_TEST(a_value_is_known_until_it_is_forgotten)
{
    struct memo_key key = key_of(1, "standard", NULL);
    ck_assert_int_eq(recall(&key, 10), UNSET);
    ck_assert_int_eq(recall(&key, 20), 10);
    memo_forget();
    ck_assert_int_eq(recall(&key, 30), UNSET);
    ck_assert_int_eq(recall(&key, 40), 30);
}
END_TEST

static const struct {
    const char *one[2];
    const char *other[2];
} lookalikes[] = {
    {{"a", NULL}, {NULL, "a"}}, {{"ab", "c"}, {"a", "bc"}},
    {{NULL, NULL}, {"", NULL}}, {{"a\2b", NULL}, {"a", "b"}},
    {{"a", NULL}, {"a", ""}},   {{"standard", NULL}, {"standard2", NULL}},
};

/* In one slot, as if their hashes were the same. */
START_TEST(keys_that_look_alike_are_told_apart)
{
    struct memo_key one = key_of(0, lookalikes[_i].one[0], lookalikes[_i].one[1]);
    struct memo_key other = key_of(0, lookalikes[_i].other[0], lookalikes[_i].other[1]);
    struct memo_slot *slot = memo_slot_of(&one);
    const struct memo_key *turns[] = {&one, &other, &one, &one};
    for (size_t turn = 0; turn < ARRAY_LENGTH(turns); turn++) {
        bool known = false;
        ck_assert_ptr_nonnull(memo_take(slot, turns[turn], &known));
        ck_assert_int_eq(known, turn == 3);
        memo_release(slot);
    }
}
END_TEST

START_TEST(a_key_has_a_limit)
{
    char string[MEMO_KEY_MAX] = {0};
    const char *strings[] = {string, NULL};
    const char byte = 0;
    struct memo_key key;
    memset(string, 'x', MEMO_KEY_MAX - 3);
    ck_assert(memo_make_key(&key, &byte, 1, strings, 2));
    strings[1] = "";
    ck_assert(!memo_make_key(&key, &byte, 1, strings, 2));
    strings[1] = NULL;
    string[MEMO_KEY_MAX - 3] = 'x';
    ck_assert(!memo_make_key(&key, &byte, 1, strings, 2));
}
END_TEST

START_TEST(a_slot_that_is_taken_is_not_given_again)
{
    struct memo_key key = key_of(1, NULL, NULL);
    struct memo_slot *slot = memo_slot_of(&key);
    bool known = false;
    ck_assert_ptr_nonnull(memo_take(slot, &key, &known));
    ck_assert_ptr_null(memo_take(slot, &key, &known));
    memo_release(slot);
    ck_assert_ptr_nonnull(memo_take(slot, &key, &known));
}
END_TEST

START_TEST(a_value_that_was_being_made_is_forgotten_too)
{
    struct memo_key key = key_of(1, NULL, NULL);
    struct memo_slot *slot = memo_slot_of(&key);
    bool known = false;
    ck_assert_ptr_nonnull(memo_take(slot, &key, &known));
    memo_forget();
    memo_release(slot);
    ck_assert_int_eq(recall(&key, 1), UNSET);
}
END_TEST

/* Sizes in whole G differ in a few high bits alone. */
START_TEST(similar_keys_seldom_share_a_slot)
{
    int kept = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (int gib = 1; gib <= SLOTS / 8; gib++) {
            struct memo_key key = key_of(gib * 1024, "standard", NULL);
            kept += recall(&key, gib) == gib;
        }
    }
    ck_assert_int_ge(kept, SLOTS / 8 * 3 / 4);
}
END_TEST

static atomic_int right;
static atomic_int wrong;

static void *recall_many(void *keys)
{
    for (int turn = 0; turn < 200000; turn++) {
        int number = turn / 3 % (4 * SLOTS);
        int64_t found = recall((const struct memo_key *)keys + number, number);
        right += found == number;
        wrong += found != number && found != UNSET;
        if (turn % 10000 == 0)
            memo_forget();
    }
    return NULL;
}

START_TEST(threads_with_more_keys_than_slots_never_get_another_value)
{
    static struct memo_key keys[4 * SLOTS];
    for (int number = 0; number < 4 * SLOTS; number++)
        keys[number] = key_of(number, "standard", NULL);
    pthread_t threads[4];
    for (size_t i = 0; i < ARRAY_LENGTH(threads); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, recall_many, keys), 0);
    for (size_t i = 0; i < ARRAY_LENGTH(threads); i++)
        pthread_join(threads[i], NULL);
    ck_assert_int_gt(right, 0);
    ck_assert_int_eq(wrong, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_value_is_known_until_it_is_forgotten);
    ADD_TABLE_TEST(tests, keys_that_look_alike_are_told_apart, lookalikes);
    tcase_add_test(tests, a_key_has_a_limit);
    tcase_add_test(tests, a_slot_that_is_taken_is_not_given_again);
    tcase_add_test(tests, a_value_that_was_being_made_is_forgotten_too);
    tcase_add_test(tests, similar_keys_seldom_share_a_slot);
    tcase_add_test(tests, threads_with_more_keys_than_slots_never_get_another_value);
}
