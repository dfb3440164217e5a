/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Do the partitions hold the nodes, and admit the jobs, that the policy sends there? */
#include "cli/cmd/check/audit.h"
#include "cli/site/default_memory.h"
#include "cli/util/list.h"
#include "cli/util/memory.h"
#include "cli/util/names.h"
#include "cli/util/phrase.h"
#include "core/spelling.h"

#include <string.h>

static void report_missing(struct audit *audit, const struct partition *partition)
{
    const struct snapshot *snapshot = audit->snapshot;
    const char **names = allocate(snapshot->partition_count, sizeof(*names));
    size_t count = 0;
    for (size_t i = 0; i < snapshot->partition_count; i++) {
        if (!partition_named(audit->cluster, snapshot->partitions[i].name))
            names[count++] = snapshot->partitions[i].name;
    }
    const char *near = spelling_nearest(partition->name, strlen(partition->name), names, count);
    audit_add(audit, (struct mismatch){PARTITION_MISSING, .partition = partition, .name = near});
}

static void check_default(struct audit *audit)
{
    const struct live_partition *live = snapshot_default_partition(audit->snapshot);
    const char *ours = audit->cluster->default_partition;
    if (live && strcmp(live->name, ours) == 0)
        return;
    audit_add(audit, (struct mismatch){PARTITION_DEFAULT, .live = live});
}

/* One type's nodes in one partition. */
struct presence {
    int64_t nodes;
    int64_t lightest; /* by Weight */
    int64_t heaviest;
};

/* One element a type. */
static struct presence *presence_in(const struct audit *audit, const struct governed *partition)
{
    struct presence *types = allocate(audit->cluster->type_count, sizeof(*types));
    for (size_t i = 0; i < partition->node_count; i++) {
        const struct node_type *match = audit->matches[partition->nodes[i]].type;
        if (!match)
            continue;
        int64_t weight = audit->snapshot->nodes[partition->nodes[i]].weight;
        struct presence *type = &types[match - audit->cluster->types];
        type->lightest = type->nodes++ ? count_min(type->lightest, weight) : weight;
        type->heaviest = count_max(type->heaviest, weight);
    }
    return types;
}

static bool has_nodes(const struct audit *audit, const struct node_type *type)
{
    for (size_t i = 0; i < audit->snapshot->node_count; i++) {
        if (audit->matches[i].type == type)
            return true;
    }
    return false;
}

static void check_member(struct audit *audit, const struct partition *partition,
                         const struct member *member, int64_t nodes)
{
    const struct node_type *type = member->type;
    bool lists = partition_lists_types(partition);
    if (nodes == 0 && has_nodes(audit, type)) {
        /* Any other type is reached only by a job that asks for it. */
        bool unasked = lists || type->host == type || type->role == ROLE_HIGH_MEMORY;
        audit_add(audit, (struct mismatch){PARTITION_LACKS_TYPE, .partition = partition,
                                           .type = type, .grave = unasked});
    } else if (lists && nodes > 0 && nodes != member->nodes)
        audit_add(audit, (struct mismatch){PARTITION_COUNT, .partition = partition, .type = type,
                                           .stated = member->nodes, .actual = nodes});
}

static void check_members(struct audit *audit, const struct governed *governed)
{
    const struct cluster *cluster = audit->cluster;
    const struct partition *partition = governed->policy;
    struct presence *types = presence_in(audit, governed);
    for (size_t i = 0; !governed->hides_nodes && i < partition->member_count; i++) {
        const struct member *member = &partition->members[i];
        check_member(audit, partition, member, types[member->type - cluster->types].nodes);
    }
    const struct presence *owner = &types[partition->owner - cluster->types];
    for (size_t i = 0; i < cluster->type_count; i++) {
        const struct node_type *type = &cluster->types[i];
        if (types[i].nodes == 0 || &types[i] == owner)
            continue;
        if (partition_lists_types(partition) && !partition_holds(partition, type)) {
            audit_add(audit, (struct mismatch){PARTITION_UNLISTED_TYPE, .partition = partition,
                                               .type = type, .actual = types[i].nodes});
        } else if (!partition_lists_types(partition) && owner->nodes > 0 &&
                   types[i].lightest <= owner->heaviest)
            audit_add(audit, (struct mismatch){PARTITION_WEIGHT, .partition = partition,
                                               .type = type, .actual = owner->heaviest});
    }
}

