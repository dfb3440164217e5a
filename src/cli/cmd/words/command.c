/* SPDX-License-Identifier: GPL-2.0-or-later */
/* resplan words: what a shell may offer to complete a command line. */
#include "cli/answer/arguments.h"
#include "cli/answer/site.h"
#include "cli/sbatch/submission.h"
#include "cli/util/json.h"
#include "cli/util/memory.h"

#include <stdlib.h>
#include <string.h>

/* The words are the keys of an object, which drops repeats and keeps their order. */
static void add(json_t *words, const char *word)
{
    put(words, word, json_null());
}

static void add_option(json_t *words, const char *name, size_t length)
{
    char *option = string_printf("--%.*s", (int)length, name);
    add(words, option);
    free(option);
}

/* A command's options are those that its help names. */
static void add_options(json_t *words, const struct command *command)
{
    add(words, "--help");
    if (command) {
        for (const char *at = command->help; (at = strstr(at, "--"));) {
            at += strspn(at, "-");
            size_t length = strspn(at, "abcdefghijklmnopqrstuvwxyz-");
            if (length > 0)
                add_option(words, at, length);
        }
        return;
    }
    const char *name;
    for (size_t i = 0; (name = submission_option_name(i).name); i++)
        add_option(words, name, strlen(name));
}

static void add_cluster(json_t *words, const struct cluster *cluster)
{
    add(words, cluster->name);
    add(words, "all");
}

static void add_partitions(json_t *words, const struct cluster *cluster)
{
    for (size_t i = 0; i < cluster->partition_count; i++)
        add(words, cluster->partitions[i].name);
}

static void add_features(json_t *words, const struct cluster *cluster)
{
    for (size_t i = 0; i < cluster->type_count; i++) {
        if (cluster->types[i].feature)
            add(words, cluster->types[i].feature);
    }
}

static bool add_from_policy(json_t *words, const char *policy, const char *clusters,
                            void (*add_from)(json_t *, const struct cluster *),
                            struct failure *failure)
{
    struct site site;
    if (!site_open(&site, policy, failure))
        return false;
    struct cluster_list list;
    bool found = site_clusters(&site, clusters, &list, failure);
    for (size_t i = 0; i < list.count; i++)
        add_from(words, list.clusters[i]);
    free(list.clusters);
    site_close(&site);
    return found;
}

static bool add_words(json_t *words, const struct arguments *arguments, struct failure *failure)
{
    const char *kind = arguments->operand_count > 0 ? arguments->operands[0] : "";
    const char *policy = arguments->policy;
    if (strcmp(kind, "clusters") == 0)
        return add_from_policy(words, policy, "all", add_cluster, failure);
    if (strcmp(kind, "partitions") == 0)
        return add_from_policy(words, policy, arguments->clusters, add_partitions, failure);
    if (strcmp(kind, "features") == 0)
        return add_from_policy(words, policy, arguments->clusters, add_features, failure);
    if (strcmp(kind, "options") == 0) {
        add_options(words,
                    arguments->operand_count > 1 ? command_find(arguments->operands[1]) : NULL);
        return true;
    }
    if (strcmp(kind, "fields") == 0) {
        for (size_t i = 0; i < form_command.key_count; i++)
            add(words, form_command.keys[i]);
        return true;
    }
    if (strcmp(kind, "commands") != 0)
        return fail(
            failure, OUTCOME_INVALID, "usage",
            "Name a kind of word: commands, options, clusters, partitions, features or fields.");
    for (const struct command *const *command = commands; *command; command++)
        add(words, (*command)->name);
    return true;
}

static void print_words(json_t *words, bool json)
{
    json_t *list = allocated(json_array());
    const char *word;
    json_t *unused;
    json_object_foreach(words, word, unused) {
        if (json)
            append(list, string_json(word));
        else
            puts(word);
    }
    if (json)
        print_json(
            allocated(json_pack("{s:s, s:O}", "status", outcome_name(OUTCOME_OK), "words", list)));
    json_decref(list);
}

static int run(int argc, char **argv)
{
    struct arguments arguments;
    if (!arguments_parse(&arguments, &words_command, NULL, argc, argv))
        return arguments.exit_status;
    json_t *words = allocated(json_object());
    struct failure failure;
    int status = EXIT_SUCCESS;
    if (add_words(words, &arguments, &failure))
        print_words(words, arguments.json);
    else
        status = failure_report(&failure, arguments.json);
    json_decref(words);
    return status;
}

const struct command words_command = {
    .name = "words",
    .summary = "list the words that a shell completes",
    .help = "Usage: resplan words KIND [COMMAND] [-M NAME] [--policy FILE] [--json]\n"
            "\n"
            "Lists commands, options, clusters, partitions, features or a form's fields, one\n"
            "a line. The options are those of a preview, or of COMMAND.\n",
    .operands_max = 2,
    .run = run,
};
