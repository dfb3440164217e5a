/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan check: is a policy file sound, and does it fit the running cluster?
 *
 * With --live, an audit pairs the policy's partitions and node types with Slurm's. Each file of
 * this folder compares one subject, and records what differs as a mismatch with its figures.
 * words.c and the other *_words.c turn those into remarks, each with its fix. */
#include "cli/cmd/check/audit.h"
#include "cli/cmd/command.h"
#include "cli/print/remark_output.h"
#include "cli/site/jobstats.h"
#include "cli/slurm/conf.h"
#include "cli/util/json.h"
#include "cli/util/memory.h"
#include "cli/util/output.h"

#include <string.h>

/* Like mismatches make one remark, which names what else it holds for. */
struct likes {
    struct mismatch_words words;
    const char *noun;
    const char *last_subject;
    struct short_list others;
};

static bool is_alike(const struct likes *likes, const struct mismatch_words *words,
                     const char *noun)
{
    return likes->words.level == words->level && strcmp(likes->words.code, words->code) == 0 &&
           strcmp(likes->words.format, words->format) == 0 && strcmp(likes->noun, noun) == 0;
}

static const struct remarks *audit_remarks(const struct audit *audit)
{
    struct likes *all = allocate(audit->mismatch_count, sizeof(*all));
    struct likes *end = all;
    for (size_t i = 0; i < audit->mismatch_count; i++) {
        const struct mismatch *mismatch = &audit->mismatches[i];
        struct mismatch_words words = {0};
        word_policy_mismatch(&words, audit, mismatch);
        word_charge_mismatch(&words, audit, mismatch);
        word_slurm_mismatch(&words, audit, mismatch);
        struct likes *likes = all;
        while (likes < end && !is_alike(likes, &words, mismatch->noun))
            likes++;
        if (likes == end)
            *end++ = (struct likes){words, .noun = mismatch->noun};
        else if (strcmp(likes->last_subject, mismatch->subject) != 0)
            short_list_add(&likes->others, mismatch->subject);
        likes->last_subject = mismatch->subject;
    }
    struct remarks *remarks = allocate(1, sizeof(*remarks));
    for (const struct likes *likes = all; likes < end; likes++) {
        const char *more = likes->others.count == 0
                               ? ""
                               : string_printf(" Likewise for %s.",
                                               short_list_phrase(&likes->others, likes->noun));
        remarks_add(remarks, likes->words.level, likes->words.code, "%s%s", likes->words.text,
                    more);
        remarks_remedy(remarks, "%s", likes->words.fix);
    }
    return remarks;
}

/* Whether all that fails the check is a step of setting Slurm up, and no fault of the policy. */
static bool only_awaits_slurm(const struct remarks *remarks)
{
    static const char steps[] = "plugin_not_listed,plugin_not_found,plugin_release,"
                                "plugin_unreadable,max_mem_per_cpu,billing_weights,priority_type,"
                                "priority_flags";
    enum note_level failing = remarks_count(remarks, LEVEL_ERROR) > 0 ? LEVEL_ERROR : LEVEL_WARNING;
    for (size_t i = 0; i < remarks->count; i++) {
        if (remarks->items[i].level == failing && !list_has(steps, remarks->items[i].code))
            return false;
    }
    return true;
}

/* They are there to be copied, so they are never wrapped. */
static void print_conf_lines(const struct audit *audit)
{
    if (audit->line_count == 0)
        return;
    putchar('\n');
    print_paragraph(
        stdout, STYLE_BOLD,
        "Set these in slurm.conf, where ... is the rest of a partition's line. Then %s.",
        config_has_basic_priority(&audit->snapshot->config) ? "restart slurmctld"
                                                            : "run 'scontrol reconfigure'");
    for (size_t i = 0; i < audit->line_count; i++) {
        const struct conf_line *line = &audit->lines[i];
        if (line->partition)
            printf("    PartitionName=%s ... %s\n", line->partition, line->setting);
        else
            printf("    %s\n", line->setting);
    }
}

