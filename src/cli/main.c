/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/answer/command.h"
#include "cli/util/outcome.h"
#include "cli/util/output.h"

#include <stdio.h>
#include <string.h>

const struct command *const commands[] = {
    &table_command, &pool_command,  &review_command, &replay_command, &shares_command,
    &init_command,  &check_command, &form_command,   &words_command,  NULL,
};

const struct command *command_find(const char *name)
{
    for (const struct command *const *command = commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0)
            return *command;
    }
    return NULL;
}

void print_help(void)
{
    fputs("Usage: resplan [sbatch options] [script [arguments]]\n"
          "       resplan COMMAND [options]\n"
          "\n"
          "Put resplan where you would type sbatch. It shows the CPUs and memory that the\n"
          "job will get, and why. It submits nothing.\n"
          "\n"
          "Examples:\n"
          "  resplan -c 8                 I need 8 CPUs: how much memory do I get?\n"
          "  resplan --mem=50G            I need 50G: how many CPUs is that?\n"
          "  resplan job.sh               what will this script get, and what will it cost?\n"
          "  resplan -M all --mem=200G    how do the clusters compare?\n"
          "\n"
          "Options, beside all of sbatch's:\n"
          "  -M NAME[,NAME]   the cluster; a list or 'all' compares several\n"
          "  --policy FILE    the policy; else $RESPLAN_POLICY, else resplan.yaml beside\n"
          "                   slurm.conf, else the built-in one\n"
          "  --json           print one JSON object\n"
          "  --directives     print only the #SBATCH lines that ask for what is granted\n"
          "  --strict         exit 1 if there is a warning\n"
          "  --help, --version\n"
          "\n"
          "Commands, each with its own --help:\n",
          stdout);
    for (const struct command *const *command = commands; *command; command++)
        printf("  %-8s %s\n", (*command)->name, (*command)->summary);
    fputs("\n"
          "Exit status: 0 planned; 1 refused by the policy; 2 sbatch would refuse the\n"
          "input, or wrong usage; 3 resplan could not work.\n",
          stdout);
}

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
