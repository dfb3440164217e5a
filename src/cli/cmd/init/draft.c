/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Makes a draft: chooses the partitions that a policy can govern, finds the kinds of node in
 * each and its ratio, and says what an admin should know of them. docs/policy.md has the rules. */
#include "cli/cmd/init/init.h"
#include "cli/site/membership.h"
#include "cli/util/list.h"
#include "cli/util/memory.h"
#include "cli/util/names.h"
#include "cli/util/phrase.h"

#include <inttypes.h>
#include <string.h>

/* Why a policy cannot govern it, or NULL. */
static const char *obstacle(const struct snapshot *snapshot, const char *name, int64_t *shown)
{
    const char *cause = policy_is_name(name) ? NULL : "a policy cannot hold its name";
    *shown = 0;
    for (size_t i = 0; i < snapshot->node_count; i++) {
        const struct live_node *node = &snapshot->nodes[i];
        if (!list_has(node->partitions, name))
            continue;
        ++*shown;
        /* RealMemory is 1 where slurm.conf does not give it. */
        if (node->memory_mib <= node->cpus)
            cause = string_printf("its node %s has no RealMemory in slurm.conf", node->name);
    }
    return *shown > 0 ? cause : "Slurm shows no node in it";
}

static void choose_partitions(struct draft *draft, struct remarks *remarks)
{
    const struct snapshot *snapshot = draft->snapshot;
    struct short_list hiding = {0};
    draft->partitions = allocate(snapshot->partition_count, sizeof(*draft->partitions));
    for (size_t i = 0; i < snapshot->partition_count; i++) {
        const struct live_partition *live = &snapshot->partitions[i];
        if (name_list_has(&draft->ungoverned, live->name))
            continue;
        int64_t shown;
        const char *cause = obstacle(snapshot, live->name, &shown);
        bool hides = shown < live->total_nodes && snapshot_hides_cloud(snapshot);
        if (hides)
            short_list_add(&hiding, live->name);
        if (cause) {
            remarks_add(remarks, LEVEL_WARNING, "partition_left_out",
                        "The partition %s is left out, since %s.", live->name, cause);
            continue;
        }
        struct partition *partition = &draft->partitions[draft->partition_count++];
        *partition = snapshot_settings(snapshot, live);
        partition->mode = hides ? MODE_WARN : MODE_ENFORCE;
    }
    if (hiding.count == 0)
        return;
    remarks_add(remarks, LEVEL_WARNING, "hidden_nodes",
                "Slurm hides powered-down cloud nodes of the %s. Jobs that need them would be "
                "refused, so the policy only warns there.",
                short_list_phrase(&hiding, "partition"));
    remarks_remedy(remarks, "%s. Then run 'resplan init --merge', and delete 'mode: warn'.",
                   SHOW_CLOUD_REMEDY);
}

static struct node_set governed_nodes(const struct draft *draft)
{
    struct node_set set = {0};
    for (size_t i = 0; i < draft->snapshot->node_count; i++) {
        const struct live_node *node = &draft->snapshot->nodes[i];
        size_t p = 0;
        while (p < draft->partition_count && !list_has(node->partitions, draft->partitions[p].name))
            p++;
        if (p < draft->partition_count)
            node_set_add(&set, node);
    }
    return set;
}

static void list_members(const struct draft *draft, struct partition *partition)
{
    struct member *members = allocate(draft->kind_count, sizeof(*members));
    partition->members = members;
    for (const struct kind *kind = draft->kinds; kind < draft->kinds + draft->kind_count; kind++) {
        int64_t count = 0;
        for (size_t i = 0; i < kind->set.count; i++)
            count += list_has(kind->set.nodes[i]->partitions, partition->name);
        if (count > 0)
            members[partition->member_count++] = (struct member){&kind->type, count};
    }
}

