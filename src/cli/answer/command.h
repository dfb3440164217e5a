/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The subcommands. To add one, define it in commands/NAME.c, declare it here, and list it in
 * command.c. */
#ifndef RESPLAN_CLI_ANSWER_COMMAND_H
#define RESPLAN_CLI_ANSWER_COMMAND_H

#include <stdbool.h>

#include <stddef.h>

struct command {
    const char *name;
    const char *summary; /* its line in resplan --help */
    const char *help;    /* all of resplan NAME --help */
    int operands_max;
    const char *const *keys; /* of its KEY=VALUE operands, for completion */
    size_t key_count;
    /* argv[0] is the command's name. Returns the exit status. */
    int (*run)(int argc, char **argv);
};

extern const struct command table_command;
extern const struct command pool_command;
extern const struct command review_command;
extern const struct command replay_command;
extern const struct command shares_command;
extern const struct command init_command;
extern const struct command check_command;
extern const struct command form_command;
extern const struct command words_command;

/* Ends with NULL. */
extern const struct command *const commands[];

/* NULL if there is none of that name. */
const struct command *command_find(const char *name);

/* What runs when no subcommand is named. argv[0] is the program's name. */
int preview_run(int argc, char **argv);

/* Says why a submission has no answer, as answer_create_failed() takes it. Returns the exit status.
 */
struct failure;
struct submission;
int preview_report_failed(const struct submission *submission, const struct failure *failure);

void print_help(void);

#endif
