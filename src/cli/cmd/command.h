/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A command, and what all of them share: options, --help, and the report of a failure. To add one,
 * define it in cmd/NAME.c or cmd/NAME/NAME.c, and list it in main.c. */
#ifndef RESPLAN_CLI_CMD_COMMAND_H
#define RESPLAN_CLI_CMD_COMMAND_H

#include "cli/sbatch/submission.h"
#include "cli/util/outcome.h"

#define COMMAND_OPTIONS_MAX 8

/* A list of groups ends with one of all zeros. Those that --help shows come first. */
struct command_group {
    const char *heading;                   /* in resplan --help; NULL to be left out */
    const struct command *const *commands; /* ends with NULL */
};

/* One run of a command. The strings are borrowed from argv. */
struct call {
    const struct command *command;
    const struct command_group *groups; /* all commands that have a name */
    const char *policy;                 /* --policy, or NULL */
    const char *clusters;               /* -M, or NULL */
    bool json;
    const char *values[COMMAND_OPTIONS_MAX]; /* for call_option() */
    char **operands;
    int operand_count;

    enum outcome outcome; /* for the command to set, unless all is well */
    struct failure failure;
};

struct command {
    const char *name;
    const char *summary; /* its line in resplan --help */
    const char *help;    /* all of resplan NAME --help */
    /* Its own long options, without dashes: "live", or "from=" for one with a value. */
    const char *options[COMMAND_OPTIONS_MAX];
    const char *letters; /* short forms of the first of those, each with a value: "u:A:" */
    int operands_max;
    const char *const *keys; /* of its KEY=VALUE operands, for completion */
    size_t key_count;
    bool always_json;
    bool reads_as_sbatch; /* gets every word as an operand, and sets the call's `json` itself */
    /* Prints the answer, or returns false with the call's failure. */
    bool (*run)(struct call *call);
};

/* NULL if there is none of that name. */
const struct command *command_find(const struct command_group *groups, const char *name);

/* The names of all commands. */
struct string_list command_names(const struct command_group *groups);

/* Runs it and reports any failure. argv[0] is its name; the rest is reordered. */
enum outcome command_run(const struct command *command, const struct command_group *groups,
                         int argc, char **argv);

/* The value of one of the command's own options: "" for a flag, and NULL if it was not given. */
const char *call_option(const struct call *call, const char *name);

/* Fails the call for wrong usage, and points to the command's --help. */
bool call_misused(struct call *call, const char *cause);

/* Answers that a submission cannot be planned, as answer_create_failed() takes it. Returns true. */
bool call_answer_unplanned(struct call *call, const struct submission *submission,
                           const struct failure *failure);

#endif
