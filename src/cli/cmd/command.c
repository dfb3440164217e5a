/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/command.h"

#include "cli/preview/answer.h"
#include "cli/print/remark_output.h"
#include "cli/util/json.h"
#include "cli/util/outcome.h"
#include "core/spelling.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    OPTION_POLICY = 256,
    OPTION_JSON,
    OPTION_OWN,
};

static const struct option shared_options[] = {
    {"policy", required_argument, NULL, OPTION_POLICY},
    {"json", no_argument, NULL, OPTION_JSON},
    {"clusters", required_argument, NULL, 'M'},
    {"help", no_argument, NULL, 'h'},
};
#define SHARED_COUNT ARRAY_LENGTH(shared_options)

const struct command *command_find(const struct command_group *groups, const char *name)
{
    for (; groups->commands; groups++)
        for (const struct command *const *command = groups->commands; *command; command++)
            if (strcmp((*command)->name, name) == 0)
                return *command;
    return NULL;
}

struct string_list command_names(const struct command_group *groups)
{
    struct string_list names = {0};
    for (; groups->commands; groups++)
        for (const struct command *const *command = groups->commands; *command; command++)
            string_list_add(&names, "%s", (*command)->name);
    return names;
}

static void list_options(struct option *options, const char *const *own)
{
    memcpy(options, shared_options, sizeof(shared_options));
    for (int i = 0; i < COMMAND_OPTIONS_MAX && own[i]; i++) {
        size_t length = strcspn(own[i], "=");
        options[SHARED_COUNT + i] =
            (struct option){string_copy(own[i], length),
                            own[i][length] ? required_argument : no_argument, NULL, OPTION_OWN + i};
    }
}

const char *call_option(const struct call *call, const char *name)
{
    const char *const *own = call->command->options;
    for (size_t i = 0; i < COMMAND_OPTIONS_MAX && own[i]; i++) {
        if (strcmp(string_copy(own[i], strcspn(own[i], "=")), name) == 0)
            return call->values[i];
    }
    return NULL;
}

bool call_misused(struct call *call, const char *cause)
{
    return fail(&call->failure, OUTCOME_INVALID, "usage", "%s See: resplan %s --help", cause,
                call->command->name);
}

static const char *option_fault(const struct command *command, int result, const char *word)
{
    const char letter[] = {'-', (char)optopt, '\0'};
    if (result == ':')
        return string_printf("%.200s needs a value.", word);
    return string_printf("%.200s is not an option of '%s'.",
                         optopt > 0 && optopt < OPTION_POLICY ? letter : word, command->name);
}

static bool parse_and_run(struct call *call, int argc, char **argv)
{
    const struct command *command = call->command;
    struct option options[SHARED_COUNT + COMMAND_OPTIONS_MAX + 1] = {0};
    list_options(options, command->options);
    const char *fault = NULL;
    bool help = false;

    /* Reads on after a fault, because a later --json decides how it is reported. */
    const char *letters = command->letters ? command->letters : "";
    const char *short_options = string_printf(":M:h%s", letters);
    int result;
    while ((result = getopt_long(argc, argv, short_options, options, NULL)) != -1) {
        if (result == OPTION_POLICY)
            call->policy = optarg;
        else if (result == OPTION_JSON)
            call->json = true;
        else if (result == 'M')
            call->clusters = optarg;
        else if (result == 'h')
            help = true;
        else if (result >= OPTION_OWN)
            call->values[result - OPTION_OWN] = optarg ? optarg : "";
        else if (result != ':' && strchr(letters, result))
            call->values[(strchr(letters, result) - letters) / 2] = optarg;
        else if (!fault)
            fault = option_fault(command, result, argv[optind - 1]);
    }
    call->operands = argv + optind;
    call->operand_count = argc - optind;
    if (help) {
        fputs(command->help, stdout);
        return true;
    }
    if (!fault && call->operand_count > command->operands_max)
        fault = string_printf("'%.200s' is one argument too many.",
                              call->operands[command->operands_max]);
    return fault ? call_misused(call, fault) : command->run(call);
}

enum outcome command_run(const struct command *command, const struct command_group *groups,
                         int argc, char **argv)
{
    struct call call = {command, groups, .json = command->always_json, .operands = argv + 1,
                        .operand_count = argc - 1};
    if (command->reads_as_sbatch ? command->run(&call) : parse_and_run(&call, argc, argv))
        return call.outcome;
    failure_print(&call.failure, call.json);
    return call.failure.outcome;
}

/* A first word that is no file may be a job's id, or a typo for a command. */
static void suggest_command(const struct call *call, struct answer *answer)
{
    const char *word = answer->submission->script_name;
    if (!word || access(word, F_OK) == 0)
        return;
    if (*word && !word[strspn(word, "0123456789_")])
        remarks_add(&answer->remarks, LEVEL_ADVICE, "command_meant",
                    "If that is a job's id, type: resplan why %.40s", word);
    struct string_list names = command_names(call->groups);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (!spelling_nearest(word, strlen(word), &name, 1))
            continue;
        remarks_add(&answer->remarks, LEVEL_ADVICE, "command_meant",
                    "If you meant the command, type: resplan %s", name);
        return;
    }
}

bool call_answer_unplanned(struct call *call, const struct submission *submission,
                           const struct failure *failure)
{
    struct answer *answer = answer_create_failed(submission, failure);
    if (submission->invalid)
        suggest_command(call, answer);
    if (submission->own.json)
        print_json(answer_to_json(answer));
    else
        answer_print(answer);
    call->outcome = answer->outcome;
    return true;
}
