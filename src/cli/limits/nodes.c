/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Holds a job against the nodes of its partition, with three ever narrower questions. Do enough of
 * them suit it? Are enough of those in service? Are enough of those clear of reservations for as
 * long as it may run? What other jobs hold is not counted, since that is ordinary queueing. */
#include "cli/limits/trial.h"
#include "cli/site/default_memory.h"
#include "cli/util/list.h"
#include "core/syntax/hostlist.h"

#include <string.h>

/* The time that is advised leaves the user this long to submit the job. */
#define SUBMIT_SECONDS 60

/* Which nodes count. All zeros is each one that suits the job, wherever it may be placed. */
struct sieve {
    bool any_cpus;        /* as if the partition had no MaxCPUsPerNode */
    bool any_reservation; /* also those outside the job's reservation */
    bool in_service;
    int64_t clear_minutes; /* for so long from now, no other reservation has them */
};

/* NULL for none, and for one that does not tie its jobs to its nodes and times. */
static const struct reservation *binding_reservation(const struct job_trial *trial)
{
    const char *name = trial->job->request->reservation;
    const struct reservation *own =
        name ? snapshot_reservation(&trial->facts->snapshot, name) : NULL;
    return own && own->nodes && !list_has(own->flags, "FLEX") && !list_has(own->flags, "ANY_NODES")
               ? own
               : NULL;
}

/* Whether it keeps the job off its nodes at some time in the next minutes. One of single cores
 * leaves the rest of a node, and a magnetic one may take the job in. Only maintenance takes nodes
 * from another reservation. */
static bool is_in_the_way(const struct job_trial *trial, const struct reservation *other,
                          int64_t minutes)
{
    const struct reservation *own = binding_reservation(trial);
    int64_t now = trial->facts->now;
    if (!other->nodes || other->cores || list_has(other->flags, "MAGNETIC") ||
        list_has(trial->job->request->reservation, other->name) ||
        (own && (!list_has(other->flags, "MAINT") || list_has(own->flags, "MAINT"))))
        return false;
    return minutes > 0 && is_set(other->start) && other->end > now &&
           other->start < count_plus(now, count_times(minutes, 60));
}

static const struct reservation *first_in_the_way(const struct job_trial *trial,
                                                  const struct live_node *node, int64_t minutes)
{
    const struct snapshot *snapshot = &trial->facts->snapshot;
    const struct reservation *first = NULL;
    for (size_t i = 0; i < snapshot->reservation_count; i++) {
        const struct reservation *other = &snapshot->reservations[i];
        if (is_in_the_way(trial, other, minutes) && (!first || other->start < first->start) &&
            hostlist_has(other->nodes, node->name))
            first = other;
    }
    return first;
}

static bool takes_whole_nodes(const struct job_trial *trial)
{
    return trial->job->request->exclusive || partition_is_exclusive(trial->partition);
}

/* What the job can have of a node, or no nodes if the sieve does not pass it. */
static struct amounts share_of(const struct job_trial *trial, const struct live_node *node,
                               struct sieve sieve)
{
    const struct request *request = trial->job->request;
    const struct reservation *own = sieve.any_reservation ? NULL : binding_reservation(trial);
    if (!list_has(node->partitions, trial->partition->name))
        return (struct amounts){0};
    struct live_node usable = *node;
    if (!sieve.any_cpus && trial->partition->max_cpus_per_node > 0)
        usable.cpus = count_min(node->cpus, trial->partition->max_cpus_per_node);
    if ((usable.cpus < node->cpus && takes_whole_nodes(trial)) ||
        (sieve.in_service && (node->state == NODE_DOWN || node->state == NODE_DRAINED)) ||
        (request->excluded_nodes && hostlist_has(request->excluded_nodes, node->name)) ||
        (own && !hostlist_has(own->nodes, node->name)) || !node_suits(&usable, trial->job) ||
        first_in_the_way(trial, node, sieve.clear_minutes))
        return (struct amounts){0};
    return (struct amounts){usable.cpus, node->memory_mib, node->gpus, 1};
}

