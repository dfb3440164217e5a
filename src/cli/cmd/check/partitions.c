/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Do the partitions hold the nodes, and admit the jobs, that the policy sends there? */
#include "cli/cmd/check/audit.h"
#include "cli/util/list.h"
#include "cli/util/memory.h"
#include "cli/util/phrase.h"
#include "core/spelling.h"

#include <inttypes.h>
#include <string.h>

static bool is_governed(const struct audit *audit, const char *name)
{
    return cluster_find_partition(audit->cluster, name, strlen(name)) != NULL;
}

static void report_missing(struct audit *audit, const struct partition *partition)
{
    const struct snapshot *snapshot = audit->snapshot;
    const char **names = allocate(snapshot->partition_count, sizeof(*names));
    size_t count = 0;
    for (size_t i = 0; i < snapshot->partition_count; i++) {
        if (!is_governed(audit, snapshot->partitions[i].name))
            names[count++] = snapshot->partitions[i].name;
    }
    const char *near = spelling_nearest(partition->name, strlen(partition->name), names, count);
    remarks_add(audit->remarks, LEVEL_ERROR, "missing_partition",
                "Slurm has no partition %s, which the policy gives to the type %s.",
                partition->name, partition->owner->name);
    if (near)
        remarks_remedy(audit->remarks, "On line %d, write %s, if that is meant.", partition->line,
                       near);
    else
        remarks_remedy(audit->remarks,
                       "Add PartitionName=%s to slurm.conf, or remove it from line %d.",
                       partition->name, partition->line);
}

static void check_default(struct audit *audit)
{
    const struct live_partition *live = snapshot_default_partition(audit->snapshot);
    const char *ours = audit->cluster->default_partition;
    if (live && strcmp(live->name, ours) == 0)
        return;
    remarks_add(audit->remarks, live ? LEVEL_ERROR : LEVEL_WARNING, "default_partition",
                "Previews take %s for the default partition, but Slurm%s%s.", ours,
                live ? "'s is " : " has none", live ? live->name : "");
    if (live)
        remarks_remedy(audit->remarks, "In the cluster on line %d, write 'default_partition: %s'.",
                       audit->cluster->line, live->name);
    else
        remarks_remedy(audit->remarks, "Add Default=YES to the partition %s in slurm.conf.", ours);
}

/* The Weight of one type's nodes in one partition. */
struct presence {
    bool present;
    int64_t lightest;
    int64_t heaviest;
};

/* One element a type. */
static struct presence *presence_in(const struct audit *audit, const char *partition)
{
    struct presence *types = allocate(audit->cluster->type_count, sizeof(*types));
    for (size_t i = 0; i < audit->snapshot->node_count; i++) {
        const struct live_node *node = &audit->snapshot->nodes[i];
        if (!audit->matches[i].type || !list_has(node->partitions, partition))
            continue;
        struct presence *type = &types[audit->matches[i].type - audit->cluster->types];
        type->lightest = type->present ? count_min(type->lightest, node->weight) : node->weight;
        type->heaviest = count_max(type->heaviest, node->weight);
        type->present = true;
    }
    return types;
}

/* What is amiss with one type, over all partitions. */
struct placement {
    bool has_nodes;
    struct short_list absent;    /* from partitions that should hold it */
    struct short_list too_light; /* where it is not heavier than the owner's nodes */
    int64_t weight_needed;
};

static void find_placements(const struct audit *audit, const struct partition *partition,
                            struct placement *placements)
{
    const struct cluster *cluster = audit->cluster;
    struct presence *types = presence_in(audit, partition->name);
    const struct presence *owner = &types[partition->owner - cluster->types];
    for (size_t i = 0; i < cluster->type_count; i++) {
        struct placement *placement = &placements[i];
        placement->has_nodes |= types[i].present;
        if (!types[i].present && cluster->types[i].host == partition->owner)
            short_list_add(&placement->absent, partition->name);
        if (types[i].present && owner->present && &types[i] != owner &&
            types[i].lightest <= owner->heaviest) {
            short_list_add(&placement->too_light, partition->name);
            placement->weight_needed = count_max(placement->weight_needed, owner->heaviest + 1);
        }
    }
}

static void check_placement(struct audit *audit, const struct node_type *type,
                            const struct placement *placement)
{
    /* Any other type is reached only by a job that asks for it. */
    bool unasked = type->host == type || type->role == ROLE_HIGH_MEMORY;
    if (placement->has_nodes && placement->absent.count > 0) {
        remarks_add(audit->remarks, unasked ? LEVEL_ERROR : LEVEL_WARNING, "type_not_in_partition",
                    "No node of the type %s is in %s, so jobs planned for it cannot run there.",
                    type->name, short_list_phrase(&placement->absent, "partition"));
        remarks_remedy(
            audit->remarks,
            "Add its nodes there in slurm.conf, or take the partition out of the policy.");
    }
    if (placement->too_light.count > 0) {
        remarks_add(audit->remarks, LEVEL_WARNING, "node_weight",
                    "Nodes of the type %s have no higher Weight than the others in %s, so jobs "
                    "that do not need them land on them.",
                    type->name, short_list_phrase(&placement->too_light, "partition"));
        remarks_remedy(audit->remarks, "Give those nodes Weight=%" PRId64 " or more in slurm.conf.",
                       placement->weight_needed);
    }
}

