/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan status: what is the controller's plugin doing? */
#include "cli/cmd/command.h"
#include "cli/print/remark_output.h"
#include "cli/site/in_force.h"
#include "cli/site/site.h"
#include "cli/slurm/snapshot.h"
#include "cli/util/grid.h"
#include "cli/util/json.h"

#include <inttypes.h>
#include <string.h>

struct status_report {
    bool loaded;     /* if not, `found` has only its faults and the cluster's name */
    bool only_bills; /* it is not loaded, and by this host's policy need not be */
    struct in_force found;
    const struct cluster *cluster; /* NULL where the controller gave no policy */
};

static const char *const tally_words[] = {"planned", "raised", "redirected", "refused",
                                          "left_to_slurm"};

static void add_row(struct grid *grid, const char *label, const char *words)
{
    grid_row(grid, STYLE_PLAIN);
    grid_cell(grid, "%s", label);
    grid_cell(grid, "%s", words);
}

static const char *jobs_phrase(const int64_t *jobs)
{
    int64_t left = jobs[TALLY_LEFT_TO_SLURM];
    return string_printf(
        "%" PRId64 " planned (%" PRId64 " raised, %" PRId64 " redirected), %" PRId64 " refused%s",
        jobs[TALLY_PLANNED], jobs[TALLY_RAISED], jobs[TALLY_REDIRECTED], jobs[TALLY_REFUSED],
        left ? string_printf(", %" PRId64 " left to Slurm", left) : "");
}

static const char *copy_phrase(const struct in_force *found)
{
    if (!found->path)
        return "has no policy file";
    return string_printf("%s %s", found->path,
                         !found->local_hash ? "cannot be read"
                         : found->differs   ? "differs"
                                            : "is the same");
}

static const char *reload_phrase(const struct plugin_status *status)
{
    if (!status->failed_at)
        return "none";
    return string_printf("%s%s", moment_phrase(status->failed_at),
                         status->failing ? "" : ", since mended");
}

static bool is_in_use(const struct status_report *report, enum mode mode)
{
    const char *word = report->found.status.mode;
    return report->cluster
               ? cluster_has_mode(report->cluster, mode)
               : strcmp(word, "mixed") == 0 || strcmp(word, policy_mode_words[mode]) == 0;
}

static void print_facts(const struct status_report *report)
{
    const struct plugin_status *status = &report->found.status;
    bool by_partition = report->cluster && strcmp(status->mode, "mixed") == 0;
    struct grid *grid = grid_create("ll");
    add_row(grid, "Mode", by_partition ? modes_phrase(report->cluster) : status->mode);
    add_row(grid, "Policy",
            string_printf("%s, loaded %s", status->hash, moment_phrase(status->loaded_at)));
    add_row(grid, "This host", copy_phrase(&report->found));
    add_row(grid, "Failed reload", reload_phrase(status));
    add_row(grid, "Counting since", moment_phrase(status->started_at));
    for (enum mode mode = MODE_ENFORCE; mode <= MODE_WARN; mode++) {
        const int64_t *jobs = status->jobs[mode];
        if (jobs[TALLY_PLANNED] || jobs[TALLY_REFUSED] || jobs[TALLY_LEFT_TO_SLURM] ||
            is_in_use(report, mode))
            add_row(grid, mode == MODE_WARN ? "Only warned" : "Jobs", jobs_phrase(jobs));
    }
    grid_print(grid);
}

static void report_print_text(const struct status_report *report)
{
    const struct in_force *found = &report->found;
    bool well = found->faults.count == 0;
    if (report->loaded) {
        print_paragraph(stdout, well ? STYLE_GOOD : STYLE_BAD,
                        "%s the plugin %s is loaded on %s%s.",
                        well ? "OK:" : "Fault:", found->status.version, found->status.cluster,
                        well                    ? ""
                        : found->status.failing ? ", but its last reload failed"
                                                : ", but see this host's policy");
        print_facts(report);
    } else if (report->only_bills) {
        print_paragraph(stdout, well ? STYLE_GOOD : STYLE_BAD,
                        "%s %s only bills, by %s, and so needs no plugin. To see that Slurm's "
                        "weights match, run: resplan check --live",
                        well ? "OK:" : "Fault:", found->status.cluster, found->path);
    } else {
        print_paragraph(stdout, STYLE_BAD, "Fault: the plugin is not loaded on %s.",
                        found->status.cluster);
    }
    remarks_print_all(stdout, &found->faults, NULL);
}

