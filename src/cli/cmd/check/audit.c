/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/check/audit.h"

#include "cli/print/remark_output.h"
#include "cli/slurm/conf.h"
#include "cli/util/json.h"
#include "cli/util/list.h"
#include "cli/util/memory.h"
#include "cli/util/output.h"
#include "cli/util/phrase.h"

#include <string.h>

static void print_as_text(const struct site *site, const struct audit *audit, bool passed)
{
    const struct remarks *remarks = &audit->findings->remarks;
    print_paragraph(stdout, passed ? STYLE_GOOD : STYLE_BAD, "%s %s %s the cluster %s: %s, %s.",
                    passed ? "OK:" : "Mismatch:", site->source, passed ? "fits" : "does not fit",
                    audit->snapshot->config.cluster_name,
                    count_phrase(remarks_count(remarks, LEVEL_ERROR), "error"),
                    count_phrase(remarks_count(remarks, LEVEL_WARNING), "warning"));
    if (audit->cluster) {
        print_paragraph(stdout, STYLE_PLAIN, "Planned %s in %s; no job was submitted.",
                        count_phrase(audit->probe_count, "probing request"),
                        count_phrase((int64_t)audit->partition_count, "partition"));
        if (modes_phrase(audit->cluster))
            print_paragraph(stdout, STYLE_PLAIN, "The policy %s.", modes_phrase(audit->cluster));
    }
    remarks_print_all(stdout, remarks, NULL);
    site_print_fallback(site);
}

static void print_as_json(const struct site *site, const struct audit *audit, bool passed)
{
    json_t *object = json_object();
    put(object, "status", string_json(passed ? outcome_name(OUTCOME_OK) : "mismatch"));
    put(object, "cluster", string_json(audit->snapshot->config.cluster_name));
    put(object, "slurm_version", string_json(audit->snapshot->config.version));
    put(object, "probes", count_json(audit->probe_count));
    json_t *modes = json_object();
    for (size_t i = 0; i < audit->partition_count; i++) {
        const struct partition *partition = audit->partitions[i].policy;
        put(modes, partition->name, string_json(partition->mode == MODE_WARN ? "warn" : "enforce"));
    }
    put(object, "modes", modes);
    remarks_add_to_json(&audit->findings->remarks, UNSET, object);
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
    findings_add(audit->findings, LEVEL_ERROR, "cluster_name",
                 "ClusterName is %s, and the policy has no cluster of that name, so the plugin "
                 "cannot use it.",
                 name);
    if (policy->cluster_count > 1) {
        findings_fix(audit->findings, "Add %s under clusters; resplan init writes its entry.",
                     name);
        return NULL;
    }
    findings_fix(audit->findings, "On line %d, rename %s to %s.", policy->clusters->line,
                 policy->clusters->name, name);
    return policy->clusters;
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

void audit_unanswered(struct audit *audit, const char *entity, const char *what)
{
    findings_turn_to(audit->findings, "check", what);
    findings_add(audit->findings, LEVEL_ADVICE, "accounts_not_checked",
                 "sacctmgr gave no answer, so %s were not checked.", what);
    findings_fix(audit->findings, "Run this again where `sacctmgr show %s` works.", entity);
}

static void examine(struct audit *audit, const struct policy *policy, bool local)
{
    findings_turn_to(audit->findings, "cluster", audit->snapshot->config.cluster_name);
    audit->cluster = choose_cluster(audit, policy);
    audit_plugin(audit, local);
    if (!audit->cluster)
        return;
    audit->matches = nodes_match_types(audit->cluster, audit->snapshot);
    pair_partitions(audit);
    audit_settings(audit);
    audit_partitions(audit);
    audit_moves(audit);
    audit_fill(audit);
    audit_nodes(audit);
    audit_probes(audit);
}

bool audit_run(struct call *call, const struct site *site)
{
    const struct cluster *named =
        call->clusters ? site_cluster(site, call->clusters, &call->failure) : NULL;
    struct slurm_source source = {.from = call_option(call, "from"),
                                  .cluster = named ? named->name : NULL};
    struct snapshot snapshot;
    if ((call->clusters && !named) ||
        !snapshot_take(&snapshot, &source, SNAPSHOT_ALL, SNAPSHOT_ALL, &call->failure))
        return false;

    struct findings findings = {0};
    struct audit audit = {
        .snapshot = &snapshot, .findings = &findings, .is_saved = source.from != NULL};
    examine(&audit, site->policy, !source.from && slurm_is_local(snapshot.config.cluster_name));
    if (!source.from)
        audit_in_force(&audit, source.cluster, call->policy);
    audit_jobstats(&audit, &source);
    const struct remarks *remarks = findings_end(&findings);
    bool passed = remarks_count(remarks, LEVEL_ERROR) == 0 &&
                  (!call_option(call, "strict") || remarks_count(remarks, LEVEL_WARNING) == 0);
    if (call->json)
        print_as_json(site, &audit, passed);
    else
        print_as_text(site, &audit, passed);
    call->outcome = passed ? OUTCOME_OK : OUTCOME_REFUSED;
    return true;
}
