/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan check: is a policy file sound, and does it fit the running cluster? */
#include "cli/answer/arguments.h"
#include "cli/answer/site.h"
#include "cli/cmd/check/audit.h"
#include "cli/util/json.h"
#include "cli/util/memory.h"
#include "cli/util/output.h"
#include "cli/util/phrase.h"

#include <stdlib.h>

static void print_as_json(const struct site *site)
{
    json_t *names = allocated(json_array());
    for (size_t i = 0; i < site->policy->cluster_count; i++)
        append(names, string_json(site->policy->clusters[i].name));
    json_t *object =
        allocated(json_pack("{s:s, s:o}", "status", outcome_name(OUTCOME_OK), "clusters", names));
    site_add_to_json(site, object);
    print_json(object);
}

static void print_as_text(const struct site *site)
{
    const struct policy *policy = site->policy;
    print_paragraph(stdout, STYLE_GOOD, "OK: %s is valid.", site->source);
    for (size_t i = 0; i < policy->cluster_count; i++) {
        const struct cluster *cluster = &policy->clusters[i];
        print_paragraph(stdout, STYLE_PLAIN, "  %s%s: %s, %s%s", cluster->name,
                        cluster == policy->default_cluster ? " (default)" : "",
                        count_phrase((int64_t)cluster->type_count, "node type").text,
                        count_phrase((int64_t)cluster->partition_count, "partition").text,
                        cluster->mode == MODE_WARN ? "; only warns" : "");
    }
    site_print_fallback(site);
}

static int run(int argc, char **argv)
{
    bool live = false;
    bool strict = false;
    struct slurm_source source = {0};
    const struct own_option own[] = {
        {"live", &live, NULL}, {"strict", &strict, NULL}, SLURM_FROM_OPTION(&source), {0}};
    struct arguments arguments;
    if (!arguments_parse(&arguments, &check_command, own, argc, argv))
        return arguments.exit_status;
    const char *path = arguments.operand_count ? arguments.operands[0] : arguments.policy;
    struct failure failure;
    struct site site;
    if (!site_open(&site, path, &failure))
        return failure_report(&failure, arguments.json);

    struct cluster_list list = {0};
    int status = EXIT_SUCCESS;
    if (live || source.from)
        status = audit_run(&site, source.from, arguments.clusters, strict, arguments.json);
    else if (arguments.clusters && !site_clusters(&site, arguments.clusters, &list, &failure))
        status = failure_report(&failure, arguments.json);
    else if (arguments.json)
        print_as_json(&site);
    else
        print_as_text(&site);
    free(list.clusters);
    site_close(&site);
    return status;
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
            "  --live         also hold it against the running cluster, and name each\n"
            "                 mismatch with its fix. Exits 1 if one is an error.\n"
            "  --strict       exit 1 for a warning too\n"
            "  --from SAVED   as --live, from saved output; see resplan init --help\n",
    .operands_max = 1,
    .run = run,
};
