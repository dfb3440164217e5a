/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads a command line, the environment and a script as sbatch does. */
#ifndef RESPLAN_CLI_SBATCH_SUBMISSION_H
#define RESPLAN_CLI_SBATCH_SUBMISSION_H

#include "core/note.h"
#include "core/request.h"

/* docs/scripts.md gives the reasons for these limits. */
#define SCRIPT_MAX_MIB 16
#define VALUE_MAX_KIB 128
#define COMPONENTS_MAX 128
#define FINDINGS_MAX 100 /* one more says that the rest were left out */

/* Something to tell the user about their input. The strings are safe to print. */
struct finding {
    enum note_level level; /* LEVEL_ERROR exactly where sbatch would refuse */
    const char *code;      /* for JSON: "unknown_option" */
    char *source;          /* the script's name, "command line", or a variable's name */
    int line;              /* 0 outside a script */
    char *text;            /* the cause and the fix, in whole sentences */
    char *fix;             /* the corrected line, or NULL */
};

/* resplan's own options, which may stand anywhere before the script. */
struct own_options {
    const char *policy;
    bool json;
    bool help;
    bool version;
    bool strict;
    bool directives;
};

struct submission {
    struct own_options own;
    const char *clusters;       /* -M, from wherever sbatch takes it, or NULL */
    const char *script_name;    /* NULL without a script */
    const char *uid;            /* --uid as typed, a name or a number, or NULL */
    bool empty;                 /* no script and none of sbatch's options on the command line */
    struct request *components; /* more than one for a heterogeneous job */
    size_t component_count;
    struct finding *findings;
    size_t finding_count;
    bool invalid; /* sbatch would refuse: a finding says why, and components mean nothing */
    struct submission_storage *storage; /* owns the strings */
};

/* argv holds the words after the command's name. Never NULL: bad input sets `invalid`.
 * The caller owns the result, which may borrow from argv and the environment. */
struct submission *submission_read(int argc, char **argv);

/* The same, with the script given in memory: neither a script's file nor standard input is read.
 * The bytes are copied. */
struct submission *submission_read_script(int argc, char **argv, const char *bytes, size_t length);

void submission_destroy(struct submission *submission);

/* Where an option was given. The strings are safe to print and belong to the submission. */
struct option_place {
    const char *source; /* as in a finding; NULL if the option is not in force */
    int line;
    bool in_script;
    /* What stands around a long option on its #SBATCH line, for writing a corrected one; or NULL.
     */
    const char *before;
    const char *after;
};

/* The place of the value that is in force in a component. name is a long option without its
 * dashes, one that shapes a request: "mem-per-cpu". */
struct option_place submission_find_option(const struct submission *submission, size_t component,
                                           const char *name);

/* For shell completion: every option that the command line takes, resplan's own included. */
struct option_name {
    const char *name; /* without dashes; NULL past the last index */
    char letter;      /* of the short form, or 0 */
    bool needs_value;
};

struct option_name submission_option_name(size_t index);

#endif