/* "AllowQos=ALL". */
static char *admission_setting(const struct admission *admission, const char *noun)
{
    if (!admission->allowed && admission->denied)
        return string_printf("Deny%s=%s", noun, admission->denied);
    return string_printf("Allow%s=%s", noun, admission->allowed ? admission->allowed : "ALL");
}

struct redirect {
    const struct live_partition *from;
    const struct live_partition *to;
    bool unasked; /* for its memory alone */
};

static void check_admission(struct audit *audit, const struct redirect *redirect, const char *noun,
                            const struct admission *from, const struct admission *to)
{
    bool narrows = admission_narrows(from, to);
    if (!narrows && !admission_narrows(to, from))
        return;
    char *source = admission_setting(from, noun);
    char *target = admission_setting(to, noun);
    remarks_add(audit->remarks, narrows && redirect->unasked ? LEVEL_ERROR : LEVEL_WARNING,
                "redirect_access", "Jobs are moved from %s (%s) to %s (%s), which %s.",
                redirect->from->name, source, redirect->to->name, target,
                narrows ? "shuts some of them out" : "lets in jobs that the first would refuse");
    remarks_remedy(audit->remarks, "Set %s on the partition %s, or give %s a twin of its own%s.",
                   source, redirect->to->name, redirect->from->name,
                   redirect->unasked ? ", or write 'role: by_request' in the target's type" : "");
}

static bool takes_redirects(const struct cluster *cluster, const struct node_type *host)
{
    for (size_t i = 0; i < cluster->type_count; i++) {
        if (cluster->types[i].host == host && cluster->types[i].role == ROLE_HIGH_MEMORY)
            return true;
    }
    return false;
}

static void check_redirects(struct audit *audit, const struct partition *queue)
{
    const struct cluster *cluster = audit->cluster;
    for (size_t i = 0; i < cluster->type_count; i++) {
        const struct node_type *type = &cluster->types[i];
        const struct partition *twin = type->host == type ? node_type_reach(type, queue) : NULL;
        bool unasked = twin && takes_redirects(cluster, type);
        if (!twin || twin == queue || (!unasked && type->role != ROLE_GPU))
            continue;
        const struct live_partition *from = snapshot_partition(audit->snapshot, queue->name);
        const struct live_partition *to = snapshot_partition(audit->snapshot, twin->name);
        if (!to)
            continue;
        struct redirect redirect = {from, to, unasked};
        check_admission(audit, &redirect, "Accounts", &from->accounts, &to->accounts);
        check_admission(audit, &redirect, "Qos", &from->qos, &to->qos);
        check_admission(audit, &redirect, "Groups", &from->groups, &to->groups);
    }
}

static void check_ungoverned(struct audit *audit)
{
    const struct snapshot *snapshot = audit->snapshot;
    struct short_list open = {0};
    for (size_t p = 0; p < snapshot->partition_count; p++) {
        const char *name = snapshot->partitions[p].name;
        bool overlaps = false;
        for (size_t i = 0; !overlaps && i < snapshot->node_count; i++)
            overlaps = audit->matches[i].type && list_has(snapshot->nodes[i].partitions, name);
        if (overlaps && !is_governed(audit, name))
            short_list_add(&open, name);
    }
    if (open.count == 0)
        return;
    remarks_add(audit->remarks, LEVEL_ADVICE, "ungoverned_partition",
                "The policy does not name %s, so jobs there use its nodes at any ratio.",
                short_list_phrase(&open, "partition"));
    remarks_remedy(audit->remarks, "If that is not meant, list each under the type of its nodes.");
}

void audit_partitions(struct audit *audit)
{
    const struct cluster *cluster = audit->cluster;
    struct placement *placements = allocate(cluster->type_count, sizeof(*placements));
    check_default(audit);
    for (size_t i = 0; i < cluster->partition_count; i++) {
        const struct partition *partition = &cluster->partitions[i];
        if (!snapshot_partition(audit->snapshot, partition->name)) {
            report_missing(audit, partition);
            continue;
        }
        find_placements(audit, partition, placements);
        if (partition->owner == cluster->standard)
            check_redirects(audit, partition);
    }
    for (size_t i = 0; i < cluster->type_count; i++)
        check_placement(audit, &cluster->types[i], &placements[i]);
    check_ungoverned(audit);
}
