/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Every option of sbatch, in one table. */
#ifndef RESPLAN_CLI_SBATCH_OPTIONS_H
#define RESPLAN_CLI_SBATCH_OPTIONS_H

#include "cli/sbatch/values.h"

#include <stddef.h>

/* The options whose values the reader keeps. Two names of one option have one key. */
enum option_key {
    KEY_NONE,
    KEY_ACCOUNT,
    KEY_ARRAY,
    KEY_BB,
    KEY_BBF,
    KEY_CLUSTERS,
    KEY_CONSTRAINT,
    KEY_CORE_SPEC,
    KEY_CORES_PER_SOCKET,
    KEY_CPUS_PER_GPU,
    KEY_CPUS_PER_TASK,
    KEY_DISTRIBUTION,
    KEY_EXCLUDE,
    KEY_EXCLUSIVE,
    KEY_EXTRA_NODE_INFO,
    KEY_GPUS,
    KEY_GPUS_PER_NODE,
    KEY_GPUS_PER_SOCKET,
    KEY_GPUS_PER_TASK,
    KEY_GRES,
    KEY_HELP,
    KEY_HINT,
    KEY_IGNORE_PBS,
    KEY_MEM,
    KEY_MEM_PER_CPU,
    KEY_MEM_PER_GPU,
    KEY_MINCPUS,
    KEY_NODEFILE,
    KEY_NODELIST,
    KEY_NODES,
    KEY_NTASKS,
    KEY_NTASKS_PER_CORE,
    KEY_NTASKS_PER_GPU,
    KEY_NTASKS_PER_NODE,
    KEY_NTASKS_PER_SOCKET,
    KEY_OVERCOMMIT,
    KEY_OVERSUBSCRIBE,
    KEY_PARTITION,
    KEY_PREFER,
    KEY_QOS,
    KEY_QUIET,
    KEY_RESERVATION,
    KEY_SOCKETS_PER_NODE,
    KEY_SPREAD_JOB,
    KEY_THREAD_SPEC,
    KEY_THREADS_PER_CORE,
    KEY_TIME,
    KEY_TIME_MIN,
    KEY_TRES_PER_TASK,
    KEY_UID,
    KEY_VERBOSE,
    KEY_VERSION,
    KEY_WRAP,
    KEY_COUNT,
};

enum option_arity {
    ARITY_REQUIRED,
    ARITY_OPTIONAL, /* the value must be attached: --nice=5 */
    ARITY_NONE,
};

enum option_trait {
    NOT_IN_22_05 = 1,
    NOT_IN_24_11 = 2,
    NOT_IN_26_05 = 4,
    CARRIES_OVER = 8, /* to the later components of a heterogeneous job */
    COMMAND_LINE_ONLY = 16,
};

struct sbatch_option {
    const char *name;
    const struct value_kind *kind; /* NULL for any text */
    const char *variable;
    enum option_key key;
    enum option_arity arity;
    unsigned traits;
    char letter;
};

/* NULL past the last. */
const struct sbatch_option *option_at(size_t index);

/* These return NULL where there is no such option. A name need not end in NUL. */
const struct sbatch_option *option_by_key(enum option_key key);
const struct sbatch_option *option_by_letter(char letter);
const struct sbatch_option *option_by_name(const char *name, size_t length);

/* The option that a full name or an abbreviation means in at least one release. *everywhere is
 * false for an abbreviation that another release finds ambiguous. */
const struct sbatch_option *option_by_prefix(const char *prefix, size_t length, bool *everywhere);

/* The option that an unknown name most likely stands for. */
const struct sbatch_option *option_nearest(const char *name, size_t length);

#endif
