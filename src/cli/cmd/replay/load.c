/* SPDX-License-Identifier: GPL-2.0-or-later */
/* sacct's records come in no order of time, so a few numbers are kept of each. Their starts and
 * ends are then sorted and passed over once. A node or a partition is brought up to date only when
 * something on it changes. */
#include "cli/cmd/replay/load.h"

#include "cli/site/membership.h"
#include "cli/site/node_match.h"
#include "cli/util/memory.h"
#include "core/syntax/hostlist.h"

#include <stdlib.h>

#define JOB_NODES_MAX 65536
#define GROWTH 4096
#define STAYS UINT32_MAX

/* Nodes of consecutive numbers, so that a wide job takes little more memory than a narrow one. */
struct node_range {
    uint32_t first;
    uint32_t count;
};

struct run {
    uint32_t start;
    uint32_t end;
    uint32_t first_range;
    uint32_t node_count;
    uint32_t cpus;
    uint32_t memory_mib;
    uint32_t gpus;
    uint32_t cpus_after;
    uint32_t moves_to; /* a partition's stand-in, or STAYS */
};

struct runs {
    struct run *items;
    size_t count;
    struct node_range *ranges;
    size_t range_count;
    struct run next; /* has the nodes of the job that is being added */
};

static void destroy(void *pointer)
{
    struct runs *runs = pointer;
    free(runs->items);
    free(runs->ranges);
    free(runs);
}

/* Unlike array_grow(), this leaves no old copy behind. */
static void *with_room(void *items, size_t count, size_t size)
{
    return count % GROWTH ? items : allocated(reallocarray(items, count + GROWTH, size));
}

static uint32_t narrowed(int64_t count)
{
    return (uint32_t)count_min(count_max(count, 0), UINT32_MAX);
}

static void add_time(int64_t *sum, int64_t count, int64_t seconds)
{
    *sum = count_plus(*sum, count_times(count, seconds));
}

struct load load_create(const struct cluster *cluster, const struct snapshot *snapshot,
                        struct period period)
{
    return (struct load){period, past_nodes_create(cluster, snapshot),
                         allocate(cluster->partition_count, sizeof(struct partition_load)),
                         .runs = keep(calloc(1, sizeof(struct runs)), destroy)};
}

struct period period_of(const struct sacct_record *record)
{
    if (record->start <= 0)
        return (struct period){UNSET, UNSET};
    /* The recorded end keeps jobs in order across a change of the clocks, so it comes first. */
    return (struct period){record->start,
                           record->end > record->start
                               ? record->end
                               : record->start + count_max(record->elapsed_seconds, 0)};
}

static void add_to_next(struct runs *runs, size_t node)
{
    struct node_range *last = runs->next.node_count++ ? &runs->ranges[runs->range_count - 1] : NULL;
    if (last && last->first + last->count == node) {
        last->count++;
        return;
    }
    runs->ranges = with_room(runs->ranges, runs->range_count, sizeof(*runs->ranges));
    runs->ranges[runs->range_count++] = (struct node_range){(uint32_t)node, 1};
}

void load_find_nodes(struct load *load, const struct sacct_record *record)
{
    const struct cluster *cluster = load->nodes.cluster;
    const struct partition *partition = partition_named(cluster, record->partition);
    struct runs *runs = load->runs;
    runs->next = (struct run){.first_range = (uint32_t)runs->range_count};
    if (record->start <= 0 || record->elapsed_seconds <= 0)
        return;
    /* A job without nodes has the words "None assigned". */
    const char *list = record->node_list;
    int64_t count = list && !strchr(list, ' ') ? hostlist_count(list) : 0;
    for (int64_t i = 0; i < count && count <= JOB_NODES_MAX; i++) {
        char name[HOST_NAME_SIZE];
        struct text text = text_on(name, sizeof(name));
        hostlist_name(list, i, &text);
        add_to_next(runs, past_nodes_meet(&load->nodes, name, partition));
    }
    if (runs->next.node_count == 0 && partition)
        add_to_next(runs, (size_t)(partition - cluster->partitions));
}