static void print_audit_as_text(const struct site *site, const struct audit *audit,
                                const struct remarks *remarks, bool passed)
{
    bool awaits = !passed && only_awaits_slurm(remarks);
    const char *verdict = awaits ? "Not ready:" : "Mismatch:";
    print_paragraph(
        stdout, passed ? STYLE_GOOD : STYLE_BAD, "%s %s %s the cluster %s%s: %s, %s.",
        passed ? "OK:" : verdict, site->source, passed || awaits ? "fits" : "does not fit",
        audit->snapshot->config.cluster_name, awaits ? ", but Slurm is not yet set up for it" : "",
        count_phrase(remarks_count(remarks, LEVEL_ERROR), "error"),
        count_phrase(remarks_count(remarks, LEVEL_WARNING), "warning"));
    if (audit->probe_count > 0)
        print_paragraph(stdout, STYLE_PLAIN, "Planned %s; no job was submitted.",
                        count_phrase(audit->probe_count, "probing request"));
    if (audit->cluster && modes_phrase(audit->cluster))
        print_paragraph(stdout, STYLE_PLAIN, "The policy %s%s.", modes_phrase(audit->cluster),
                        audit->rewrites ? "" : ", which needs no plugin");
    remarks_print_all(stdout, remarks, NULL);
    print_conf_lines(audit);
    site_print_fallback(site);
}

static void print_audit_as_json(const struct site *site, const struct audit *audit,
                                const struct remarks *remarks, bool passed)
{
    json_t *object = json_object();
    put(object, "status", string_json(passed ? outcome_name(OUTCOME_OK) : "mismatch"));
    put(object, "cluster", string_json(audit->snapshot->config.cluster_name));
    put(object, "slurm_version", string_json(audit->snapshot->config.version));
    put(object, "probes", count_json(audit->probe_count));
    json_t *modes = json_object();
    for (size_t i = 0; i < audit->partition_count; i++) {
        const struct partition *partition = audit->partitions[i].policy;
        put(modes, partition->name, string_json(policy_mode_words[partition->mode]));
    }
    put(object, "modes", modes);
    json_t *lines = json_array();
    for (size_t i = 0; i < audit->line_count; i++)
        append(lines, json_pack("{s:o, s:o}", "partition", string_json(audit->lines[i].partition),
                                "setting", string_json(audit->lines[i].setting)));
    put(object, "slurm_conf", lines);
    remarks_add_to_json(remarks, UNSET, object);
    site_add_to_json(site, object);
    print_json(object);
}

/* A policy of one cluster is surely meant for this one, so the rest can be checked all the same. */
static const struct cluster *choose_cluster(struct audit *audit, const struct policy *policy)
{
    const char *name = audit->snapshot->config.cluster_name;
    const struct cluster *cluster = policy_find_cluster(policy, name);
    if (cluster)
        return cluster;
    audit_add(audit, (struct mismatch){.kind = CLUSTER_NAME});
    return policy->cluster_count > 1 ? NULL : policy->clusters;
}

static void pair_partitions(struct audit *audit)
{
    const struct snapshot *snapshot = audit->snapshot;
    audit->partitions = allocate(audit->cluster->partition_count, sizeof(*audit->partitions));
    for (size_t p = 0; p < audit->cluster->partition_count; p++) {
        const struct partition *policy = &audit->cluster->partitions[p];
        const struct live_partition *live = snapshot_partition(snapshot, policy->name);
        if (!live)
            continue;
        struct governed pair = {policy, live, .settings = snapshot_settings(snapshot, live)};
        for (size_t i = 0; i < snapshot->node_count; i++) {
            if (!list_has(snapshot->nodes[i].partitions, live->name))
                continue;
            pair.nodes = array_grow(pair.nodes, pair.node_count, sizeof(*pair.nodes));
            pair.nodes[pair.node_count++] = i;
        }
        pair.hides_nodes =
            snapshot_hides_cloud(snapshot) && live->total_nodes > (int64_t)pair.node_count;
        audit->partitions[audit->partition_count++] = pair;
    }
}

static void examine(struct audit *audit, const struct policy *policy, bool local)
{
    audit_turn_to(audit, "cluster", audit->snapshot->config.cluster_name);
    audit->cluster = choose_cluster(audit, policy);
    for (size_t i = 0; audit->cluster && i < audit->cluster->partition_count; i++) {
        const struct partition *partition = &audit->cluster->partitions[i];
        audit->rewrites |= partition->mode != MODE_BILL;
        audit->bills |= partition->mode == MODE_BILL && !partition->free;
    }
    audit_plugin(audit, local);
    if (!audit->cluster)
        return;
    audit->matches = nodes_match_types(audit->cluster, audit->snapshot);
    pair_partitions(audit);
    audit_settings(audit);
    audit_partitions(audit);
    audit_moves(audit);
    audit_billing(audit);
    audit_limits(audit);
    audit_nodes(audit);
    audit_probes(audit);
}

