/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Do the partitions hold the nodes, and admit the jobs, that the policy sends there? */
#include "cli/cmd/check/audit.h"
#include "cli/site/default_memory.h"
#include "cli/site/jobstats.h"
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
    findings_add(audit->findings, LEVEL_ERROR, "missing_partition",
                 "The policy has a partition %s, and Slurm has none.", partition->name);
    if (near)
        findings_fix(audit->findings, "On line %d, write %s, if that is meant.", partition->line,
                     near);
    else
        findings_fix(audit->findings,
                     "Add PartitionName=%s to slurm.conf, or remove it from line %d.",
                     partition->name, partition->line);
}

static void check_default(struct audit *audit)
{
    const struct live_partition *live = snapshot_default_partition(audit->snapshot);
    const char *ours = audit->cluster->default_partition;
    if (live && strcmp(live->name, ours) == 0)
        return;
    findings_add(audit->findings, live ? LEVEL_ERROR : LEVEL_WARNING, "default_partition",
                 "Previews take %s for the default partition, but Slurm%s%s.", ours,
                 live ? "'s is " : " has none", live ? live->name : "");
    if (live)
        findings_fix(audit->findings, "In the cluster on line %d, write 'default_partition: %s'.",
                     audit->cluster->line, live->name);
    else
        findings_fix(audit->findings, "Add Default=YES to the partition %s in slurm.conf.", ours);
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
        findings_add(audit->findings, unasked ? LEVEL_ERROR : LEVEL_WARNING,
                     "type_not_in_partition",
                     "No node of the type %s is in the partition %s, so jobs planned for it cannot "
                     "run there.",
                     type->name, partition->name);
        findings_fix(audit->findings, "Add its nodes there in slurm.conf, or take %s.",
                     lists ? "it out of the partition's types" : "the partition out of the policy");
    } else if (lists && nodes > 0 && nodes != member->nodes) {
        findings_add(audit->findings, LEVEL_WARNING, "node_count",
                     "The partition %s has %s of the type %s, but the policy counts %" PRId64 ".",
                     partition->name, count_phrase(nodes, "node"), type->name, member->nodes);
        findings_fix(audit->findings,
                     "Write its types (line %d) as a map, with '%s: %" PRId64 "'" OR_MERGE ".",
                     partition->line, type->name, nodes);
    }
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
            findings_add(audit->findings, LEVEL_WARNING, "unlisted_type",
                         "The partition %s has %s of the type %s, which the policy does not list "
                         "there, so no job is planned for them.",
                         partition->name, count_phrase(types[i].nodes, "node"), type->name);
            findings_fix(audit->findings, "Add %s to its types on line %d" OR_MERGE ".", type->name,
                         partition->line);
        } else if (!partition_lists_types(partition) && owner->nodes > 0 &&
                   types[i].lightest <= owner->heaviest) {
            findings_add(audit->findings, LEVEL_WARNING, "node_weight",
                         "Nodes of the type %s have no higher Weight than the others in the "
                         "partition %s, so jobs that do not need them land on them.",
                         type->name, partition->name);
            findings_fix(audit->findings,
                         "Give those nodes Weight=%" PRId64 " or more in slurm.conf.",
                         owner->heaviest + 1);
        }
    }
}

static void report_hidden(struct audit *audit, const struct governed *partition)
{
    findings_add(audit->findings, LEVEL_WARNING, "hidden_nodes",
                 "Slurm hides cloud nodes that are powered down, and shows %zu of the %" PRId64
                 " in the partition %s. The others were not checked.",
                 partition->node_count, partition->live->total_nodes, partition->live->name);
    findings_fix(audit->findings, SHOW_CLOUD_REMEDY);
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
    bool unasked;          /* for its memory alone, though it could have run where it was */
    const char *otherwise; /* the fix that leaves Slurm as it is */
};

static void check_admission(struct audit *audit, const struct redirect *redirect, const char *noun,
                            const struct admission *from, const struct admission *to)
{
    char *source = admission_setting(from, noun);
    char *target = admission_setting(to, noun);
    if (admission_narrows(from, to))
        findings_add(audit->findings, redirect->unasked ? LEVEL_ERROR : LEVEL_WARNING,
                     "redirect_access",
                     "Jobs are moved from %s (%s) to %s (%s), which shuts some of them out.",
                     redirect->from->name, source, redirect->to->name, target);
    else if (admission_narrows(to, from))
        findings_add(audit->findings, LEVEL_WARNING, "redirect_access",
                     "Jobs are moved from %s (%s) to %s (%s), which lets in jobs that the first "
                     "would refuse.",
                     redirect->from->name, source, redirect->to->name, target);
    else
        return;
    findings_fix(audit->findings, "Set %s on the partition %s, or %s.", source, redirect->to->name,
                 redirect->otherwise);
}

