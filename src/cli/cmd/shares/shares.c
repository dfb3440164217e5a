/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan shares: how groups split the cluster, and the settings that make Slurm do it. */
#include "cli/cmd/command.h"
#include "cli/cmd/shares/report.h"
#include "cli/cmd/shares/settings.h"
#include "cli/site/site.h"
#include "cli/util/json.h"
#include "cli/util/output.h"

#include <string.h>

static void emit(const struct cluster *cluster, const char *part, json_t *object)
{
    bool sacctmgr = !part || strcmp(part, "sacctmgr") == 0;
    bool conf = !part || strcmp(part, "slurm.conf") == 0;
    struct string_list sacctmgr_lines = shares_sacctmgr_lines(cluster);
    struct string_list conf_lines = shares_conf_lines(cluster);
    if (object) {
        if (sacctmgr)
            put(object, "sacctmgr", string_list_json(&sacctmgr_lines));
        if (conf)
            put(object, "slurm_conf", string_list_json(&conf_lines));
        return;
    }
    if (!part)
        puts("# Input for `sacctmgr -i`, alone with --part sacctmgr. Apply it first.");
    if (sacctmgr)
        print_lines(&sacctmgr_lines);
    if (!part)
        putchar('\n');
    if (conf)
        print_lines(&conf_lines);
}

static bool run(struct call *call)
{
    const char *part = call_option(call, "part");
    bool emits = call_option(call, "emit");
    struct slurm_source source = {.from = call_option(call, "from")};
    if (part && !emits)
        return call_misused(call, "--part goes with --emit.");
    if (part && strcmp(part, "sacctmgr") != 0 && strcmp(part, "slurm.conf") != 0)
        return call_misused(call, "--part is sacctmgr or slurm.conf.");
    if (emits && source.from)
        return call_misused(call, "--emit reads the policy alone, and takes no --from.");

    struct site site;
    if (!site_open(&site, call->policy, &call->failure))
        return false;
    const struct cluster *cluster = site_cluster(&site, call->clusters, &call->failure);
    if (!cluster)
        return false;
    if (!cluster->shares)
        return fail(&call->failure, OUTCOME_ERROR, "no_shares",
                    "%s has no shares in %s. Add a 'shares' section to that cluster; see "
                    "resplan.yaml(5).",
                    cluster->name, site.source);
    source.cluster = call->clusters ? cluster->name : NULL;
    struct cluster_use use;
    if (!emits && !cluster_use_read(&use, cluster->shares, &source, &call->failure))
        return false;

    json_t *object = NULL;
    if (call->json)
        object = json_pack("{s:s, s:s, s:[]}", "status", outcome_name(OUTCOME_OK), "cluster",
                           cluster->name, "notes");
    if (emits)
        emit(cluster, part, object);
    else if (object)
        cluster_use_add_to_json(&use, cluster->shares, object);
    else
        cluster_use_print(&use, cluster);
    if (object) {
        site_add_to_json(&site, object);
        print_json(object);
    }
    return true;
}

const struct command shares_command = {
    .name = "shares",
    .summary = "show how groups split the cluster, or print Slurm's settings for it",
    .help = "Usage: resplan shares [-M NAME] [--policy FILE] [--from SAVED] [--json]\n"
            "       resplan shares --emit [--part PART] [-M NAME] [--policy FILE] [--json]\n"
            "\n"
            "Shows each group of the policy's `shares` section: the CPUs that it is entitled\n"
            "to, uses, has borrowed or is owed, and its waiting jobs. It changes nothing.\n"
            "\n"
            "  --emit         print the settings that make Slurm keep these shares\n"
            "  --part PART    only those for sacctmgr, or only those for slurm.conf\n"
            "  --from SAVED   read saved output, from standard input for -. Save it with:\n"
            "                   scontrol show config; sinfo -a -o %C\n"
            "                   sshare -a -P -o Account,User,RawShares,RawUsage\n"
            "                   squeue -a -r -t PD,R -o '%a|%q|%t|%C|%r'\n"
            "\n"
            "Examples:\n"
            "  resplan shares --emit --part sacctmgr | sacctmgr -i\n"
            "  resplan shares --emit --part slurm.conf\n",
    .options = {"emit", "part=", "from="},
    .run = run,
};