void load_add(struct load *load, const struct replayed *job)
{
    const struct cluster *cluster = load->nodes.cluster;
    const struct sacct_record *record = job->record;
    const struct partition *partition = partition_named(cluster, record->partition);
    struct runs *runs = load->runs;
    struct run run = runs->next;
    if (run.node_count == 0 && partition)
        add_time(&load->partitions[partition - cluster->partitions].untimed_cpu_seconds,
                 job->before.cpus, job->seconds);
    if (run.node_count == 0)
        return;
    struct period ran = period_of(record);
    /* An earlier dump, in which the job was still running, had its first part. */
    run.start = narrowed(ran.start + record->elapsed_seconds - job->seconds);
    run.end = narrowed(count_max(ran.end, run.start));
    run.cpus = narrowed(job->before.cpus);
    run.memory_mib = narrowed(job->before.memory_mib);
    run.gpus = narrowed(job->before.gpus);
    run.cpus_after = narrowed(job->after.cpus);
    run.moves_to = job->partition_after == record->partition
                       ? STAYS
                       : (uint32_t)(job->plan.partition - cluster->partitions);
    load->split_jobs += job->is_new && run.node_count > 1;
    runs->items = with_room(runs->items, runs->count, sizeof(run));
    runs->items[runs->count++] = run;
}

/* What is in use on a node, and on a partition's nodes, since a moment. */
struct node_now {
    int64_t since;
    struct share used;
    size_t *partitions;
    size_t partition_count;
};

struct partition_now {
    int64_t since;
    int64_t cpus;
    int64_t cpus_after;
};

struct sweep {
    struct load *load;
    int64_t now;
    struct node_now *nodes;
    struct partition_now *partitions;
};

static void add_use(struct cpu_use *use, const struct sweep *sweep, int64_t since, int64_t cpus,
                    int64_t capacity)
{
    add_time(&use->cpu_seconds, cpus, sweep->now - since);
    add_time(&use->seconds_over, cpus > capacity, sweep->now - since);
    use->peak_cpus = count_max(use->peak_cpus, cpus);
    /* In this unit of time, a slice is as long as the period is in seconds. */
    int64_t length = load_seconds(sweep->load);
    int64_t from = (since - sweep->load->period.start) * LOAD_SLICES;
    int64_t to = (sweep->now - sweep->load->period.start) * LOAD_SLICES;
    while (from < to) {
        int64_t slice = from / length;
        int64_t end = count_min(to, (slice + 1) * length);
        use->mean_cpus[slice] += (double)cpus * (double)(end - from) / (double)length;
        use->was_over[slice] |= cpus > capacity;
        from = end;
    }
}

static void change_partitions(struct sweep *sweep, const struct node_now *node, int64_t cpus,
                              int64_t cpus_after)
{
    for (size_t i = 0; i < node->partition_count; i++) {
        struct partition_now *now = &sweep->partitions[node->partitions[i]];
        struct partition_load *sums = &sweep->load->partitions[node->partitions[i]];
        if (sweep->now > now->since) {
            add_use(&sums->before, sweep, now->since, now->cpus, sums->capacity.cpus);
            add_use(&sums->after, sweep, now->since, now->cpus_after, sums->capacity.cpus);
        }
        *now = (struct partition_now){sweep->now, now->cpus + cpus, now->cpus_after + cpus_after};
    }
}

/* A GPU is of no use without a CPU, so it is stranded where all the idle CPUs are. */
static struct share stranded_on(const struct past_node *node, struct share used)
{
    struct share size = node->size;
    int64_t idle = count_max(size.cpus - used.cpus, 0);
    int64_t cpus = stranded_cpus(idle, count_max(size.memory_mib - used.memory_mib, 0),
                                 node_ratio_mib(size.cpus, size.memory_mib, node->type));
    return (struct share){
        .cpus = cpus, .gpus = idle > 0 && cpus == idle ? count_max(size.gpus - used.gpus, 0) : 0};
}

static void change_node(struct sweep *sweep, size_t number, struct share change)
{
    const struct past_node *node = &sweep->load->nodes.items[number];
    struct node_now *now = &sweep->nodes[number];
    struct share stranded = stranded_on(node, now->used);
    int64_t seconds = sweep->now - now->since;
    for (size_t i = 0; i < now->partition_count; i++) {
        struct partition_load *sums = &sweep->load->partitions[now->partitions[i]];
        add_time(&sums->stranded_cpu_seconds, stranded.cpus, seconds);
        add_time(&sums->stranded_gpu_seconds, stranded.gpus, seconds);
        add_time(&sums->unseen_cpu_seconds, node->size.cpus ? 0 : now->used.cpus, seconds);
    }
    now->since = sweep->now;
    now->used.cpus += change.cpus;
    now->used.memory_mib += change.memory_mib;
    now->used.gpus += change.gpus;
}