static json_t *modes_json(const struct cluster *cluster)
{
    if (!cluster)
        return json_null();
    json_t *modes = json_object();
    for (size_t i = 0; i < cluster->partition_count; i++)
        put(modes, cluster->partitions[i].name,
            string_json(policy_mode_words[cluster->partitions[i].mode]));
    return modes;
}

static json_t *failed_reload_json(const struct plugin_status *status)
{
    if (!status->failed_at)
        return json_null();
    json_t *object = json_object();
    put(object, "at", count_json(status->failed_at));
    put(object, "line", count_json(status->failed_line ? status->failed_line : UNSET));
    put(object, "text", string_json(status->failure));
    put(object, "mended", json_boolean(!status->failing));
    return object;
}

static json_t *plugin_json(const struct status_report *report)
{
    const struct plugin_status *status = &report->found.status;
    json_t *jobs = json_object();
    for (enum mode mode = MODE_ENFORCE; mode <= MODE_WARN; mode++) {
        json_t *counts = json_object();
        for (enum tally tally = 0; tally < TALLY_COUNT; tally++)
            put(counts, tally_words[tally], count_json(status->jobs[mode][tally]));
        put(jobs, policy_mode_words[mode], counts);
    }
    json_t *object = json_object();
    put(object, "version", string_json(status->version));
    put(object, "mode", string_json(status->mode));
    put(object, "modes", modes_json(report->cluster));
    put(object, "policy_hash", string_json(status->hash));
    put(object, "policy_loaded_at", count_json(status->loaded_at));
    put(object, "failed_reload", failed_reload_json(status));
    put(object, "started_at", count_json(status->started_at));
    put(object, "jobs", jobs);
    return object;
}

static void report_print_json(const struct status_report *report)
{
    const struct in_force *found = &report->found;
    json_t *object = json_object();
    put(object, "status", string_json(found->faults.count ? "fault" : outcome_name(OUTCOME_OK)));
    put(object, "cluster", string_json(found->status.cluster));
    put(object, "loaded", json_boolean(report->loaded));
    put(object, "plugin", report->loaded ? plugin_json(report) : json_null());
    put(object, "policy", string_json(found->path));
    put(object, "policy_hash", string_json(found->local_hash));
    remarks_add_to_json(&found->faults, UNSET, object);
    print_json(object);
}

static const char *label(const char *key, const char *value)
{
    struct string text = {0};
    string_add(&text, "%s=\"", key);
    for (; *value; value++)
        string_add(&text, "%s%c", strchr("\"\\", *value) ? "\\" : "", *value);
    string_add(&text, "\"");
    return string_end(&text);
}

static void print_heading(const char *name, const char *type, const char *help)
{
    printf("# HELP resplan_%s %s\n# TYPE resplan_%s %s\n", name, help, name, type);
}

static void print_gauge(const char *name, const char *labels, int64_t value, const char *help)
{
    print_heading(name, "gauge", help);
    printf("resplan_%s{%s} %" PRId64 "\n", name, labels, value);
}

static void print_counters(const struct plugin_status *status, const char *cluster)
{
    for (enum tally tally = 0; tally < TALLY_COUNT; tally++) {
        const char *name = string_printf("jobs_%s_total", tally_words[tally]);
        print_heading(name, "counter",
                      tally == TALLY_LEFT_TO_SLURM
                          ? "Jobs left to Slurm as larger than any node that the policy knows."
                          : string_printf("Jobs %s; in warn mode, those that would have been.",
                                          tally_words[tally]));
        for (enum mode mode = MODE_ENFORCE; mode <= MODE_WARN; mode++)
            printf("resplan_%s{%s,mode=\"%s\"} %" PRId64 "\n", name, cluster,
                   policy_mode_words[mode], status->jobs[mode][tally]);
    }
}