static void check_admission(struct audit *audit, struct mismatch move, const char *key,
                            const struct admission *from, const struct admission *to)
{
    move.kind = admission_narrows(from, to) ? MOVE_SHUTS_OUT : MOVE_LETS_IN;
    move.key = key;
    move.admitted_from = *from;
    move.admitted_to = *to;
    if (move.kind == MOVE_SHUTS_OUT || admission_narrows(to, from))
        audit_add(audit, move);
}

/* `unasked` is whether a job goes there for its memory alone, though it could run where it is. */
static void check_redirect(struct audit *audit, const struct governed *source,
                           const struct partition *target, bool unasked)
{
    const struct live_partition *from = source->live;
    const struct live_partition *to = snapshot_partition(audit->snapshot, target->name);
    if (!to)
        return;
    struct mismatch move = {MOVE_MAX_TIME, .partition = source->policy, .live = from, .to = to,
                            .grave = unasked};
    audit_turn_to(audit, "move", string_printf("%s to %s", from->name, to->name));
    check_admission(audit, move, "Accounts", &from->accounts, &to->accounts);
    check_admission(audit, move, "Qos", &from->qos, &to->qos);
    check_admission(audit, move, "Groups", &from->groups, &to->groups);
    if (from->max_time &&
        value_or(to->max_minutes, TIME_UNLIMITED) < value_or(from->max_minutes, TIME_UNLIMITED))
        audit_add(audit, move);
}

static bool takes_redirects(const struct cluster *cluster, const struct node_type *host)
{
    for (size_t i = 0; i < cluster->type_count; i++) {
        if (cluster->types[i].host == host && cluster->types[i].role == ROLE_HIGH_MEMORY)
            return true;
    }
    return false;
}

static void check_redirects(struct audit *audit, const struct governed *governed)
{
    const struct cluster *cluster = audit->cluster;
    const struct partition *from = governed->policy;
    for (size_t i = 0; partition_lists_types(from) && i < from->overflow_count; i++)
        check_redirect(audit, governed, from->overflows[i].to, false);
    for (size_t i = 0; from->queue == from && i < cluster->type_count; i++) {
        const struct node_type *type = &cluster->types[i];
        const struct partition *twin = type->host == type ? node_type_reach(type, from) : NULL;
        bool unasked = twin && takes_redirects(cluster, type);
        if (!twin || twin == from || (!unasked && type->role != ROLE_GPU))
            continue;
        check_redirect(audit, governed, twin, unasked);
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
        if (overlaps && !partition_named(audit->cluster, name) &&
            !name_list_has(&audit->cluster->ungoverned, name))
            short_list_add(&open, name);
    }
    if (open.count == 0)
        return;
    audit_add(audit, (struct mismatch){PARTITION_UNGOVERNED, .names = open});
}

void audit_partitions(struct audit *audit)
{
    const struct cluster *cluster = audit->cluster;
    check_default(audit);
    check_ungoverned(audit);
    for (size_t i = 0; i < cluster->partition_count; i++) {
        audit_turn_to(audit, "partition", cluster->partitions[i].name);
        if (!snapshot_partition(audit->snapshot, cluster->partitions[i].name))
            report_missing(audit, &cluster->partitions[i]);
    }
    for (size_t i = 0; i < audit->partition_count; i++) {
        const struct governed *partition = &audit->partitions[i];
        audit_turn_to(audit, "partition", partition->policy->name);
        if (partition->hides_nodes)
            audit_add(audit, (struct mismatch){PARTITION_HIDES_NODES, .live = partition->live,
                                               .actual = (int64_t)partition->node_count});
        check_members(audit, partition);
        if (is_rewritten(partition))
            check_redirects(audit, partition);
    }
    struct remarks found = {0};
    default_memory_warn(cluster, audit->snapshot, &found);
    audit_turn_to(audit, "cluster", cluster->name);
    audit_adopt(audit, &found, false);
}
