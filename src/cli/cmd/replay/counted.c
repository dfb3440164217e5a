/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/replay/counted.h"

#include "cli/util/memory.h"

#include <stdlib.h>

#define BUCKETS 65536
#define GROWTH 4 /* runs at a time; doubling would leave a third of the memory unused */

/* Slurm keeps each of these in 32 bits. */
struct counted_run {
    uint32_t job;
    uint32_t part; /* 0, or 1 more than the index in an array or a heterogeneous job */
    uint32_t start;
    uint32_t seconds;
};

struct counted {
    struct counted_run *runs[BUCKETS];
    uint32_t counts[BUCKETS];
};

static void destroy(void *pointer)
{
    struct counted *counted = pointer;
    for (size_t i = 0; i < BUCKETS; i++)
        free(counted->runs[i]);
    free(counted);
}

struct counted *counted_create(void)
{
    return keep(calloc(1, sizeof(struct counted)), destroy);
}

static struct counted_run run_of(const struct sacct_record *record)
{
    char *rest;
    struct counted_run run = {.job = (uint32_t)strtoull(record->id, &rest, 10),
                              .start = (uint32_t)record->start,
                              .seconds = (uint32_t)count_max(record->elapsed_seconds, 0)};
    if (*rest)
        run.part = rest[1] == '[' ? UINT32_MAX : (uint32_t)strtoull(rest + 1, NULL, 10) + 1;
    return run;
}

struct news counted_add(struct counted *counted, const struct sacct_record *record)
{
    struct counted_run run = run_of(record);
    struct news news = {true, run.seconds};
    size_t bucket = (run.job + run.part) % BUCKETS;
    struct counted_run *runs = counted->runs[bucket];
    uint32_t count = counted->counts[bucket];
    for (uint32_t i = 0; i < count; i++) {
        if (runs[i].job != run.job || runs[i].part != run.part)
            continue;
        news.job = false;
        if (runs[i].start != run.start)
            continue;
        news.seconds = count_max(news.seconds - runs[i].seconds, 0);
        runs[i].seconds += (uint32_t)news.seconds;
        return news;
    }
    if (count % GROWTH == 0)
        runs = counted->runs[bucket] = allocated(reallocarray(runs, count + GROWTH, sizeof(run)));
    runs[counted->counts[bucket]++] = run;
    return news;
}
