/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan check: is a policy file sound, and does it fit the running cluster? */
#include "cli/cmd/check/audit.h"
#include "cli/site/site.h"
#include "cli/util/json.h"
#include "cli/util/output.h"
#include "cli/util/phrase.h"

static void print_as_json(const struct site *site)
{
    json_t *names = json_array();
    for (size_t i = 0; i < site->policy->cluster_count; i++)
        append(names, string_json(site->policy->clusters[i].name));
    json_t *object = outcome_json(OUTCOME_OK);
    put(object, "clusters", names);
    site_add_to_json(site, object);
    print_json(object);
}

static void print_as_text(const struct site *site)
{
    const struct policy *policy = site->policy;
    print_paragraph(stdout, STYLE_GOOD, "OK: %s is valid.", site->source);
    for (size_t i = 0; i < policy->cluster_count; i++) {
        const struct cluster *cluster = &policy->clusters[i];
        const char *modes = modes_phrase(cluster);
        print_paragraph(stdout, STYLE_PLAIN, "  %s%s: %s, %s%s%s", cluster->name,
                        cluster == policy->default_cluster ? " (default)" : "",
                        count_phrase((int64_t)cluster->type_count, "node type"),
                        count_phrase((int64_t)cluster->partition_count, "partition"),
                        modes ? "; " : "", modes ? modes : "");
    }
    site_print_fallback(site);
}

static bool run(struct call *call)
{
    struct site site;
    if (call->operand_count > 0)
        call->policy = call->operands[0];
    if (!(call_option(call, "from") ? site_open_offline : site_open)(&site, call->policy,
                                                                     &call->failure))
        return false;
    if (call_option(call, "live") || call_option(call, "from"))
        return audit_run(call, &site);
    struct cluster_list list;
    if (call->clusters && !site_clusters(&site, call->clusters, &list, &call->failure))
        return false;
    if (call->json)
        print_as_json(&site);
    else
        print_as_text(&site);
    return true;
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
            "  --live         also hold it against the running cluster: compare the two,\n"
            "                 and plan requests for every shape of node, submitting none.\n"
            "                 Names each mismatch with its fix. Exits 1 if one is an error.\n"
            "  --strict       exit 1 for a warning too\n"
            "  --from SAVED   as --live, from saved output; see resplan init --help\n",
    .operands_max = 1,
    .options = {"live", "strict", "from="},
    .run = run,
};
