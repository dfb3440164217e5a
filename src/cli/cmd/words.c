/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan words: what a shell may offer to complete a command line. */
#include "cli/cmd/command.h"
#include "cli/site/site.h"
#include "cli/util/json.h"
#include "cli/util/name_index.h"
#include "cli/util/output.h"

#include <string.h>

struct completions {
    struct string_list list;
    struct name_index seen;
};

static void add(struct completions *words, const char *word)
{
    bool is_new;
    name_index_find(&words->seen, word, &is_new);
    if (is_new)
        string_list_add(&words->list, "%s", word);
}

static void add_option(struct completions *words, const char *name, size_t length)
{
    add(words, string_printf("--%.*s", (int)length, name));
}

/* A command's options are those that its help names, unless it is one of Slurm's. */
static void add_options(struct completions *words, const struct command *command)
{
    add(words, "--help");
    enum client_kind client = CLIENT_SBATCH;
    if (command && !client_find(command->name, &client)) {
        for (const char *at = command->help; (at = strstr(at, "--"));) {
            at += strspn(at, "-");
            size_t length = strspn(at, "abcdefghijklmnopqrstuvwxyz-");
            if (length > 0)
                add_option(words, at, length);
        }
        return;
    }
    struct string_list names = client_option_names(client);
    for (size_t i = 0; i < names.count; i++)
        add_option(words, names.items[i], strlen(names.items[i]));
}

static void add_cluster(struct completions *words, const struct cluster *cluster)
{
    add(words, cluster->name);
    add(words, "all");
}

static void add_partitions(struct completions *words, const struct cluster *cluster)
{
    for (size_t i = 0; i < cluster->partition_count; i++)
        add(words, cluster->partitions[i].name);
}

static void add_features(struct completions *words, const struct cluster *cluster)
{
    for (size_t i = 0; i < cluster->type_count; i++) {
        if (cluster->types[i].feature)
            add(words, cluster->types[i].feature);
    }
}

static bool add_from_policy(struct completions *words, const char *policy, const char *clusters,
                            void (*add_from)(struct completions *, const struct cluster *),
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

static bool add_words(struct completions *words, struct call *call)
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
            add(words, form->keys[i]);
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
    struct completions words = {0};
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
