/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/command.h"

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
