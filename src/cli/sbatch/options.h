/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Every option of sbatch, srun and salloc, in one table. */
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
    KEY_CPU_BIND,
    KEY_CPUS_PER_GPU,
    KEY_CPUS_PER_TASK,
    KEY_DISTRIBUTION,
    KEY_EXACT,
    KEY_EXCLUDE,
    KEY_EXCLUSIVE,
    KEY_EXTRA_NODE_INFO,
    KEY_GET_USER_ENV,
    KEY_GPUS,
    KEY_GPUS_PER_NODE,
    KEY_GPUS_PER_SOCKET,
    KEY_GPUS_PER_TASK,
    KEY_GRES,
    KEY_HELP,
    KEY_HINT,
    KEY_IGNORE_PBS,
    KEY_JOBID,
    KEY_MEM,
    KEY_MEM_PER_CPU,
    KEY_MEM_PER_GPU,
    KEY_MINCPUS,
    KEY_NO_ALLOCATE,
    KEY_NODEFILE,
    KEY_NODELIST,
    KEY_NODES,
    KEY_NTASKS,
    KEY_NTASKS_PER_CORE,
    KEY_NTASKS_PER_GPU,
    KEY_NTASKS_PER_NODE,
    KEY_NTASKS_PER_SOCKET,
    KEY_OVERCOMMIT,
    KEY_OVERLAP,
    KEY_OVERSUBSCRIBE,
    KEY_PARTITION,
    KEY_PREFER,
    KEY_PTY,
    KEY_QOS,
    KEY_QUIET,
    KEY_RELATIVE,
    KEY_RESERVATION,
    KEY_SEGMENT,
    KEY_SIGNAL,
    KEY_SOCKETS_PER_NODE,
    KEY_SPREAD_JOB,
    KEY_STEP_FILE, /* any of srun's --input, --output and --error */
    KEY_THREAD_SPEC,
    KEY_THREADS_PER_CORE,
    KEY_TIME,
    KEY_TIME_MIN,
    KEY_TRES_PER_TASK,
    KEY_UID,
    KEY_VERBOSE,
    KEY_VERSION,
    KEY_WHOLE,
    KEY_WRAP,
    KEY_COUNT,
};

enum option_arity {
    ARITY_REQUIRED,
    ARITY_OPTIONAL, /* the value must be attached: --nice=5 */
    ARITY_NONE,
    ARITY_UNKNOWN, /* required or optional: --help shows a plugin's options alike */
};

enum option_trait {
    NOT_IN_22_05 = 1,
    NOT_IN_24_11 = 2,
    NOT_IN_26_05 = 4,
    CARRIES_OVER = 8, /* to the later components of a heterogeneous job */
    COMMAND_LINE_ONLY = 16,
    NOT_IN_SBATCH = 32,
    NOT_IN_SRUN = 64,
    NOT_IN_SALLOC = 128,
    ONLY_SBATCH = NOT_IN_SRUN | NOT_IN_SALLOC,
    ONLY_SRUN = NOT_IN_SBATCH | NOT_IN_SALLOC,
    ONLY_SALLOC = NOT_IN_SBATCH | NOT_IN_SRUN,
};

struct sbatch_option {
    const char *name;
    const struct value_kind *kind; /* NULL for any text */
    const char *variable;          /* sbatch's; variables.c has the others' */
    enum option_key key;
    enum option_arity arity;
    unsigned traits;
    char letter;
};

/* NULL past the last. */
const struct sbatch_option *option_at(size_t index);

/* The first of any client's, or NULL. A name need not end in NUL. */
const struct sbatch_option *option_by_key(enum option_key key);
const struct sbatch_option *option_by_name(const char *name, size_t length);

#endif
