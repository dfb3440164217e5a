/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Decides which kind is the standard one, and which partitions each kind owns or shares. */
#include "cli/cmd/init/draft.h"
#include "cli/slurm/node_match.h"

#include <inttypes.h>
#include <string.h>

#define JOINTS "_-."

static struct kind *kinds_end(const struct draft *draft)
{
    return draft->kinds + draft->kind_count;
}

static struct draft_partition *partitions_end(const struct draft *draft)
{
    return draft->partitions + draft->partition_count;
}

static int64_t held(const struct draft *draft, const struct draft_partition *partition,
                    const struct kind *kind)
{
    return partition->counts[kind - draft->kinds];
}

static bool is_owned_by(const struct draft_partition *partition, const struct kind *kind)
{
    return partition->leader == kind && !partition->left_out;
}

/* Nodes without GPUs come before any number with them. A job that names no GPU model lands on the
 * lightest nodes, so among those with GPUs the Weight decides first. */
static bool leads_over(const struct draft *draft, const struct draft_partition *partition,
                       const struct kind *kind, const struct kind *other)
{
    if ((kind->gpus > 0) != (other->gpus > 0))
        return kind->gpus == 0;
    int64_t more = held(draft, partition, kind) - held(draft, partition, other);
    int64_t lighter = other->sample->weight - kind->sample->weight;
    return more == 0 || (kind->gpus > 0 && lighter != 0) ? lighter > 0 : more > 0;
}

static struct kind *commonest(const struct draft *draft, const struct draft_partition *partition)
{
    struct kind *best = NULL;
    for (struct kind *kind = draft->kinds; kind < kinds_end(draft); kind++) {
        if (held(draft, partition, kind) > 0 && (!best || leads_over(draft, partition, kind, best)))
            best = kind;
    }
    return best;
}

static bool is_default(const struct draft *draft, const struct draft_partition *partition)
{
    return partition->live == snapshot_default_partition(draft->snapshot);
}

/* The commonest kind of the default partition, else of the largest. */
static void choose_standard(struct draft *draft)
{
    const struct draft_partition *home = NULL;
    for (struct draft_partition *partition = draft->partitions; partition < partitions_end(draft);
         partition++) {
        partition->leader = commonest(draft, partition);
        if (!partition->leader)
            partition->left_out = "it has no nodes with a RealMemory";
        else if (!policy_is_name(partition->live->name))
            partition->left_out = "a policy cannot hold its name";
        else if (partition_is_exclusive(partition->live))
            partition->left_out = "its jobs get whole nodes anyway";
        else if (!home || is_default(draft, partition) ||
                 (!is_default(draft, home) && partition->nodes > home->nodes))
            home = partition;
    }
    draft->standard = home ? home->leader : NULL;
    for (struct draft_partition *partition = draft->partitions;
         home && partition < partitions_end(draft); partition++) {
        if (held(draft, partition, draft->standard) > 0)
            partition->leader = draft->standard;
    }
}

static bool leads_any(const struct draft *draft, const struct kind *kind)
{
    for (const struct draft_partition *partition = draft->partitions;
         partition < partitions_end(draft); partition++) {
        if (is_owned_by(partition, kind))
            return true;
    }
    return false;
}

/* Whether it holds nodes that another partition is there for, as an `all` partition does. */
static bool overlaps(const struct draft *draft, const struct draft_partition *partition)
{
    for (const struct kind *kind = draft->kinds; kind < kinds_end(draft); kind++) {
        if (kind == partition->leader || held(draft, partition, kind) == 0)
            continue;
        if (kind->host ? kind->host != partition->leader : leads_any(draft, kind))
            return true;
    }
    return false;
}

static bool is_better_primary(const struct draft *draft, const struct draft_partition *partition,
                              const struct draft_partition *best)
{
    if (is_default(draft, partition) != is_default(draft, best))
        return is_default(draft, partition);
    if (overlaps(draft, partition) != overlaps(draft, best))
        return overlaps(draft, best);
    if (partition->kind_count != best->kind_count)
        return partition->kind_count > best->kind_count;
    if (partition->nodes != best->nodes)
        return partition->nodes > best->nodes;
    return strlen(partition->live->name) < strlen(best->live->name);
}

static bool is_far_larger(int64_t size_mib, int64_t standard_mib)
{
    return size_mib > standard_mib && !memory_is_alike(size_mib, standard_mib);
}