static bool run_audit(struct call *call, const struct site *site)
{
    const struct cluster *named =
        call->clusters ? site_cluster(site, call->clusters, &call->failure) : NULL;
    struct slurm_source source = {.from = call_option(call, "from"),
                                  .cluster = named ? named->name : NULL};
    struct snapshot snapshot;
    if ((call->clusters && !named) ||
        !snapshot_take(&snapshot, &source, SNAPSHOT_ALL, SNAPSHOT_ALL, &call->failure))
        return false;

    struct audit audit = {.snapshot = &snapshot, .is_saved = source.from != NULL};
    examine(&audit, site->policy, !source.from && slurm_is_local(snapshot.config.cluster_name));
    if (!source.from)
        audit_in_force(&audit, source.cluster, call->policy);
    struct remarks of_jobstats = {0};
    if (audit.rewrites)
        jobstats_warn(audit.cluster, &source, &of_jobstats);
    audit_adopt(&audit, &of_jobstats, false);
    const struct remarks *remarks = audit_remarks(&audit);
    bool passed = remarks_count(remarks, LEVEL_ERROR) == 0 &&
                  (!call_option(call, "strict") || remarks_count(remarks, LEVEL_WARNING) == 0);
    if (call->json)
        print_audit_as_json(site, &audit, remarks, passed);
    else
        print_audit_as_text(site, &audit, remarks, passed);
    call->outcome = passed ? OUTCOME_OK : OUTCOME_REFUSED;
    return true;
}

static void print_as_json(const struct site *site)
{
    json_t *names = json_array();
    for (size_t i = 0; i < site->policy->cluster_count; i++)
        append(names, string_json(site->policy->clusters[i].name));
    json_t *object = outcome_json(OUTCOME_OK);
    put(object, "clusters", names);
    site_add_to_json(site, object);
    print_json(object);
}

static void print_as_text(const struct site *site)
{
    const struct policy *policy = site->policy;
    print_paragraph(stdout, STYLE_GOOD, "OK: %s is valid.", site->source);
    for (size_t i = 0; i < policy->cluster_count; i++) {
        const struct cluster *cluster = &policy->clusters[i];
        const char *modes = modes_phrase(cluster);
        print_paragraph(stdout, STYLE_PLAIN, "  %s%s: %s, %s%s%s", cluster->name,
                        cluster == policy->default_cluster ? " (default)" : "",
                        count_phrase((int64_t)cluster->type_count, "node type"),
                        count_phrase((int64_t)cluster->partition_count, "partition"),
                        modes ? "; " : "", modes ? modes : "");
    }
    site_print_fallback(site);
}

static bool run(struct call *call)
{
    struct site site;
    if (call->operand_count > 0)
        call->policy = call->operands[0];
    if (!(call_option(call, "from") ? site_open_offline : site_open)(&site, call->policy,
                                                                     &call->failure))
        return false;
    if (call_option(call, "live") || call_option(call, "from"))
        return run_audit(call, &site);
    struct cluster_list list;
    if (call->clusters && !site_clusters(&site, call->clusters, &list, &call->failure))
        return false;
    if (call->json)
        print_as_json(&site);
    else
        print_as_text(&site);
    return true;
}

const struct command check_command = {
    .name = "check",
    .summary = "check a policy file, and with --live whether it fits the cluster",
    .help = "Usage: resplan check [FILE] [--live] [--strict] [-M NAME] [--json]\n"
            "\n"
            "Reads a policy as the plugin would. Exits 0 if it is valid, and else 3 with the\n"
            "file, line and fix. Without FILE it checks the policy that a preview would use.\n"
            "With -M the policy must also name that cluster.\n"
            "\n"
            "  --live         also hold it against the running cluster: compare the two,\n"
            "                 and plan requests for every shape of node, submitting none.\n"
            "                 Names each mismatch with its fix. Exits 1 if one is an error.\n"
            "                 For 'mode: bill', gives the lines that slurm.conf lacks.\n"
            "  --strict       exit 1 for a warning too\n"
            "  --from SAVED   as --live, from saved output; see resplan init --help\n",
    .operands_max = 1,
    .options = {"live", "strict", "from="},
    .run = run,
};