/* The first nodes take what an even split leaves over. */
static int64_t part_of(uint32_t total, const struct run *run, uint32_t place)
{
    return total / run->node_count + (place < total % run->node_count);
}

/* `sign` is 1 at its start and -1 at its end. */
static void apply(struct sweep *sweep, const struct run *run, int64_t sign)
{
    const struct node_range *range = &sweep->load->runs->ranges[run->first_range];
    for (uint32_t place = 0; place < run->node_count; range++) {
        for (uint32_t node = range->first; node < range->first + range->count; node++, place++) {
            struct share change = {sign * part_of(run->cpus, run, place),
                                   sign * part_of(run->memory_mib, run, place),
                                   sign * part_of(run->gpus, run, place)};
            change_node(sweep, node, change);
            change_partitions(sweep, &sweep->nodes[node], change.cpus,
                              run->moves_to == STAYS ? sign * part_of(run->cpus_after, run, place)
                                                     : 0);
        }
    }
    if (run->moves_to != STAYS)
        change_partitions(sweep, &sweep->nodes[run->moves_to], 0, sign * run->cpus_after);
}

struct event {
    uint32_t moment;
    uint32_t run; /* twice its number, and one more for its end */
};

static int compare_events(const void *first, const void *second)
{
    const struct event *a = first;
    const struct event *b = second;
    return (a->moment > b->moment) - (a->moment < b->moment);
}

/* Of partitions that have the same nodes, only the first is followed. */
static struct sweep sweep_create(struct load *load)
{
    const struct past_nodes *nodes = &load->nodes;
    size_t count = nodes->cluster->partition_count;
    struct sweep sweep = {load, load->period.start, allocate(nodes->count, sizeof(*sweep.nodes)),
                          allocate(count, sizeof(*sweep.partitions))};
    for (size_t p = 0; p < count; p++) {
        sweep.partitions[p].since = sweep.now;
        for (size_t i = 0; i < nodes->count; i++) {
            struct node_now *now = &sweep.nodes[i];
            now->since = sweep.now;
            if (!nodes->items[i].in[p] || load->partitions[p].first_alike != p)
                continue;
            now->partitions = array_grow(now->partitions, now->partition_count, sizeof(p));
            now->partitions[now->partition_count++] = p;
        }
    }
    return sweep;
}

static void sweep_runs(struct load *load)
{
    const struct runs *runs = load->runs;
    struct period *period = &load->period;
    size_t count = 2 * runs->count;
    struct event *events = allocate(count, sizeof(*events));
    for (uint32_t i = 0; i < count; i++)
        events[i] = (struct event){i % 2 ? runs->items[i / 2].end : runs->items[i / 2].start, i};
    qsort(events, count, sizeof(*events), compare_events);
    period->start = count ? count_max(period->start, events[0].moment) : 0;
    period->end = count ? within(events[count - 1].moment, period->end) : 0;
    if (load_seconds(load) == 0)
        return;
    struct sweep sweep = sweep_create(load);
    for (size_t i = 0; i < count; i++) {
        sweep.now = count_min(count_max(events[i].moment, period->start), period->end);
        apply(&sweep, &runs->items[events[i].run / 2], events[i].run % 2 ? -1 : 1);
    }
}

void load_measure(struct load *load)
{
    struct past_nodes *nodes = &load->nodes;
    size_t count = nodes->cluster->partition_count;
    past_nodes_settle(nodes);
    for (size_t p = 0; p < count; p++) {
        size_t first = 0;
        while (!nodes->items[first].in[p] || !nodes->items[p].in[first])
            first++;
        load->partitions[p].first_alike = first;
        load->partitions[p].capacity = past_nodes_capacity(nodes, p, &load->capacity_guessed);
        if (first != p)
            load->partitions[first].untimed_cpu_seconds =
                count_plus(load->partitions[first].untimed_cpu_seconds,
                           load->partitions[p].untimed_cpu_seconds);
    }
    sweep_runs(load);
    for (size_t p = 0; p < count; p++)
        load->partitions[p] = load->partitions[load->partitions[p].first_alike];
}
