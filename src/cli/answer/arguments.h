/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The command line of a subcommand: the options that all share, its own, and its operands. */
#ifndef RESPLAN_CLI_ANSWER_ARGUMENTS_H
#define RESPLAN_CLI_ANSWER_ARGUMENTS_H

#include "cli/answer/command.h"

/* A long option of one subcommand. Exactly one of the two pointers is set. */
struct own_option {
    const char *name; /* without the dashes */
    bool *flag;
    const char **value;
};

/* The strings are borrowed from argv. */
struct arguments {
    const char *policy;   /* --policy, or NULL */
    const char *clusters; /* -M, or NULL */
    bool json;
    char **operands;
    int operand_count;
    int exit_status; /* where parsing returned false */
};

#define ARGUMENTS_OWN_MAX 16

/* Takes what a command's run() was given, and reorders argv. `own` is NULL or ends with a NULL
 * name. Returns false when the command is over: --help was answered or wrong usage reported. */
bool arguments_parse(struct arguments *arguments, const struct command *command,
                     const struct own_option *own, int argc, char **argv);

#endif