/* A MaxMemPerCPU that the nodes can honour is the ratio that the site chose. The planner charges
 * by no ratio outside the range of the partition's types, so none is written. */
static int64_t choose_ratio(const struct draft *draft, const struct partition *partition)
{
    size_t count = partition->member_count;
    struct member *sorted = allocate(count, sizeof(*sorted));
    memcpy(sorted, partition->members, count * sizeof(*sorted));
    int64_t median = members_median(sorted, count)->mem_per_cpu_mib;
    int64_t chosen = max_mem_per_cpu_mib(draft->snapshot, partition->name);
    if (chosen == 0 || chosen > sorted[count - 1].type->mem_per_cpu_mib)
        return median;
    return count_max(chosen, sorted->type->mem_per_cpu_mib);
}

/* Warns once of the partitions whose MaxMemPerCPU is `above` their ratio, or else below it.
 * Those that the policy already has are skipped, since their ratios are the admin's. */
static void warn_of_lost_ratios(const struct draft *draft, bool above, struct remarks *remarks)
{
    const struct partition *first = NULL;
    struct short_list others = {0};
    for (size_t i = 0; i < draft->partition_count; i++) {
        const struct partition *each = &draft->partitions[i];
        int64_t mib = max_mem_per_cpu_mib(draft->snapshot, each->name);
        if (mib == 0 || mib == each->mem_per_cpu_mib || above != (mib > each->mem_per_cpu_mib) ||
            (draft->known && partition_named(draft->known, each->name)))
            continue;
        if (first)
            short_list_add(&others, each->name);
        else
            first = each;
    }
    if (!first)
        return;
    int64_t site_mib = max_mem_per_cpu_mib(draft->snapshot, first->name);
    const char *cause =
        above ? "none of its node types gives that much"
              : "a node type has one ratio, and other partitions allow more on the same nodes";
    const char *likewise = others.count > 0 ? string_printf(" Nor is it kept in the %s.",
                                                            short_list_phrase(&others, "partition"))
                                            : "";
    remarks_add(remarks, LEVEL_WARNING, "ratio_not_kept",
                "The partition %s has MaxMemPerCPU=%" PRId64
                ", but its jobs will pay by %s a CPU, since %s.%s",
                first->name, site_mib, size_phrase(first->mem_per_cpu_mib), cause, likewise);
    if (above)
        remarks_remedy(remarks, "Expect jobs that ask for more than that a CPU to get more CPUs. "
                                "With 'mode: warn' in the partition, the log shows which.");
    else
        remarks_remedy(
            remarks,
            "To keep it, write 'mem_per_cpu: %s' in the partition and in its types. Jobs "
            "on those nodes can then pay by it in the other partitions too.",
            size_phrase(site_mib));
}

static void warn_of_uncounted_memory(const struct draft *draft, struct remarks *remarks)
{
    const struct snapshot *snapshot = draft->snapshot;
    struct short_list found = {0};
    const char *setting = NULL;
    for (size_t i = 0; i < draft->partition_count; i++) {
        const char *name = draft->partitions[i].name;
        const char *in_force = snapshot_partition(snapshot, name)->settings.select_parameters;
        if (!in_force || strcmp(in_force, "NONE") == 0)
            in_force = snapshot->config.settings.select_parameters;
        if (in_force && !strcasestr(in_force, "MEMORY")) {
            short_list_add(&found, name);
            setting = in_force;
        }
    }
    if (!setting)
        return;
    remarks_add(remarks, LEVEL_WARNING, "memory_not_consumable",
                "Slurm does not count memory in the %s (SelectTypeParameters=%s). Jobs there pay "
                "CPUs for the memory that they ask for, but none is set aside for them.",
                short_list_phrase(&found, "partition"), setting);
    remarks_remedy(remarks, "Use CR_Core_Memory or CR_CPU_Memory in slurm.conf.");
}

static bool is_lean(const struct node_type *type, int64_t ratio_mib)
{
    return with_slack(type->mem_per_cpu_mib) < ratio_mib;
}

