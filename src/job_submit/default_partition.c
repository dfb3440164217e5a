/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/default_partition.h"

#include "job_submit/hot.h"
#include "job_submit/slurmctld.h"

#include <stdatomic.h>

static struct {
    char *const *volatile variable; /* volatile, or the compiler goes to the GOT for it */
    const char *_Atomic last_name;  /* may have been freed, and is never read through */
} addresses = {.variable = &default_part_name};

HOT void default_partition_fetch_addresses(void)
{
    __builtin_prefetch(&addresses);
}

HOT void default_partition_fetch_name(void)
{
    __builtin_prefetch(addresses.variable);
    __builtin_prefetch(atomic_load_explicit(&addresses.last_name, memory_order_relaxed));
}

HOT const char *default_partition_name(void)
{
    const char *name = *addresses.variable;
    atomic_store_explicit(&addresses.last_name, name, memory_order_relaxed);
    return name;
}