/* How many nodes of -w the job must have. From 23.02 it may choose among more than it asks for. */
static int64_t named_count(const struct request *request)
{
    int64_t count = request->nodelist ? hostlist_count_different(request->nodelist) : 0;
    return request->max_nodes > 0 ? count_min(count, request->max_nodes) : count;
}

static bool has_enough(const struct job_trial *trial, struct sieve sieve)
{
    const struct snapshot *snapshot = &trial->facts->snapshot;
    const char *list = trial->job->request->nodelist;
    const struct amounts *need = &trial->job->submitted;
    int64_t named = named_count(trial->job->request);
    struct amounts sum = {0};
    for (size_t i = 0; i < snapshot->node_count; i++) {
        struct amounts share = share_of(trial, &snapshot->nodes[i], sieve);
        sum = (struct amounts){sum.cpus + share.cpus, sum.memory_mib + share.memory_mib,
                               sum.gpus + share.gpus, sum.nodes + share.nodes};
        named -= share.nodes && named > 0 && hostlist_has(list, snapshot->nodes[i].name);
        if (named == 0 && sum.nodes >= need->nodes && sum.cpus >= need->cpus &&
            sum.memory_mib >= need->memory_mib && sum.gpus >= need->gpus)
            return true;
    }
    return false;
}

static struct amounts each_of(int64_t (*pick)(int64_t, int64_t), struct amounts a, struct amounts b)
{
    return (struct amounts){pick(a.cpus, b.cpus), pick(a.memory_mib, b.memory_mib),
                            pick(a.gpus, b.gpus), pick(a.nodes, b.nodes)};
}

/* What Slurm gives a job as typed, on so many nodes like `node`. */
static struct amounts size_on(const struct job_trial *trial, struct amounts node, int64_t threads,
                              int64_t nodes)
{
    const struct request *request = trial->job->request;
    const struct snapshot *snapshot = &trial->facts->snapshot;
    struct partition settings = snapshot_settings(snapshot, trial->partition);
    struct partition_defaults defaults = settings.defaults;
    struct amounts size = trial->job->submitted;
    int64_t a_gpu =
        value_or(request->cpus_per_gpu, is_set(request->cpus_per_task) ? 0 : defaults.cpus_per_gpu);
    size.cpus = count_max(size.cpus, count_times(size.gpus, a_gpu));
    size.cpus = count_max(size.cpus, count_times(nodes, count_max(request->min_cpus_per_node, 0)));
    int64_t a_cpu = max_mem_per_cpu_mib(snapshot, trial->partition->name);
    if (a_cpu > 0)
        size.cpus = count_max(size.cpus, divide_up(size.memory_mib, a_cpu));
    size.cpus = count_times(
        request->threads_per_core == 1 ? size.cpus : divide_up(size.cpus, threads), threads);
    size.nodes = nodes;
    if (takes_whole_nodes(trial)) {
        size.cpus = count_times(node.cpus, nodes);
        size.gpus = count_times(node.gpus, nodes);
    }

    bool named = request_names_memory(request);
    int64_t by_gpu = named ? request->mem_per_gpu_mib : defaults.mem_per_gpu_mib;
    int64_t by_cpu = named ? request->mem_per_cpu_mib : defaults.mem_per_cpu_mib;
    int64_t by_node = named ? request->mem_mib : defaults.mem_per_node_mib;
    const char *parameters = snapshot->config.settings.select_parameters;
    if (by_gpu > 0 && size.gpus > 0)
        size.memory_mib = count_times(by_gpu, size.gpus);
    else if (by_cpu > 0)
        size.memory_mib =
            count_min(count_times(by_cpu, size.cpus), count_times(node.memory_mib, nodes));
    else if (by_node > 0)
        size.memory_mib = count_times(by_node, nodes);
    else if (parameters && strcasestr(parameters, "MEMORY"))
        size.memory_mib = count_times(node.memory_mib, nodes);
    return size;
}

static int64_t nodes_needed(const struct job_trial *trial, struct amounts node)
{
    const struct amounts *need = &trial->job->submitted;
    int64_t nodes = count_max(need->nodes, divide_up(need->cpus, count_max(node.cpus, 1)));
    return count_max(nodes, divide_up(need->gpus, count_max(node.gpus, 1)));
}