/* Marks the kinds that lack a feature, where one would keep jobs off the partition's lean nodes. */
static bool mark_unsteered(const struct draft *draft, const struct partition *partition,
                           bool *marks)
{
    const struct partition *known =
        draft->known ? partition_named(draft->known, partition->name) : NULL;
    int64_t ratio_mib = (known ? known : partition)->mem_per_cpu_mib;
    const struct member *end = partition->members + partition->member_count;
    bool has_lean = false;
    bool marked = false;
    for (const struct member *member = partition->members; member < end; member++)
        has_lean |= is_lean(member->type, ratio_mib) && !partition->whole_nodes;
    for (const struct member *member = partition->members; has_lean && member < end; member++) {
        if (!member->type->feature && !is_lean(member->type, ratio_mib))
            marked = marks[(const struct kind *)member->type - draft->kinds] = true;
    }
    return marked;
}

static const char *unused_feature(const struct snapshot *snapshot, const char *name)
{
    for (size_t i = 0; i < snapshot->node_count; i++) {
        if (list_has(snapshot->nodes[i].features, name))
            return string_printf("type_%.59s", name);
    }
    return name;
}

/* One line for each set of the kind's nodes that have the same features now. */
static void add_feature_lines(struct string *lines, const struct kind *kind, const char *feature)
{
    bool *done = allocate(kind->set.count, sizeof(*done));
    for (size_t first = 0; first < kind->set.count; first++) {
        const char *features = kind->set.nodes[first]->features;
        struct node_set alike = {0};
        for (size_t i = first; !done[first] && i < kind->set.count; i++) {
            const char *others = kind->set.nodes[i]->features;
            if (list_within(features, others) && list_within(others, features)) {
                node_set_add(&alike, kind->set.nodes[i]);
                done[i] = i > first;
            }
        }
        if (alike.count > 0)
            string_join(lines, "\n", "NodeName=%s Features=%s%s%s",
                        node_set_names(alike, SIZE_MAX).names[0], features ? features : "",
                        features ? "," : "", feature);
    }
}

static void advise_features(const struct draft *draft, struct remarks *remarks)
{
    bool *marks = allocate(draft->kind_count, sizeof(*marks));
    struct short_list partitions = {0};
    for (size_t i = 0; i < draft->partition_count; i++) {
        if (mark_unsteered(draft, &draft->partitions[i], marks))
            short_list_add(&partitions, draft->partitions[i].name);
    }
    if (partitions.count == 0)
        return;
    struct string lines = {0};
    for (size_t i = 0; i < draft->kind_count; i++) {
        const struct kind *kind = &draft->kinds[i];
        if (marks[i])
            add_feature_lines(&lines, kind, unused_feature(draft->snapshot, kind->type.name));
    }
    struct remark *remark = remarks_add(
        remarks, LEVEL_ADVICE, "add_features",
        "In the %s, a job may land on a node with less memory a CPU than it paid for. To keep it "
        "off those, put these Features on the nodes' lines in slurm.conf, restart slurmctld, and "
        "run 'resplan init --merge':",
        short_list_phrase(&partitions, "partition"));
    remark->fix = string_end(&lines);
}

void draft_make(struct draft *draft, struct remarks *remarks)
{
    choose_partitions(draft, remarks);
    draft_sort_nodes(draft, governed_nodes(draft));
    draft_name_kinds(draft);
    for (size_t i = 0; i < draft->partition_count; i++) {
        struct partition *partition = &draft->partitions[i];
        list_members(draft, partition);
        partition->mem_per_cpu_mib = choose_ratio(draft, partition);
    }
    warn_of_lost_ratios(draft, true, remarks);
    warn_of_lost_ratios(draft, false, remarks);
    warn_of_uncounted_memory(draft, remarks);
    advise_features(draft, remarks);
}
