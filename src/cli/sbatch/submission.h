/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads a command line, the environment and a script as sbatch does, or srun or salloc. */
#ifndef RESPLAN_CLI_SBATCH_SUBMISSION_H
#define RESPLAN_CLI_SBATCH_SUBMISSION_H

#include "cli/sbatch/client.h"
#include "cli/util/remark.h"
#include "core/request.h"

struct submission {
    struct own_options own;
    const char *clusters;       /* -M, from wherever sbatch takes it, or NULL */
    const char *script_name;    /* NULL without a script */
    const char *script;         /* its text, or that of --wrap; or NULL */
    const char *uid;            /* --uid as typed, a name or a number, or NULL */
    bool empty;                 /* no script and none of sbatch's options on the command line */
    bool is_step;               /* an srun that asks for no job; the components mean nothing */
    struct request *components; /* more than one for a heterogeneous job */
    size_t component_count;
    int64_t highest_index;  /* of --array, or UNSET */
    struct remarks remarks; /* LEVEL_ERROR exactly where sbatch would refuse */
    bool invalid; /* sbatch would refuse: a remark says why, and components mean nothing */
    const struct component *as_read; /* for submission_find_option() */
};

/* argv holds the words after the command's name. Never NULL: bad input sets `invalid`.
 * The result may borrow from argv and the environment. */
struct submission *submission_read(int argc, char **argv);

/* Whose command line submission_read() takes, where that is not sbatch. A run has one. */
void submission_choose_client(enum client_kind kind);

/* As sbatch, with the script given in memory: neither a script's file nor standard input is read.
 * The bytes are copied. */
struct submission *submission_read_script(int argc, char **argv, const char *bytes, size_t length);

/* Where an option was given. The strings are safe to print. */
struct option_place {
    const char *source; /* as in a remark; NULL if the option is not in force */
    const char *value;  /* as typed, so not safe to print; NULL for an option without one */
    int line;
    bool in_script;
    /* What stands around a long option on its #SBATCH line, to write a corrected one; or NULL. */
    const char *before;
    const char *after;
};

/* The place of the value that is in force in a component. name is a long option without its
 * dashes, one that has a key in options.h: "mem-per-cpu". */
struct option_place submission_find_option(const struct submission *submission, size_t component,
                                           const char *name);

#endif
