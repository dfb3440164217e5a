/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan shares: how groups split the cluster, and the settings that make Slurm do it. */
#include "cli/answer/arguments.h"
#include "cli/answer/site.h"
#include "cli/cmd/shares/report.h"
#include "cli/cmd/shares/settings.h"
#include "cli/util/json.h"
#include "cli/util/memory.h"

#include <stdlib.h>
#include <string.h>

struct shares_options {
    bool emit;
    const char *part;
    struct slurm_source source;
};

static void print_lines(json_t *lines)
{
    for (size_t i = 0; i < json_array_size(lines); i++)
        puts(json_string_value(json_array_get(lines, i)));
    json_decref(lines);
}

static void emit(const struct cluster *cluster, const char *part, json_t *object)
{
    bool sacctmgr = !part || strcmp(part, "sacctmgr") == 0;
    bool conf = !part || strcmp(part, "slurm.conf") == 0;
    if (object) {
        if (sacctmgr)
            put(object, "sacctmgr", shares_sacctmgr_lines(cluster));
        if (conf)
            put(object, "slurm_conf", shares_conf_lines(cluster));
        return;
    }
    if (!part)
        puts("# Input for `sacctmgr -i`, alone with --part sacctmgr. Apply it first.");
    if (sacctmgr)
        print_lines(shares_sacctmgr_lines(cluster));
    if (!part)
        putchar('\n');
    if (conf)
        print_lines(shares_conf_lines(cluster));
}

static bool show(const struct cluster *cluster, const struct slurm_source *source, json_t *object,
                 struct failure *failure)
{
    struct cluster_use use;
    if (!cluster_use_read(&use, cluster->shares, source, failure))
        return false;
    if (object)
        cluster_use_add_to_json(&use, cluster->shares, object);
    else
        cluster_use_print(&use, cluster);
    cluster_use_clear(&use);
    return true;
}

static bool answer(const struct site *site, const struct arguments *arguments,
                   struct shares_options *options, struct failure *failure)
{
    const struct cluster *cluster = site_cluster(site, arguments->clusters, failure);
    if (!cluster)
        return false;
    if (!cluster->shares)
        return fail(failure, OUTCOME_ERROR, "no_shares",
                    "%s has no shares in %s. Add a 'shares' section to that cluster; see "
                    "resplan.yaml(5).",
                    cluster->name, site->source);
    if (arguments->clusters)
        options->source.cluster = cluster->name;
    json_t *object = NULL;
    if (arguments->json)
        object = allocated(json_pack("{s:s, s:s, s:[]}", "status", outcome_name(OUTCOME_OK),
                                     "cluster", cluster->name, "notes"));
    if (options->emit) {
        emit(cluster, options->part, object);
    } else if (!show(cluster, &options->source, object, failure)) {
        json_decref(object);
        return false;
    }
    if (object) {
        site_add_to_json(site, object);
        print_json(object);
    }
    return true;
}

static bool check_usage(const struct shares_options *options, struct failure *failure)
{
    const char *part = options->part;
    const char *fault = NULL;
    if (part && !options->emit)
        fault = "--part goes with --emit.";
    else if (part && strcmp(part, "sacctmgr") != 0 && strcmp(part, "slurm.conf") != 0)
        fault = "--part is sacctmgr or slurm.conf.";
    else if (options->emit && options->source.from)
        fault = "--emit reads the policy alone, and takes no --from.";
    return !fault ||
           fail(failure, OUTCOME_INVALID, "usage", "%s See: resplan shares --help", fault);
}

static int run(int argc, char **argv)
{
    struct shares_options options = {0};
    const struct own_option own[] = {
        {"emit", &options.emit, NULL},
        {"part", NULL, &options.part},
        SLURM_FROM_OPTION(&options.source),
        {0},
    };
    struct arguments arguments;
    if (!arguments_parse(&arguments, &shares_command, own, argc, argv))
        return arguments.exit_status;
    struct failure failure;
    struct site site;
    if (!check_usage(&options, &failure) || !site_open(&site, arguments.policy, &failure))
        return failure_report(&failure, arguments.json);
    bool answered = answer(&site, &arguments, &options, &failure);
    site_close(&site);
    return answered ? EXIT_SUCCESS : failure_report(&failure, arguments.json);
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
    .run = run,
};
