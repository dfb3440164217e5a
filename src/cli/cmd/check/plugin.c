/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Is the plugin listed, installed, and built for the Slurm that runs? */
#include "cli/cmd/check/audit.h"
#include "cli/cmd/check/elf_symbol.h"
#include "cli/slurm/release.h"
#include "cli/util/list.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PLUGIN_FILE "job_submit_resplan.so"

static bool is_plugin(struct item item, const char *name)
{
    const char *slash = memrchr(item.text, '/', item.length);
    size_t skipped = slash ? (size_t)(slash + 1 - item.text) : 0;
    return list_has_item(name, (struct item){item.text + skipped, item.length - skipped});
}

static void check_listed(struct audit *audit, const char *plugins)
{
    static const char *const leave_resources = "logging,require_timelimit,throttle";
    struct string others = {0};
    bool listed = false;
    struct item before = {0};
    struct item after = {0};
    for (struct item item; list_next_item(&plugins, &item);) {
        if (is_plugin(item, "resplan")) {
            listed = true;
            continue;
        }
        string_add(&others, "%.*s,", (int)item.length, item.text);
        if (!is_plugin(item, leave_resources))
            *(listed ? &after : &before) = item;
    }
    const char *first = string_end(&others);
    if (!listed) {
        findings_add(audit->findings, LEVEL_ERROR, "plugin_not_listed",
                     "JobSubmitPlugins does not list resplan, so no job is planned.");
    } else if (after.text) {
        findings_add(audit->findings, LEVEL_WARNING, "plugin_order",
                     "The job_submit plugin %.*s runs after resplan. A job whose partition, CPUs "
                     "or memory it sets escapes the ratio.",
                     (int)after.length, after.text);
    }
    if (!listed || after.text)
        findings_fix(audit->findings,
                     "Set JobSubmitPlugins=%sresplan in slurm.conf, and restart slurmctld.", first);
    if (before.text) {
        findings_add(audit->findings, LEVEL_ADVICE, "other_plugin",
                     "The job_submit plugin %.*s runs first, as it should. Previews and probes do "
                     "not see what it changes.",
                     (int)before.length, before.text);
        findings_fix(audit->findings,
                     "If it sets partitions, CPUs or memory, try its cases with 'mode: warn'.");
    }
}

static void check_filters(struct audit *audit, const char *filters)
{
    for (struct item item; list_next_item(&filters, &item);) {
        if (is_plugin(item, "none,syslog"))
            continue;
        findings_add(audit->findings, LEVEL_WARNING, "cli_filter",
                     "The cli_filter %.*s can change a job's options inside sbatch. The plugin "
                     "plans the changed job, but a preview does not see the change and can differ.",
                     (int)item.length, item.text);
        findings_fix(audit->findings,
                     "If it sets CPUs, threads, memory or partitions, tell users to give resplan "
                     "the same options.");
        return;
    }
}

/* The first one, as Slurm searches. */
static char *find_plugin(const char *folders)
{
    for (const char *at = folders; *at; at += strspn(at, ":")) {
        size_t length = strcspn(at, ":");
        char *path = string_printf("%.*s/" PLUGIN_FILE, (int)length, at);
        if (access(path, F_OK) == 0)
            return path;
        at += length;
    }
    return NULL;
}

static void check_release(struct audit *audit, const char *path, const char *running)
{
    uint32_t version;
    char built[32];
    if (elf_read_uint32(path, "plugin_version", &version)) {
        size_t length = (size_t)snprintf(built, sizeof(built), "%u.%02u.%u", version >> 16,
                                         (version >> 8) & 0xff, version & 0xff);
        /* A release candidate has a suffix. */
        if (strncmp(running, built, length) == 0 && !isdigit((unsigned char)running[length]))
            return;
        findings_add(audit->findings, LEVEL_ERROR, "plugin_release",
                     "%s was built for Slurm %s, but the controller is %s and will not load it.",
                     path, built, running);
    } else {
        findings_add(audit->findings, LEVEL_ERROR, "plugin_unreadable",
                     "%s cannot be read as a Slurm plugin for this machine.", path);
    }
    findings_fix(audit->findings,
                 "Build it against the headers of Slurm %s and install it, before slurmctld "
                 "next starts.",
                 running);
}

static void announce_updates(struct audit *audit, const char *version)
{
    if (!version || audit->cluster->choices.updates == UPDATES_REFUSE_ALL)
        return;
    findings_add(audit->findings, LEVEL_ADVICE, "update_access", "%s",
                 release_describe_updates(slurm_read_release(version)));
    findings_fix(audit->findings, "Nothing needs changing; docs/ways-in.md has the details.");
}

static void check_known_faults(struct audit *audit, const char *version)
{
    if (!version || !release_has(slurm_read_release(version), QUIRK_REFUSES_WIDE_TASKS))
        return;
    findings_add(audit->findings, LEVEL_WARNING, "faulty_release",
                 "Slurm %s refuses jobs such as -N2 -n4 -c2 whose memory is by the CPU, and a "
                 "raise can turn a job into one.",
                 version);
    findings_fix(audit->findings, "Upgrade to 24.11.4 or later before enforcing.");
}

void audit_in_force(struct audit *audit, const char *cluster, const char *named)
{
    if (!plugin_is_listed(audit->snapshot->config.submit_plugins))
        return;
    findings_turn_to(audit->findings, "cluster", audit->snapshot->config.cluster_name);
    const char *own = site_policy_path(NULL);
    bool draft = named && (!own || strcmp(named, own) != 0);
    struct in_force found;
    struct failure failure;
    if (!in_force_compare(&found, cluster, draft ? named : own, !draft, &failure)) {
        findings_add(audit->findings, LEVEL_ADVICE, "policy_not_compared",
                     "This host's policy was not compared with the one in force. %s",
                     failure.remark.text);
        findings_fix(audit->findings, "See what resplan status says.");
        return;
    }
    for (size_t i = 0; i < found.faults.count; i++) {
        const struct remark *fault = &found.faults.items[i];
        findings_add(audit->findings, draft ? LEVEL_ADVICE : fault->level, fault->code, "%s",
                     fault->text);
        findings_fix(audit->findings, "%s", fault->remedy);
    }
}

void audit_plugin(struct audit *audit, bool local)
{
    const struct live_config *config = &audit->snapshot->config;
    check_listed(audit, config->submit_plugins);
    check_filters(audit, config->cli_filter_plugins);
    announce_updates(audit, config->version);
    check_known_faults(audit, config->version);
    if (!local || !config->plugin_dirs || !config->version) {
        findings_add(audit->findings, LEVEL_ADVICE, "plugin_not_checked",
                     "The plugin's release was not checked: its file is on the controller.");
        findings_fix(audit->findings, "Run resplan check --live there.");
        return;
    }
    char *path = find_plugin(config->plugin_dirs);
    if (path) {
        check_release(audit, path, config->version);
    } else {
        findings_add(audit->findings, LEVEL_WARNING, "plugin_not_found",
                     "This host has no " PLUGIN_FILE " in PluginDir (%s). Once it is listed, "
                     "slurmctld does not start without it.",
                     config->plugin_dirs);
        findings_fix(audit->findings,
                     "On the controller, install it. On another host, run this check on the "
                     "controller.");
    }
}
