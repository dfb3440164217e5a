/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan check: is a policy file sound? */
#include "cli/arguments.h"
#include "cli/json.h"
#include "cli/memory.h"
#include "cli/output.h"
#include "cli/phrase.h"
#include "cli/site.h"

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
    struct arguments arguments;
    if (!arguments_parse(&arguments, &check_command, NULL, argc, argv))
        return arguments.exit_status;
    const char *path = arguments.operand_count ? arguments.operands[0] : arguments.policy;
    struct failure failure;
    struct site site;
    if (!site_open(&site, path, &failure))
        return failure_report(&failure, arguments.json);

    struct cluster_list list = {0};
    int status = EXIT_SUCCESS;
    if (arguments.clusters && !site_clusters(&site, arguments.clusters, &list, &failure))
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
    .summary = "check a policy file",
    .help = "Usage: resplan check [FILE] [-M NAME] [--json]\n"
            "\n"
            "Reads a policy as the plugin would. Exits 0 if it is valid, and else 3 with the\n"
            "file, line and fix. Without FILE it checks the policy that a preview would use.\n"
            "With -M the policy must also name that cluster.\n",
    .operands_max = 1,
    .run = run,
};
