/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan status: what is the controller's plugin doing? */
#include "cli/cmd/command.h"
#include "cli/cmd/status/report.h"
#include "cli/site/site.h"
#include "cli/slurm/conf.h"
#include "cli/slurm/snapshot.h"

#include <string.h>

/* Tells a plugin that is absent, which is an answer, from one that could not be asked. */
static bool explain_silence(struct call *call, struct report *report)
{
    bool reached = strcmp(call->failure.remark.code, "plugin_silent") == 0;
    if (!reached && strcmp(call->failure.remark.code, "question_refused") != 0)
        return false;
    struct snapshot snapshot;
    struct slurm_source source = {.cluster = call->clusters};
    if (!snapshot_take(&snapshot, &source, SNAPSHOT_CONFIG, SNAPSHOT_CONFIG, &call->failure))
        return false;
    if (plugin_is_listed(snapshot.config.submit_plugins))
        return reached && fail(&call->failure, OUTCOME_ERROR, "plugin_too_old",
                               "The plugin is loaded on %s, but is a release that cannot be asked. "
                               "Install this release's plugin, and restart slurmctld.",
                               snapshot.config.cluster_name);
    report->found.status.cluster = snapshot.config.cluster_name;
    remarks_add(&report->found.faults, LEVEL_ERROR, "plugin_not_listed",
                "JobSubmitPlugins does not list resplan, so no job is planned.");
    remarks_remedy(&report->found.faults,
                   "Add resplan to the end of JobSubmitPlugins in slurm.conf, and restart "
                   "slurmctld.");
    return true;
}

static bool run(struct call *call)
{
    bool prometheus = call_option(call, "prometheus");
    if (prometheus && call->json)
        return call_misused(call, "--prometheus and --json are two forms of output; give one.");
    if (call->clusters && (!policy_is_name(call->clusters) || !strcasecmp(call->clusters, "all")))
        return call_misused(call, "-M takes one cluster here, by its ClusterName.");

    struct report report = {0};
    report.loaded = in_force_compare(&report.found, call->clusters, site_policy_path(call->policy),
                                     true, &call->failure);
    if (!report.loaded && !explain_silence(call, &report)) {
        const char *name = call->clusters ? call->clusters : slurm_conf_value("ClusterName");
        if (prometheus)
            report_print_prometheus(NULL, string_safe(name));
        return false;
    }
    const struct plugin_status *status = &report.found.status;
    const struct policy *policy = report.loaded ? question_policy(status, &call->failure) : NULL;
    report.cluster = policy ? policy_find_cluster(policy, status->cluster) : NULL;
    if (prometheus)
        report_print_prometheus(&report, status->cluster);
    else if (call->json)
        report_print_json(&report);
    else
        report_print_text(&report);
    call->outcome = report.found.faults.count > 0 ? OUTCOME_REFUSED : OUTCOME_OK;
    return true;
}

const struct command status_command = {
    .name = "status",
    .summary = "show what the controller's plugin is doing",
    .help = "Usage: resplan status [-M NAME] [--policy FILE] [--json | --prometheus]\n"
            "\n"
            "Asks the controller's plugin for its version and mode, the hash of the policy in\n"
            "force, its last failed reload, and how many jobs it has planned, raised,\n"
            "redirected, refused, or left to Slurm as larger than any node in the policy.\n"
            "Any user may ask, and no job is made.\n"
            "\n"
            "Exits 1 if the plugin is not loaded, its last reload failed, or this host's\n"
            "policy is not the one in force; 3 if the plugin cannot be asked.\n"
            "\n"
            "  --policy FILE  compare this file with the policy in force\n"
            "  --prometheus   print metrics, as for node_exporter's textfile collector\n",
    .options = {"prometheus"},
    .run = run,
};