void nodes_size_job(const struct job_trial *trial, struct live_job *job)
{
    const struct snapshot *snapshot = &trial->facts->snapshot;
    struct amounts smallest = {INT64_MAX, INT64_MAX, INT64_MAX, INT64_MAX};
    struct amounts largest = {0};
    int64_t fewest_threads = INT64_MAX;
    int64_t most_threads = 1;
    for (size_t i = 0; i < snapshot->node_count; i++) {
        struct amounts share = share_of(trial, &snapshot->nodes[i], (struct sieve){0});
        if (share.nodes == 0)
            continue;
        smallest = each_of(count_min, smallest, share);
        largest = each_of(count_max, largest, share);
        fewest_threads = count_min(fewest_threads, snapshot->nodes[i].threads_per_core);
        most_threads = count_max(most_threads, snapshot->nodes[i].threads_per_core);
    }
    if (largest.nodes == 0)
        return;
    struct amounts least = size_on(trial, smallest, fewest_threads, nodes_needed(trial, largest));
    struct amounts most = size_on(trial, largest, most_threads, nodes_needed(trial, smallest));
    job->held = each_of(count_max, job->held, least);
    job->at_most = each_of(count_max, job->held, most);
    job->cpus_unraised = job->held.cpus;
}

/* A job with a list of partitions is taken if its nodes are in any of them. */
static enum verdict lack_of_nodes(const struct job_trial *trial)
{
    const char *partitions = trial->job->partitions;
    return partitions && strchr(partitions, ',') ? VERDICT_NEVER : VERDICT_REFUSED;
}

static bool check_named_nodes(struct job_trial *trial)
{
    const char *list = trial->job->request->nodelist;
    const char *nodes = trial->partition->nodes;
    int64_t count = list && nodes ? count_min(hostlist_count(list), HOSTLIST_COMPARED_MAX) : 0;
    for (int64_t i = 0; i < count; i++) {
        char name[HOST_NAME_SIZE];
        struct text text = text_on(name, sizeof(name));
        hostlist_name(list, i, &text);
        if (hostlist_has(nodes, name))
            continue;
        trial_object(trial, (struct obstacle){NODE_OUTSIDE, lack_of_nodes(trial),
                                              .name = string_safe(name), .value = nodes});
        return false;
    }
    return true;
}

static void object_to_size(struct job_trial *trial)
{
    const struct live_partition *partition = trial->partition;
    const struct reservation *own = binding_reservation(trial);
    int64_t cpus = partition->total_cpus;
    if (partition->max_cpus_per_node > 0)
        cpus = count_min(cpus, count_times(partition->max_cpus_per_node, partition->total_nodes));
    struct obstacle obstacle = {NO_NODES_SUIT, .verdict = lack_of_nodes(trial)};
    if (own && has_enough(trial, (struct sieve){.any_reservation = true})) {
        obstacle.kind = RESERVATION_TOO_SMALL;
        obstacle.name = own->name;
        obstacle.value = own->nodes;
    } else if (has_enough(trial, (struct sieve){.any_cpus = true})) {
        obstacle.kind = OVER_CPUS_A_NODE;
        obstacle.most = partition->max_cpus_per_node;
    } else if (trial->forecast.closed) {
        obstacle.kind = ALTERNATE_TOO_SMALL;
    }
    /* Slurm counts the CPUs of the whole partition as one of its limits. */
    if (is_set(cpus) && trial->job->submitted.cpus > cpus && !trial->forecast.closed)
        obstacle.verdict = trial_penalty(trial);
    trial_object(trial, obstacle);
}

static void object_to_service(struct job_trial *trial)
{
    const struct snapshot *snapshot = &trial->facts->snapshot;
    const char *list = trial->job->request->nodelist;
    struct obstacle obstacle = {NODES_OUT_OF_SERVICE, .verdict = VERDICT_WAITS};
    bool only_named = named_count(trial->job->request) >= trial->job->submitted.nodes;
    for (size_t i = 0; i < snapshot->node_count; i++) {
        const struct live_node *node = &snapshot->nodes[i];
        if (share_of(trial, node, (struct sieve){0}).nodes &&
            !share_of(trial, node, (struct sieve){.in_service = true}).nodes &&
            (!only_named || hostlist_has(list, node->name)))
            string_list_add(&obstacle.choices, "%s", node->name);
    }
    trial_object(trial, obstacle);
}

