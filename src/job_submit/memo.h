/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Remembers values by key, in a fixed number of slots. A key has one slot, which it takes over from
 * any other key. One thread has a slot at a time, and no thread waits for one. */
#ifndef RESPLAN_JOB_SUBMIT_MEMO_H
#define RESPLAN_JOB_SUBMIT_MEMO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define MEMO_SLOT_BITS 9
#define MEMO_KEY_MAX 1024
#define MEMO_VALUE_MAX 14336

struct memo_key {
    size_t word_count;
    uint64_t words[MEMO_KEY_MAX / sizeof(uint64_t) + 1];
};

struct memo_slot;

/* A key of `size` bytes, which is the same small number for every key, and of fewer than 255
 * strings, of which any may be NULL. False if they come to more than MEMO_KEY_MAX. */
static inline bool memo_make_key(struct memo_key *key, const void *fixed, size_t size,
                                 const char *const *strings, size_t string_count)
{
    unsigned char *bytes = (unsigned char *)key->words;
    memcpy(bytes, fixed, size);
    for (size_t i = 0; i < string_count; i++) {
        const char *string = strings[i];
        if (!string)
            continue;
        bytes[size++] = (unsigned char)(i + 1);
        do {
            if (size >= MEMO_KEY_MAX)
                return false;
            bytes[size++] = (unsigned char)*string;
        } while (*string++);
    }
    memset(bytes + size, 0, sizeof(uint64_t));
    key->word_count = (size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    return true;
}

/* Also starts to fetch the slot, so other work is best done before memo_take. */
struct memo_slot *memo_slot_of(const struct memo_key *key);

/* NULL if another thread has the slot. Otherwise MEMO_VALUE_MAX bytes, which are the caller's until
 * memo_release. If *known they are as they were left for this key; if not, the caller fills them.
 */
void *memo_take(struct memo_slot *slot, const struct memo_key *key, bool *known);
void memo_release(struct memo_slot *slot);

/* Any thread may call this, at any time. Once it returns, no value is known that was taken before
 * it was called. */
void memo_forget(void);

#endif
