/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads a command line, the environment and a script as sbatch does. */
#ifndef RESPLAN_CLI_SBATCH_SUBMISSION_H
#define RESPLAN_CLI_SBATCH_SUBMISSION_H

#include "core/note.h"
#include "core/request.h"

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
};

struct submission {
    struct own_options own;
    const char *clusters;       /* -M, from wherever sbatch takes it, or NULL */
    const char *script_name;    /* NULL without a script */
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

void submission_destroy(struct submission *submission);

#endif
