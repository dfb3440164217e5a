/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Counts and sizes: int64_t throughout, with one value for "not given". */
#ifndef RESPLAN_CORE_COUNT_H
#define RESPLAN_CORE_COUNT_H

#include <stdbool.h>
#include <stdint.h>

#define UNSET INT64_C(-1)

#define ARRAY_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

static inline bool is_set(int64_t value)
{
    return value != UNSET;
}

static inline int64_t value_or(int64_t value, int64_t fallback)
{
    return is_set(value) ? value : fallback;
}

static inline int64_t count_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t count_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* A limit of 0 or less is none. */
static inline int64_t within(int64_t value, int64_t limit)
{
    return limit > 0 ? count_min(value, limit) : value;
}

/* Products and sums of non-negative counts stop at INT64_MAX, which every limit refuses. */
static inline int64_t count_times(int64_t a, int64_t b)
{
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

static inline int64_t count_plus(int64_t a, int64_t b)
{
    int64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? INT64_MAX : sum;
}

/* A divisor below 1 counts as 1: no request may make the controller divide by zero. */
static inline int64_t divide_down(int64_t value, int64_t divisor)
{
    return divisor > 1 ? value / divisor : value;
}

static inline int64_t divide_up(int64_t value, int64_t divisor)
{
    return divisor > 1 ? value / divisor + (value % divisor != 0) : value;
}

static inline int64_t round_up(int64_t value, int64_t multiple)
{
    return count_times(divide_up(value, multiple), count_max(multiple, 1));
}

#endif
