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

static void check_listed(struct audit *audit, const char *plugins)
{
    if (list_has(plugins, "resplan") || list_has(plugins, "job_submit/resplan"))
        return;
    remarks_add(audit->remarks, LEVEL_ERROR, "plugin_not_listed",
                "JobSubmitPlugins does not list resplan, so no job is planned.");
    remarks_remedy(audit->remarks,
                   "Set JobSubmitPlugins=%s%sresplan in slurm.conf, and restart slurmctld.",
                   plugins ? plugins : "", plugins ? "," : "");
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
        remarks_add(audit->remarks, LEVEL_ERROR, "plugin_release",
                    "%s was built for Slurm %s, but the controller is %s and will not load it.",
                    path, built, running);
    } else {
        remarks_add(audit->remarks, LEVEL_ERROR, "plugin_unreadable",
                    "%s cannot be read as a Slurm plugin for this machine.", path);
    }
    remarks_remedy(audit->remarks,
                   "Build it against the headers of Slurm %s and install it, before slurmctld "
                   "next starts.",
                   running);
}

static void announce_updates(struct audit *audit, const char *version)
{
    if (!version || audit->cluster->choices.updates == UPDATES_REFUSE_ALL)
        return;
    remarks_add(audit->remarks, LEVEL_ADVICE, "update_access", "%s",
                release_describe_updates(slurm_read_release(version)));
    remarks_remedy(audit->remarks, "Nothing needs changing; docs/ways-in.md has the details.");
}

void audit_plugin(struct audit *audit, bool local)
{
    const struct live_config *config = &audit->snapshot->config;
    check_listed(audit, config->submit_plugins);
    announce_updates(audit, config->version);
    if (!local || !config->plugin_dirs || !config->version) {
        remarks_add(audit->remarks, LEVEL_ADVICE, "plugin_not_checked",
                    "The plugin's release was not checked: its file is on the controller.");
        remarks_remedy(audit->remarks, "Run resplan check --live there.");
        return;
    }
    char *path = find_plugin(config->plugin_dirs);
    if (path) {
        check_release(audit, path, config->version);
    } else {
        remarks_add(audit->remarks, LEVEL_WARNING, "plugin_not_found",
                    "This host has no " PLUGIN_FILE " in PluginDir (%s). Once it is listed, "
                    "slurmctld does not start without it.",
                    config->plugin_dirs);
        remarks_remedy(audit->remarks,
                       "On the controller, install it. On another host, run this check on the "
                       "controller.");
    }
}
