/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/answer/command.h"
#include "cli/util/json.h"
#include "cli/util/memory.h"
#include "cli/util/outcome.h"
#include "cli/util/output.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>

extern const struct command preview_command; /* runs when no other is named */
extern const struct command table_command;
extern const struct command pool_command;
extern const struct command why_command;
extern const struct command review_command;
extern const struct command replay_command;
extern const struct command shares_command;
extern const struct command init_command;
extern const struct command check_command;
extern const struct command status_command;
extern const struct command form_command;
extern const struct command words_command;

static const struct command *const commands[] = {
    &table_command,  &pool_command,   &why_command,   &review_command,
    &replay_command, &shares_command, &init_command,  &check_command,
    &status_command, &form_command,   &words_command, NULL,
};

/* How many words an option that every subcommand shares takes up, or 0 for any other word. */
static int shared_option_words(const char *word)
{
    static const char *const with_value[] = {"--policy", "--clusters", "--cluster", "-M"};
    for (size_t i = 0; i < sizeof(with_value) / sizeof(*with_value); i++) {
        size_t length = strlen(with_value[i]);
        if (strncmp(word, with_value[i], length) != 0)
            continue;
        if (word[length] == '\0')
            return 2;
        if (word[length] == '=' || word[1] != '-')
            return 1;
    }
    return strcmp(word, "--json") == 0;
}

static enum outcome run(int argc, char **argv)
{
    /* `resplan help table` is `resplan table --help`. */
    if (argc > 1 && strcmp(argv[1], "help") == 0) {
        const struct command *command = argc > 2 ? command_find(commands, argv[2]) : NULL;
        char *words[] = {argv[0], "--help", NULL};
        return command_run(command ? command : &preview_command, commands, 2, words);
    }
    /* `resplan -M NAME table` is `resplan table -M NAME`. */
    int at = 1;
    while (at < argc && shared_option_words(argv[at]))
        at += shared_option_words(argv[at]);
    const struct command *command = at < argc ? command_find(commands, argv[at]) : NULL;
    if (!command)
        return command_run(&preview_command, commands, argc, argv);
    char *name = argv[at];
    memmove(argv + 2, argv + 1, (size_t)(at - 1) * sizeof(*argv));
    argv[1] = name;
    return command_run(command, commands, argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
    /* A script may have thousands of findings: write them by the line, not by the word. */
    setvbuf(stderr, NULL, _IOLBF, 0);
    /* Text is UTF-8 whatever the user's locale, and wcswidth() needs to know. */
    setlocale(LC_CTYPE, "C.UTF-8");
    json_start();
    enum outcome outcome = run(argc, argv);
    memory_release(0);
    return outcome_exit_status(output_finish() ? outcome : OUTCOME_ERROR);
}