/* The longest time that passes ends where a reservation starts. The one to blame is then the last
 * to start that the job cannot outlast; with no such time, it is the first in the way. */
static void object_to_reservation(struct job_trial *trial, int64_t minutes)
{
    const struct snapshot *snapshot = &trial->facts->snapshot;
    struct obstacle obstacle = {RESERVED_NODES, VERDICT_WAITS, .need = minutes};
    struct sieve sieve = {.in_service = true};
    for (size_t i = 0; i < snapshot->node_count; i++) {
        const struct live_node *node = &snapshot->nodes[i];
        const struct reservation *first =
            share_of(trial, node, sieve).nodes ? first_in_the_way(trial, node, minutes) : NULL;
        if (first && (!obstacle.reservation || first->start < obstacle.reservation->start))
            obstacle.reservation = first;
    }
    for (size_t i = 0; i < snapshot->reservation_count; i++) {
        const struct reservation *other = &snapshot->reservations[i];
        if (!is_in_the_way(trial, other, minutes))
            continue;
        sieve.clear_minutes = (other->start - trial->facts->now - SUBMIT_SECONDS) / 60;
        if (sieve.clear_minutes <= obstacle.most || !has_enough(trial, sieve))
            continue;
        obstacle.most = sieve.clear_minutes;
        obstacle.reservation = other;
    }
    if (trial->job->flexible_time && obstacle.most > 0) {
        obstacle.verdict = VERDICT_UNKNOWN;
        obstacle.doubt = DOUBT_FLEXIBLE_TIME;
    }
    trial_object(trial, obstacle);
}

bool nodes_are_all_shown(const struct snapshot *snapshot, const struct live_partition *partition)
{
    int64_t shown = 0;
    for (size_t i = 0; i < snapshot->node_count; i++)
        shown += list_has(snapshot->nodes[i].partitions, partition->name);
    return shown >= partition->total_nodes;
}

void nodes_check(struct job_trial *trial)
{
    const struct facts *facts = trial->facts;
    if (trial->forecast.verdict == VERDICT_REFUSED || !check_named_nodes(trial) ||
        !facts_asked_nodes(facts, trial->partition))
        return;
    bool looks_ahead = !trial->job->alone && trial->forecast.verdict < VERDICT_NEVER;
    /* Where no limit gives an open job its time, it has the partition's longest. */
    int64_t minutes = trial->minutes == TIME_UNLIMITED && trial->time_is_open
                          ? value_or(trial->partition->max_minutes, TIME_UNLIMITED)
                          : trial->minutes;
    const struct reservation *own = binding_reservation(trial);
    if (looks_ahead && own && own->start > facts->now) {
        trial_object(trial,
                     (struct obstacle){RESERVATION_NOT_BEGUN, VERDICT_WAITS, .reservation = own});
        looks_ahead = false;
    }
    if (has_enough(trial, (struct sieve){.in_service = looks_ahead,
                                         .clear_minutes = looks_ahead ? minutes : 0})) {
        if (looks_ahead && list_has(facts->snapshot.config.private_data, "reservations"))
            trial_object(trial, (struct obstacle){HIDDEN_MAINTENANCE, .verdict = VERDICT_UNKNOWN});
    } else if (!nodes_are_all_shown(&facts->snapshot, trial->partition)) {
        trial_object(trial, (struct obstacle){HIDDEN_NODES, .verdict = VERDICT_UNKNOWN});
    } else if (!has_enough(trial, (struct sieve){0})) {
        if (trial->job->submitted.nodes <= trial->partition->total_nodes || own)
            object_to_size(trial);
    } else if (!has_enough(trial, (struct sieve){.in_service = true})) {
        object_to_service(trial);
    } else {
        object_to_reservation(trial, minutes);
    }
}
