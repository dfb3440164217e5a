/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/check/audit.h"

#include "cli/answer/remark_output.h"
#include "cli/slurm/conf.h"
#include "cli/util/json.h"
#include "cli/util/output.h"
#include "cli/util/phrase.h"

static void print_as_text(const struct site *site, const struct audit *audit, bool passed)
{
    const struct live_config *config = &audit->snapshot->config;
    print_paragraph(stdout, passed ? STYLE_GOOD : STYLE_BAD, "%s %s %s the cluster %s: %s, %s.",
                    passed ? "OK:" : "Mismatch:", site->source, passed ? "fits" : "does not fit",
                    config->cluster_name,
                    count_phrase(remarks_count(audit->remarks, LEVEL_ERROR), "error"),
                    count_phrase(remarks_count(audit->remarks, LEVEL_WARNING), "warning"));
    remarks_print_all(stdout, audit->remarks, NULL);
    site_print_fallback(site);
}

static void print_as_json(const struct site *site, const struct audit *audit, bool passed)
{
    json_t *object = json_object();
    put(object, "status", string_json(passed ? outcome_name(OUTCOME_OK) : "mismatch"));
    put(object, "cluster", string_json(audit->snapshot->config.cluster_name));
    put(object, "slurm_version", string_json(audit->snapshot->config.version));
    remarks_add_to_json(audit->remarks, UNSET, object);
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
    remarks_add(audit->remarks, LEVEL_ERROR, "cluster_name",
                "ClusterName is %s, and the policy has no cluster of that name, so the plugin "
                "cannot use it.",
                name);
    if (policy->cluster_count > 1) {
        remarks_remedy(audit->remarks, "Add %s under clusters; resplan init writes its entry.",
                       name);
        return NULL;
    }
    remarks_remedy(audit->remarks, "On line %d, rename %s to %s.", policy->clusters->line,
                   policy->clusters->name, name);
    return policy->clusters;
}

static void examine(struct audit *audit, const struct policy *policy, bool local)
{
    audit->cluster = choose_cluster(audit, policy);
    audit_plugin(audit, local);
    if (!audit->cluster)
        return;
    audit->matches = nodes_match_types(audit->cluster, audit->snapshot);
    audit_settings(audit);
    audit_partitions(audit);
    audit_nodes(audit);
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

    struct remarks remarks = {0};
    struct audit audit = {.snapshot = &snapshot, .remarks = &remarks};
    examine(&audit, site->policy, !source.from && slurm_is_local(snapshot.config.cluster_name));
    bool passed = remarks_count(&remarks, LEVEL_ERROR) == 0 &&
                  (!call_option(call, "strict") || remarks_count(&remarks, LEVEL_WARNING) == 0);
    if (call->json)
        print_as_json(site, &audit, passed);
    else
        print_as_text(site, &audit, passed);
    call->outcome = passed ? OUTCOME_OK : OUTCOME_REFUSED;
    return true;
}