/* `report` is NULL if the controller could not be asked, and then the cluster's `name` may be too.
 */
static void report_print_prometheus(const struct status_report *report, const char *name)
{
    const char *cluster = name ? label("cluster", name) : "";
    print_gauge("up", cluster, report && report->loaded, "Whether the plugin answered.");
    if (!report || !report->loaded)
        return;
    const struct plugin_status *status = &report->found.status;
    print_gauge("info",
                string_printf("%s,%s,%s,%s", cluster, label("version", status->version),
                              label("mode", status->mode), label("policy_hash", status->hash)),
                1, "The plugin and the policy in force.");
    print_gauge("start_time_seconds", cluster, status->started_at, "When the counters started.");
    print_gauge("policy_load_time_seconds", cluster, status->loaded_at,
                "When the policy in force was loaded.");
    print_gauge("reload_failing", cluster, status->failing, "Whether the last reload failed.");
    print_gauge("reload_failure_time_seconds", cluster, status->failed_at,
                "When a reload last failed, or 0.");
    if (report->found.local_hash)
        print_gauge("policy_differs", cluster, report->found.differs,
                    "Whether this host's file differs from the policy in force.");
    if (report->cluster)
        print_heading("partition_enforced", "gauge", "1 in enforce mode, 0 in any other.");
    for (size_t i = 0; report->cluster && i < report->cluster->partition_count; i++) {
        const struct partition *partition = &report->cluster->partitions[i];
        printf("resplan_partition_enforced{%s,%s} %d\n", cluster,
               label("partition", partition->name), partition->mode == MODE_ENFORCE);
    }
    print_counters(status, cluster);
}

/* slurmctld does not start with a plugin that has no policy for its cluster, so that comes first.
 */
static void explain_absence(struct status_report *report, const char *path)
{
    struct in_force *found = &report->found;
    struct site site;
    struct failure failure;
    bool loads = found->path && site_open_offline(&site, path, &failure);
    const struct cluster *cluster =
        loads ? policy_find_cluster(site.policy, found->status.cluster) : NULL;
    report->only_bills =
        cluster && strcmp(cluster_mode_word(cluster), policy_mode_words[MODE_BILL]) == 0;
    if (report->only_bills)
        return;
    remarks_add(&found->faults, LEVEL_ERROR, "plugin_not_listed",
                "JobSubmitPlugins does not list resplan, so no job is planned.");
    if (cluster)
        remarks_remedy(
            &found->faults,
            "Add resplan to the end of JobSubmitPlugins in slurm.conf, and restart slurmctld.");
    else if (found->path)
        remarks_remedy(&found->faults,
                       "Do not list it yet: %s %s, and slurmctld would not start with it. Run "
                       "`resplan check --live` first.",
                       found->path, loads ? "lacks this cluster" : "does not load");
    else
        remarks_remedy(&found->faults,
                       "Do not list it yet: this host has no policy, and slurmctld does not start "
                       "without one. Run `resplan init FILE`, then `resplan check --live FILE`.");
}

/* Tells a plugin that is absent, which is an answer, from one that could not be asked. */
static bool explain_silence(struct call *call, struct status_report *report)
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
    explain_absence(report, call->policy);
    return true;
}

static bool run(struct call *call)
{
    bool prometheus = call_option(call, "prometheus");
    if (prometheus && call->json)
        return call_misused(call, "--prometheus and --json are two forms of output; give one.");
    if (call->clusters && (!policy_is_name(call->clusters) || !strcasecmp(call->clusters, "all")))
        return call_misused(call, "-M takes one cluster here, by its ClusterName.");

    struct status_report report = {0};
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
            "policy is not the one in force; 3 if the plugin cannot be asked. A cluster that\n"
            "only bills needs no plugin.\n"
            "\n"
            "  --policy FILE  compare this file with the policy in force\n"
            "  --prometheus   print metrics, as for node_exporter's textfile collector\n",
    .options = {"prometheus"},
    .run = run,
};
