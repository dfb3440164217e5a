/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/memo.h"

#include "core/count.h"
#include "job_submit/hot.h"

#include <stdalign.h>
#include <stdatomic.h>

#define CACHE_LINE 64
#define PAGE 4096

/* A slot starts a page. memo_forget touches that one, and few values reach the next, so a hook
 * seldom meets a page fault and three quarters of the memory stay unused. */
struct memo_slot {
    alignas(PAGE) atomic_bool taken;
    atomic_bool current;
    struct memo_key key;
    alignas(CACHE_LINE) unsigned char value[MEMO_VALUE_MAX];
};

static struct memo_slot slots[1 << MEMO_SLOT_BITS];

HOT struct memo_slot *memo_slot_of(const struct memo_key *key)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < key->word_count; i++)
        hash = (hash ^ (hash >> 32) ^ key->words[i]) * UINT64_C(0x9E3779B97F4A7C15);
    struct memo_slot *slot = &slots[hash >> (64 - MEMO_SLOT_BITS)];
    for (size_t line = 0; line < 2; line++)
        __builtin_prefetch((const char *)slot + line * CACHE_LINE);
    for (size_t line = 0; line < 4; line++)
        __builtin_prefetch(slot->value + line * CACHE_LINE);
    return slot;
}

static ASIDE void take_over(struct memo_slot *slot, const struct memo_key *key)
{
    slot->current = true;
    slot->key.word_count = key->word_count;
    memcpy(slot->key.words, key->words, key->word_count * sizeof(uint64_t));
}

HOT void *memo_take(struct memo_slot *slot, const struct memo_key *key, bool *known)
{
    if (atomic_exchange(&slot->taken, true))
        return NULL;
    uint64_t differences = slot->key.word_count ^ key->word_count;
    for (size_t i = 0; i < key->word_count; i++)
        differences |= slot->key.words[i] ^ key->words[i];
    *known = slot->current && differences == 0;
    if (!*known)
        take_over(slot, key);
    return slot->value;
}

HOT void memo_release(struct memo_slot *slot)
{
    atomic_store_explicit(&slot->taken, false, memory_order_release);
}

void memo_forget(void)
{
    for (size_t i = 0; i < ARRAY_LENGTH(slots); i++)
        slots[i].current = false;
}
