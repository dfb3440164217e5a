/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/command.h"
#include "cli/outcome.h"
#include "cli/output.h"

#include <string.h>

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

static int run(int argc, char **argv)
{
    /* `resplan help table` is `resplan table --help`. */
    if (argc > 1 && strcmp(argv[1], "help") == 0) {
        bool of_command = argc > 2 && command_find(argv[2]);
        char *words[] = {of_command ? argv[2] : argv[0], "--help", NULL};
        return of_command ? command_find(words[0])->run(2, words) : preview_run(2, words);
    }
    /* `resplan -M NAME table` is `resplan table -M NAME`. */
    int at = 1;
    while (at < argc && shared_option_words(argv[at]))
        at += shared_option_words(argv[at]);
    const struct command *command = at < argc ? command_find(argv[at]) : NULL;
    if (!command)
        return preview_run(argc, argv);
    char *name = argv[at];
    memmove(argv + 2, argv + 1, (size_t)(at - 1) * sizeof(*argv));
    argv[1] = name;
    return command->run(argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
    /* A script may have thousands of findings: write them by the line, not by the word. */
    setvbuf(stderr, NULL, _IOLBF, 0);
    int status = run(argc, argv);
    return output_finish() ? status : outcome_exit_status(OUTCOME_ERROR);
}
