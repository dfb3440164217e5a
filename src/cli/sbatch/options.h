/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Every option of sbatch, srun and salloc, the kinds of value that they take, and which option a
 * word names. */
#ifndef RESPLAN_CLI_SBATCH_OPTIONS_H
#define RESPLAN_CLI_SBATCH_OPTIONS_H

#include "cli/sbatch/client.h"

/* What a value means. Which parts are used is said beside each kind. */
struct option_value {
    int64_t part[3];
};

struct value_kind {
    bool (*read)(const char *text, struct option_value *value);
    const char *expects;         /* completes "--option takes ..." */
    const char *const *keywords; /* ends in NULL; for "did you mean", or NULL */
};

enum distribution {
    DISTRIBUTION_OTHER,
    DISTRIBUTION_ARBITRARY,
    DISTRIBUTION_PLANE,
};

enum hint_flag {
    HINT_ONE_THREAD = 1,
    HINT_ONE_CORE = 2,
    HINT_ANY_LAYOUT = 4,
    HINT_SHARED_CORES = 8,
};

/* numbers.c */
extern const struct value_kind VALUE_POSITIVE; /* the number */
extern const struct value_kind VALUE_COUNT;    /* the number, which may be 0 */
extern const struct value_kind VALUE_BIT;
extern const struct value_kind VALUE_SIZE;     /* MiB */
extern const struct value_kind VALUE_DURATION; /* minutes, or TIME_UNLIMITED */
extern const struct value_kind VALUE_NODES;    /* the fewest, and the most or UNSET */
extern const struct value_kind VALUE_LAYOUT;   /* sockets, cores and threads, each maybe UNSET */
extern const struct value_kind VALUE_NICE;
extern const struct value_kind VALUE_PRIORITY;
extern const struct value_kind VALUE_SWITCHES;
extern const struct value_kind VALUE_USER_ENV;
extern const struct value_kind VALUE_DATE;

/* keywords.c */
extern const struct value_kind VALUE_EXCLUSIVE;    /* 1 for whole nodes */
extern const struct value_kind VALUE_DISTRIBUTION; /* enum distribution, and a plane's size */
extern const struct value_kind VALUE_HINT;         /* enum hint_flag */
extern const struct value_kind VALUE_MAIL_TYPE;
extern const struct value_kind VALUE_YES_NO;
extern const struct value_kind VALUE_NO_KILL;
extern const struct value_kind VALUE_OPEN_MODE;
extern const struct value_kind VALUE_GRES_FLAGS;
extern const struct value_kind VALUE_SIGNAL; /* seconds, and 1 for the batch script alone */
extern const struct value_kind VALUE_PROFILE;
extern const struct value_kind VALUE_MEM_BIND;
extern const struct value_kind VALUE_ACCOUNTING;
extern const struct value_kind VALUE_CPU_FREQUENCY;
extern const struct value_kind VALUE_GPU_BIND;

/* Reads a number as strtol does, and moves *text past it. With no digits that is 0. */
int64_t take_number(const char **text);

/* Moves *text past the prefix if it starts with it, in any case. */
bool take_prefix(const char **text, const char *prefix);

bool is_blank(const char *text);

/* The options whose values the reader keeps. Two names of one option have one key. */
enum option_key {
    KEY_NONE,
    KEY_ACCOUNT,
    KEY_ARRAY,
    KEY_BB,
    KEY_BBF,
    KEY_CHDIR,
    KEY_CLUSTERS,
    KEY_CONSTRAINT,
    KEY_CORE_SPEC,
    KEY_CORES_PER_SOCKET,
    KEY_CPU_BIND,
    KEY_CPUS_PER_GPU,
    KEY_CPUS_PER_TASK,
    KEY_DISTRIBUTION,
    KEY_ERROR,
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
    KEY_OUTPUT,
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
    KEY_RUNTIME,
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
    /* The rest do not shape a job, but can make Slurm hold or refuse it. */
    KEY_BATCH,
    KEY_BEGIN,
    KEY_CONTIGUOUS,
    KEY_DEADLINE,
    KEY_DEPENDENCY,
    KEY_EXTRA,
    KEY_FEDERATION, /* --cluster-constraint */
    KEY_GID,
    KEY_GRES_FLAGS,
    KEY_HOLD,
    KEY_LICENSES,
    KEY_MCS_LABEL,
    KEY_NETWORK,
    KEY_NICE,
    KEY_PRIORITY,
    KEY_REBOOT,
    KEY_RESOURCES,
    KEY_TMP,
    KEY_WCKEY,
    KEY_COUNT,
    KEY_FIRST_CONDITION = KEY_BATCH,
};

static inline bool key_is_path(enum option_key key)
{
    return key == KEY_CHDIR || key == KEY_ERROR || key == KEY_OUTPUT || key == KEY_STEP_FILE;
}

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
    NOT_IN_26_11 = 8,
    CARRIES_OVER = 16, /* to the later components of a heterogeneous job */
    COMMAND_LINE_ONLY = 32,
    NOT_IN_SBATCH = 64,
    NOT_IN_SRUN = 128,
    NOT_IN_SALLOC = 256,
    ONLY_SBATCH = NOT_IN_SRUN | NOT_IN_SALLOC,
    ONLY_SRUN = NOT_IN_SBATCH | NOT_IN_SALLOC,
    ONLY_SALLOC = NOT_IN_SBATCH | NOT_IN_SRUN,
};

struct sbatch_option {
    const char *name;
    const struct value_kind *kind; /* NULL for any text */
    const char *variable;          /* sbatch's; sources.c has the others' */
    enum option_key key;
    enum option_arity arity;
    unsigned traits;
    char letter;
};

/* The first of any client's, or NULL. A name need not end in NUL. */
const struct sbatch_option *option_by_key(enum option_key key);
const struct sbatch_option *option_by_name(const char *name, size_t length);

/* A row of the table, or NULL past the last. */
const struct sbatch_option *option_at(size_t index);

/* The command whose options are read. All zeros is sbatch as Slurm ships it. */
struct client {
    enum client_kind kind;
    struct sbatch_option *added; /* by the site's plugins */
    size_t added_count;
};

const char *client_name(const struct client *client);

/* The name is borrowed. */
void client_add_option(struct client *client, const char *name, enum option_arity arity);

/* Steps through the client's options, from a *cursor of 0. NULL past the last. */
const struct sbatch_option *client_next_option(const struct client *client, size_t *cursor);

/* These return NULL where the client has no such option. A name need not end in NUL. */
const struct sbatch_option *client_by_letter(const struct client *client, char letter);
const struct sbatch_option *client_by_name(const struct client *client, const char *name,
                                           size_t length);

/* The option that a full name or an abbreviation means in at least one release. *everywhere is
 * false for an abbreviation that another release finds ambiguous. */
const struct sbatch_option *client_by_prefix(const struct client *client, const char *prefix,
                                             size_t length, bool *everywhere);

/* The same two, of sbatch as Slurm ships it. */
const struct sbatch_option *option_by_letter(char letter);
const struct sbatch_option *option_by_prefix(const char *prefix, size_t length, bool *everywhere);

#endif
