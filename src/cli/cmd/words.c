/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan words: what a shell may offer to complete a command line. */
#include "cli/cmd/command.h"
#include "cli/site/site.h"
#include "cli/util/json.h"
#include "cli/util/names.h"
#include "cli/util/output.h"

#include <string.h>

/* A command's options are those that its help names, unless it is one of Slurm's. */
static void add_options(struct name_set *words, const struct command *command)
{
    name_set_add(words, "--help");
    enum client_kind client = CLIENT_SBATCH;
    if (command && !client_find(command->name, &client)) {
        for (const char *at = command->help; (at = strstr(at, "--"));) {
            at += strspn(at, "-");
            size_t length = strspn(at, "abcdefghijklmnopqrstuvwxyz-");
            if (length > 0)
                name_set_add(words, string_printf("--%.*s", (int)length, at));
        }
        return;
    }
    struct string_list names = client_option_names(client);
    for (size_t i = 0; i < names.count; i++)
        name_set_add(words, string_printf("--%s", names.items[i]));
}

static void add_cluster(struct name_set *words, const struct cluster *cluster)
{
    name_set_add(words, cluster->name);
    name_set_add(words, "all");
}

static void add_partitions(struct name_set *words, const struct cluster *cluster)
{
    for (size_t i = 0; i < cluster->partition_count; i++)
        name_set_add(words, cluster->partitions[i].name);
}

static void add_features(struct name_set *words, const struct cluster *cluster)
{
    for (size_t i = 0; i < cluster->type_count; i++) {
        if (cluster->types[i].feature)
            name_set_add(words, cluster->types[i].feature);
    }
}

static bool add_from_policy(struct name_set *words, const char *policy, const char *clusters,
                            void (*add_from)(struct name_set *, const struct cluster *),
                            struct failure *failure)
{
    struct site site;
    struct cluster_list list;
    if (!site_open(&site, policy, failure) || !site_clusters(&site, clusters, &list, failure))
        return false;
    for (size_t i = 0; i < list.count; i++)
        add_from(words, list.clusters[i]);
    return true;
}

static bool add_words(struct name_set *words, struct call *call)
{
    struct failure *failure = &call->failure;
    const char *kind = call->operand_count > 0 ? call->operands[0] : "";
    const char *policy = call->policy;
    if (strcmp(kind, "clusters") == 0)
        return add_from_policy(words, policy, "all", add_cluster, failure);
    if (strcmp(kind, "partitions") == 0)
        return add_from_policy(words, policy, call->clusters, add_partitions, failure);
    if (strcmp(kind, "features") == 0)
        return add_from_policy(words, policy, call->clusters, add_features, failure);
    if (strcmp(kind, "options") == 0) {
        add_options(words,
                    call->operand_count > 1 ? command_find(call->groups, call->operands[1]) : NULL);
        return true;
    }
    if (strcmp(kind, "fields") == 0) {
        const struct command *form = command_find(call->groups, "form");
        for (size_t i = 0; i < form->key_count; i++)
            name_set_add(words, form->keys[i]);
        return true;
    }
    if (strcmp(kind, "commands") != 0)
        return fail(
            failure, OUTCOME_INVALID, "usage",
            "Name a kind of word: commands, options, clusters, partitions, features or fields.");
    words->list = command_names(call->groups);
    return true;
}

static bool run(struct call *call)
{
    struct name_set words = {0};
    if (!add_words(&words, call))
        return false;
    if (call->json)
        print_json(json_pack("{s:s, s:o}", "status", outcome_name(OUTCOME_OK), "words",
                             string_list_json(&words.list)));
    else
        print_lines(&words.list);
    return true;
}

const struct command words_command = {
    .name = "words",
    .help = "Usage: resplan words KIND [COMMAND] [-M NAME] [--policy FILE] [--json]\n"
            "\n"
            "Lists commands, options, clusters, partitions, features or a form's fields, one\n"
            "a line. The options are those of a preview, or of COMMAND.\n",
    .operands_max = 2,
    .run = run,
};