static void choose_role(const struct draft *draft, struct kind *kind)
{
    const struct kind *standard = draft->standard;
    if (kind == standard)
        kind->role = ROLE_STANDARD;
    else if (kind->gpus > 0)
        kind->role = ROLE_GPU;
    else if (is_far_larger(kind->mem_per_cpu_mib, standard->mem_per_cpu_mib) ||
             is_far_larger(kind->least_memory_mib, standard->least_memory_mib))
        kind->role = ROLE_HIGH_MEMORY;
    else
        kind->role = ROLE_BY_REQUEST;
}

static bool can_be_picked_out(const struct draft *draft, const struct kind *kind,
                              const struct draft_partition *partition)
{
    size_t gpu_kinds = 0;
    for (const struct kind *other = draft->kinds; other < kinds_end(draft); other++)
        gpu_kinds += other->gpus > 0 && held(draft, partition, other) > 0;
    return kind->feature ||
           (kind->gpus > 0 && (gpu_kinds == 1 || json_object_size(kind->models) > 0));
}

/* A job that names another type's partition stays with the types of that partition, so all that
 * it holds must be its guests. From a queue, a job can still move to a type's own partitions. */
static void take_guests(const struct draft *draft, struct kind *host)
{
    for (struct kind *kind = draft->kinds; kind < kinds_end(draft); kind++) {
        if (kind->host || held(draft, host->primary, kind) == 0 ||
            (host == draft->standard && leads_any(draft, kind)))
            continue;
        if (can_be_picked_out(draft, kind, host->primary))
            kind->host = host;
        else
            kind->left_out = "no feature tells them from the other nodes of their partitions. "
                             "Give them one in slurm.conf";
    }
}

static bool lacks_redirect_target(const struct draft *draft,
                                  const struct draft_partition *partition)
{
    for (const struct kind *kind = draft->kinds; kind < kinds_end(draft); kind++) {
        if (kind->host == partition->leader && kind->role == ROLE_HIGH_MEMORY &&
            held(draft, partition, kind) == 0)
            return true;
    }
    return false;
}

static void settle_host(const struct draft *draft, struct kind *host)
{
    for (const struct draft_partition *partition = draft->partitions;
         partition < partitions_end(draft); partition++) {
        if (is_owned_by(partition, host) &&
            (!host->primary || is_better_primary(draft, partition, host->primary)))
            host->primary = partition;
    }
    if (!host->primary)
        return;
    host->host = host;
    take_guests(draft, host);
}

static void prune_partitions(const struct draft *draft)
{
    for (struct draft_partition *partition = draft->partitions; partition < partitions_end(draft);
         partition++) {
        const struct kind *leader = partition->leader;
        if (partition->left_out || partition == leader->primary)
            continue;
        if (leader->host != leader)
            partition->left_out = "its nodes are reached through a partition that has others too";
        else if (overlaps(draft, partition) && !overlaps(draft, leader->primary))
            partition->left_out = "it spans node types that have partitions of their own";
        else if (lacks_redirect_target(draft, partition))
            partition->left_out =
                "it lacks the high-memory nodes that its large jobs would ask for";
    }
}

/* "gpu_long" and "long-gpu" are twins of "long". */
static bool is_named_after(const char *name, const char *queue)
{
    size_t length = strlen(queue);
    if (strlen(name) <= length)
        return false;
    const char *tail = name + strlen(name) - length;
    return (strncmp(name, queue, length) == 0 && strchr(JOINTS, name[length])) ||
           (strcmp(tail, queue) == 0 && strchr(JOINTS, tail[-1]));
}

static bool has_twin(const struct draft *draft, const struct kind *host,
                     const struct draft_partition *queue)
{
    for (const struct draft_partition *partition = draft->partitions;
         partition < partitions_end(draft); partition++) {
        if (partition->leader == host && partition->queue == queue)
            return true;
    }
    return false;
}

/* The longest name wins: gpu_high_priority goes with high_priority, not with priority. */
static const struct draft_partition *queue_by_name(const struct draft *draft,
                                                   const struct draft_partition *twin)
{
    const struct draft_partition *best = NULL;
    for (const struct draft_partition *queue = draft->partitions; queue < partitions_end(draft);
         queue++) {
        if (is_owned_by(queue, draft->standard) &&
            is_named_after(twin->live->name, queue->live->name) &&
            (!best || strlen(queue->live->name) > strlen(best->live->name)))
            best = queue;
    }
    return best;
}

