/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/answer/arguments.h"

#include "cli/util/outcome.h"

#include <assert.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>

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
#define SHARED_COUNT (sizeof(shared_options) / sizeof(*shared_options))

static void list_options(struct option *options, const struct own_option *own)
{
    memcpy(options, shared_options, sizeof(shared_options));
    for (int i = 0; own && own[i].name; i++) {
        assert(i < ARGUMENTS_OWN_MAX);
        options[SHARED_COUNT + i] = (struct option){
            own[i].name, own[i].value ? required_argument : no_argument, NULL, OPTION_OWN + i};
    }
}

static void take_own(const struct own_option *option)
{
    if (option->value)
        *option->value = optarg;
    else
        *option->flag = true;
}

static void reject_option(struct failure *failure, const struct command *command, int result,
                          const char *word)
{
    const char letter[] = {'-', (char)optopt, '\0'};
    if (result == ':')
        fail(failure, OUTCOME_INVALID, "usage", "%.200s needs a value. See: resplan %s --help",
             word, command->name);
    else
        fail(failure, OUTCOME_INVALID, "usage",
             "%.200s is not an option of '%s'. See: resplan %s --help",
             optopt > 0 && optopt < OPTION_POLICY ? letter : word, command->name, command->name);
}

bool arguments_parse(struct arguments *arguments, const struct command *command,
                     const struct own_option *own, int argc, char **argv)
{
    struct option options[SHARED_COUNT + ARGUMENTS_OWN_MAX + 1] = {0};
    list_options(options, own);
    *arguments = (struct arguments){0};
    struct failure failure = {.outcome = OUTCOME_OK};
    bool help = false;

    /* Reads on after a fault, because a later --json decides how it is reported. */
    optind = 0;
    int result;
    while ((result = getopt_long(argc, argv, ":M:h", options, NULL)) != -1) {
        if (result == OPTION_POLICY)
            arguments->policy = optarg;
        else if (result == OPTION_JSON)
            arguments->json = true;
        else if (result == 'M')
            arguments->clusters = optarg;
        else if (result == 'h')
            help = true;
        else if (own && result >= OPTION_OWN)
            take_own(&own[result - OPTION_OWN]);
        else if (failure.outcome == OUTCOME_OK)
            reject_option(&failure, command, result, argv[optind - 1]);
    }
    arguments->operands = argv + optind;
    arguments->operand_count = argc - optind;

    if (help) {
        fputs(command->help, stdout);
        return false;
    }
    if (failure.outcome == OUTCOME_OK && arguments->operand_count > command->operands_max)
        fail(&failure, OUTCOME_INVALID, "usage",
             "'%.200s' is one argument too many. See: resplan %s --help",
             arguments->operands[command->operands_max], command->name);
    if (failure.outcome == OUTCOME_OK)
        return true;
    arguments->exit_status = failure_report(&failure, arguments->json);
    return false;
}