static void check_max_time(struct audit *audit, const struct redirect *redirect)
{
    const struct live_partition *from = redirect->from;
    const struct live_partition *to = redirect->to;
    if (!from->max_time ||
        value_or(to->max_minutes, TIME_UNLIMITED) >= value_or(from->max_minutes, TIME_UNLIMITED))
        return;
    findings_add(audit->findings, LEVEL_WARNING, "redirect_time",
                 "Jobs are moved from %s (MaxTime=%s) to %s (MaxTime=%s), where a longer one is "
                 "refused or waits for ever.",
                 from->name, from->max_time, to->name, to->max_time);
    findings_fix(audit->findings, "Set MaxTime=%s on the partition %s, or %s.", from->max_time,
                 to->name, redirect->otherwise);
}

static void check_redirect(struct audit *audit, const struct live_partition *from,
                           const struct partition *target, bool unasked, const char *otherwise)
{
    const struct live_partition *to = snapshot_partition(audit->snapshot, target->name);
    if (!to)
        return;
    struct redirect redirect = {from, to, unasked, otherwise};
    findings_turn_to(audit->findings, "move", string_printf("%s to %s", from->name, to->name));
    check_admission(audit, &redirect, "Accounts", &from->accounts, &to->accounts);
    check_admission(audit, &redirect, "Qos", &from->qos, &to->qos);
    check_admission(audit, &redirect, "Groups", &from->groups, &to->groups);
    check_max_time(audit, &redirect);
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
        check_redirect(audit, governed->live, from->overflows[i].to, false,
                       string_printf("take it out of the overflow of %s", from->name));
    for (size_t i = 0; from->queue == from && i < cluster->type_count; i++) {
        const struct node_type *type = &cluster->types[i];
        const struct partition *twin = type->host == type ? node_type_reach(type, from) : NULL;
        bool unasked = twin && takes_redirects(cluster, type);
        if (!twin || twin == from || (!unasked && type->role != ROLE_GPU))
            continue;
        check_redirect(
            audit, governed->live, twin, unasked,
            string_printf("give %s a twin of its own%s", from->name,
                          unasked ? ", or write 'role: by_request' in the target's type" : ""));
    }
}

static bool is_left_out_on_purpose(const struct cluster *cluster, const char *name)
{
    for (size_t i = 0; i < cluster->ungoverned.count; i++) {
        if (strcmp(cluster->ungoverned.names[i], name) == 0)
            return true;
    }
    return false;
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
        if (overlaps && !is_governed(audit, name) && !is_left_out_on_purpose(audit->cluster, name))
            short_list_add(&open, name);
    }
    if (open.count == 0)
        return;
    findings_add(audit->findings, LEVEL_ADVICE, "ungoverned_partition",
                 "The policy does not name %s, so jobs there use its nodes at any ratio.",
                 short_list_phrase(&open, "partition"));
    findings_fix(audit->findings, "If that is meant, list each under the cluster's 'ungoverned'. "
                                  "If not, add each to the policy" OR_MERGE ".");
}

/* Takes in the warning, if there is one, of a check that resplan init makes too. */
static void add_shared(struct audit *audit, const struct remarks *found)
{
    if (found->count == 0)
        return;
    findings_turn_to(audit->findings, "cluster", audit->cluster->name);
    findings_add(audit->findings, found->items->level, found->items->code, "%s",
                 found->items->text);
    findings_fix(audit->findings, "%s", found->items->remedy);
}

void audit_jobstats(struct audit *audit, const struct slurm_source *source)
{
    struct remarks found = {0};
    if (audit->cluster)
        jobstats_warn(audit->cluster, source, &found);
    add_shared(audit, &found);
}

void audit_partitions(struct audit *audit)
{
    const struct cluster *cluster = audit->cluster;
    check_default(audit);
    check_ungoverned(audit);
    for (size_t i = 0; i < cluster->partition_count; i++) {
        findings_turn_to(audit->findings, "partition", cluster->partitions[i].name);
        if (!snapshot_partition(audit->snapshot, cluster->partitions[i].name))
            report_missing(audit, &cluster->partitions[i]);
    }
    for (size_t i = 0; i < audit->partition_count; i++) {
        const struct governed *partition = &audit->partitions[i];
        findings_turn_to(audit->findings, "partition", partition->policy->name);
        if (partition->hides_nodes)
            report_hidden(audit, partition);
        check_members(audit, partition);
        check_redirects(audit, partition);
    }
    struct remarks found = {0};
    default_memory_warn(cluster, audit->snapshot, &found);
    add_shared(audit, &found);
}