static void match_twins(const struct draft *draft, struct kind *host)
{
    struct draft_partition *spare = NULL;
    for (struct draft_partition *twin = draft->partitions; twin < partitions_end(draft); twin++) {
        if (!is_owned_by(twin, host))
            continue;
        const struct draft_partition *queue = queue_by_name(draft, twin);
        if (queue && !has_twin(draft, host, queue)) {
            twin->queue = queue;
            host->twinned = true;
        } else if (!spare || is_better_primary(draft, twin, spare)) {
            spare = twin;
        }
    }
    if (!host->twinned)
        return;
    /* "gpu" beside "gpu_long" is the twin of the main queue. */
    if (spare && !has_twin(draft, host, draft->standard->primary))
        spare->queue = draft->standard->primary;
    /* Its guests may be in no other partition than the primary one, and only a list can keep that.
     */
    host->twinned = host->primary->queue || host->primary->kind_count == 1;
    for (struct draft_partition *twin = draft->partitions; twin < partitions_end(draft); twin++) {
        if (host->twinned && is_owned_by(twin, host) && !twin->queue)
            twin->left_out = "its name matches no queue, while others of its type are twins";
    }
}

static bool shuts_out_redirects(const struct draft *draft, const struct kind *host)
{
    for (const struct draft_partition *partition = draft->partitions;
         partition < partitions_end(draft); partition++) {
        if (host->twinned && is_owned_by(partition, host) &&
            partition_narrows(partition->queue->live, partition->live))
            return true;
        if (!host->twinned && is_owned_by(partition, draft->standard) &&
            partition_narrows(partition->live, host->primary->live))
            return true;
    }
    return false;
}

static bool name_is_taken(const struct draft *draft, const struct kind *kind)
{
    for (const struct kind *other = draft->kinds; other < kinds_end(draft); other++) {
        if (other != kind && other->name && strcmp(other->name, kind->name) == 0)
            return true;
    }
    return false;
}

static void choose_name(const struct draft *draft, struct kind *kind)
{
    const char *stem = kind->feature ? kind->feature : kind->host->primary->live->name;
    if (kind->role == ROLE_STANDARD)
        stem = "standard";
    else if (json_object_size(kind->models) == 1)
        stem = json_object_iter_key(json_object_iter(kind->models));
    else if (kind->role == ROLE_GPU)
        stem = "gpu";
    else if (kind->role == ROLE_HIGH_MEMORY)
        stem = "high_memory";
    for (int64_t number = 1; number == 1 || name_is_taken(draft, kind); number++)
        kind->name = number > 1 ? string_printf("%.48s_%" PRId64, stem, number)
                                : string_printf("%.48s", stem);
}

/* Those whose partitions hold most kinds go first, so that they find their guests still free. */
static void settle_hosts(const struct draft *draft)
{
    settle_host(draft, draft->standard);
    for (size_t width = draft->kind_count; width > 0; width--) {
        for (const struct draft_partition *partition = draft->partitions;
             partition < partitions_end(draft); partition++) {
            if (!partition->left_out && partition->kind_count == width && !partition->leader->host)
                settle_host(draft, partition->leader);
        }
    }
}

void draft_lay_out(struct draft *draft)
{
    choose_standard(draft);
    if (!draft->standard)
        return;
    for (struct kind *kind = draft->kinds; kind < kinds_end(draft); kind++)
        choose_role(draft, kind);
    settle_hosts(draft);
    prune_partitions(draft);
    for (struct kind *kind = draft->kinds; kind < kinds_end(draft); kind++) {
        if (kind->host == kind && kind != draft->standard)
            match_twins(draft, kind);
    }
    draft_recount(draft);
    choose_name(draft, draft->standard);
    for (struct kind *kind = draft->kinds; kind < kinds_end(draft); kind++) {
        if (!kind->host) {
            kind->left_out = kind->left_out ? kind->left_out : "no partition is theirs";
            continue;
        }
        choose_name(draft, kind);
        if (kind->role == ROLE_HIGH_MEMORY && kind->host != draft->standard &&
            shuts_out_redirects(draft, kind->host)) {
            kind->role = ROLE_BY_REQUEST;
            kind->role_reason = "its partitions shut out some who may use the standard ones";
        }
    }
}
