/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The one table of options, and the ways to look one up. Each client has those that its traits
 * do not rule out, and those that a site's plugins add. */
#include "cli/sbatch/options.h"

#include "cli/util/memory.h"
#include "core/count.h"

#include <string.h>

static const struct sbatch_option options[] = {
    {.name = "account",
     .letter = 'A',
     .key = KEY_ACCOUNT,
     .variable = "SBATCH_ACCOUNT",
     .traits = CARRIES_OVER},
    {.name = "acctg-freq", .kind = &VALUE_ACCOUNTING, .variable = "SBATCH_ACCTG_FREQ"},
    {.name = "array",
     .letter = 'a',
     .key = KEY_ARRAY,
     .variable = "SBATCH_ARRAY_INX",
     .traits = ONLY_SBATCH | CARRIES_OVER},
    {.name = "autocomplete", .traits = NOT_IN_22_05},
    {.name = "batch", .key = KEY_BATCH, .variable = "SBATCH_BATCH", .traits = ONLY_SBATCH},
    {.name = "bb", .key = KEY_BB, .variable = "SBATCH_BURST_BUFFER"},
    {.name = "bbf", .key = KEY_BBF, .traits = CARRIES_OVER},
    {.name = "begin", .key = KEY_BEGIN, .letter = 'b', .kind = &VALUE_DATE},
    {.name = "chdir", .letter = 'D'},
    {.name = "clusters",
     .letter = 'M',
     .key = KEY_CLUSTERS,
     .variable = "SBATCH_CLUSTERS",
     .traits = CARRIES_OVER},
    {.name = "cluster", .key = KEY_CLUSTERS, .traits = CARRIES_OVER},
    {.name = "cluster-constraint", .key = KEY_FEDERATION, .variable = "SBATCH_CLUSTER_CONSTRAINT"},
    {.name = "comment"},
    {.name = "consolidate-segments",
     .arity = ARITY_NONE,
     .variable = "SBATCH_CONSOLIDATE_SEGMENTS",
     .traits = NOT_IN_22_05 | NOT_IN_24_11},
    {.name = "constraint", .letter = 'C', .key = KEY_CONSTRAINT, .variable = "SBATCH_CONSTRAINT"},
    {.name = "container", .variable = "SBATCH_CONTAINER"},
    {.name = "container-id", .variable = "SBATCH_CONTAINER_ID", .traits = NOT_IN_22_05},
    {.name = "container-type",
     .variable = "SBATCH_CONTAINER_TYPE",
     .traits = NOT_IN_22_05 | NOT_IN_24_11},
    {.name = "context"},
    {.name = "contiguous", .key = KEY_CONTIGUOUS, .arity = ARITY_NONE},
    {.name = "core-spec",
     .letter = 'S',
     .key = KEY_CORE_SPEC,
     .kind = &VALUE_COUNT,
     .variable = "SBATCH_CORE_SPEC"},
    {.name = "cores-per-socket", .key = KEY_CORES_PER_SOCKET, .kind = &VALUE_POSITIVE},
    {.name = "cpu-freq", .kind = &VALUE_CPU_FREQUENCY, .variable = "SBATCH_CPU_FREQ_REQ"},
    {.name = "cpus-per-gpu",
     .key = KEY_CPUS_PER_GPU,
     .kind = &VALUE_POSITIVE,
     .variable = "SBATCH_CPUS_PER_GPU"},
    {.name = "cpus-per-task", .letter = 'c', .key = KEY_CPUS_PER_TASK, .kind = &VALUE_POSITIVE},
    {.name = "deadline", .key = KEY_DEADLINE, .kind = &VALUE_DATE},
    {.name = "delay-boot", .kind = &VALUE_DURATION, .variable = "SBATCH_DELAY_BOOT"},
    {.name = "dependency", .key = KEY_DEPENDENCY, .letter = 'd'},
    {.name = "distribution",
     .letter = 'm',
     .key = KEY_DISTRIBUTION,
     .kind = &VALUE_DISTRIBUTION,
     .variable = "SBATCH_DISTRIBUTION"},
    {.name = "error", .letter = 'e', .variable = "SBATCH_ERROR", .traits = ONLY_SBATCH},
    {.name = "exclude", .letter = 'x', .key = KEY_EXCLUDE, .traits = CARRIES_OVER},
    {.name = "exclusive",
     .arity = ARITY_OPTIONAL,
     .key = KEY_EXCLUSIVE,
     .kind = &VALUE_EXCLUSIVE,
     .variable = "SBATCH_EXCLUSIVE"},
    {.name = "export", .variable = "SBATCH_EXPORT", .traits = NOT_IN_SALLOC},
    {.name = "export-file", .traits = ONLY_SBATCH},
    {.name = "external", .arity = ARITY_NONE, .traits = ONLY_SBATCH | NOT_IN_22_05 | NOT_IN_24_11},
    {.name = "extra", .key = KEY_EXTRA, .traits = NOT_IN_22_05},
    {.name = "extra-node-info", .letter = 'B', .key = KEY_EXTRA_NODE_INFO, .kind = &VALUE_LAYOUT},
    {.name = "get-user-env",
     .key = KEY_GET_USER_ENV,
     .arity = ARITY_OPTIONAL,
     .kind = &VALUE_USER_ENV,
     .variable = "SBATCH_GET_USER_ENV",
     .traits = NOT_IN_SRUN},
    {.name = "gid", .key = KEY_GID},
    {.name = "gpu-bind", .kind = &VALUE_GPU_BIND, .variable = "SBATCH_GPU_BIND"},
    {.name = "gpu-freq", .variable = "SBATCH_GPU_FREQ"},
    {.name = "gpus", .letter = 'G', .key = KEY_GPUS, .variable = "SBATCH_GPUS"},
    {.name = "gpus-per-node", .key = KEY_GPUS_PER_NODE, .variable = "SBATCH_GPUS_PER_NODE"},
    {.name = "gpus-per-socket", .key = KEY_GPUS_PER_SOCKET, .variable = "SBATCH_GPUS_PER_SOCKET"},
    {.name = "gpus-per-task", .key = KEY_GPUS_PER_TASK, .variable = "SBATCH_GPUS_PER_TASK"},
    {.name = "gres", .key = KEY_GRES, .variable = "SBATCH_GRES"},
    {.name = "gres-flags",
     .key = KEY_GRES_FLAGS,
     .kind = &VALUE_GRES_FLAGS,
     .variable = "SBATCH_GRES_FLAGS"},
    {.name = "help",
     .letter = 'h',
     .arity = ARITY_NONE,
     .key = KEY_HELP,
     .traits = COMMAND_LINE_ONLY},
    {.name = "hint", .key = KEY_HINT, .variable = "SBATCH_HINT"},
    {.name = "hold", .key = KEY_HOLD, .letter = 'H', .arity = ARITY_NONE},
    {.name = "ignore-pbs",
     .arity = ARITY_NONE,
     .key = KEY_IGNORE_PBS,
     .variable = "SBATCH_IGNORE_PBS",
     .traits = ONLY_SBATCH | CARRIES_OVER},
    {.name = "input", .letter = 'i', .variable = "SBATCH_INPUT", .traits = ONLY_SBATCH},
    {.name = "job-name", .letter = 'J', .variable = "SBATCH_JOB_NAME"},
    {.name = "kill-on-invalid-dep", .kind = &VALUE_YES_NO, .traits = ONLY_SBATCH},
    {.name = "licenses", .key = KEY_LICENSES, .letter = 'L'},
    {.name = "mail-type", .kind = &VALUE_MAIL_TYPE},
    {.name = "mail-user"},
    {.name = "mcs-label", .key = KEY_MCS_LABEL},
    {.name = "mem",
     .key = KEY_MEM,
     .kind = &VALUE_SIZE,
     .variable = "SBATCH_MEM_PER_NODE",
     .traits = CARRIES_OVER},
    {.name = "mem-bind", .kind = &VALUE_MEM_BIND, .variable = "SBATCH_MEM_BIND"},
    {.name = "mem-per-cpu",
     .key = KEY_MEM_PER_CPU,
     .kind = &VALUE_SIZE,
     .variable = "SBATCH_MEM_PER_CPU"},
    {.name = "mem-per-gpu",
     .key = KEY_MEM_PER_GPU,
     .kind = &VALUE_SIZE,
     .variable = "SBATCH_MEM_PER_GPU"},
    {.name = "mem-update", .traits = NOT_IN_22_05 | NOT_IN_24_11},
    {.name = "mincpus", .key = KEY_MINCPUS, .kind = &VALUE_POSITIVE},
    {.name = "network", .key = KEY_NETWORK, .variable = "SBATCH_NETWORK"},
    {.name = "nice", .key = KEY_NICE, .arity = ARITY_OPTIONAL, .kind = &VALUE_NICE},
    {.name = "no-kill",
     .letter = 'k',
     .arity = ARITY_OPTIONAL,
     .kind = &VALUE_NO_KILL,
     .variable = "SBATCH_NO_KILL"},
    {.name = "no-requeue",
     .arity = ARITY_NONE,
     .variable = "SBATCH_NO_REQUEUE",
     .traits = ONLY_SBATCH},
    {.name = "nodefile", .letter = 'F', .key = KEY_NODEFILE},
    {.name = "nodelist", .letter = 'w', .key = KEY_NODELIST},
    {.name = "nodes", .letter = 'N', .key = KEY_NODES, .kind = &VALUE_NODES},
    {.name = "ntasks", .letter = 'n', .key = KEY_NTASKS, .kind = &VALUE_POSITIVE},
    {.name = "ntasks-per-core", .key = KEY_NTASKS_PER_CORE, .kind = &VALUE_POSITIVE},
    {.name = "ntasks-per-gpu", .key = KEY_NTASKS_PER_GPU, .kind = &VALUE_POSITIVE},
    {.name = "ntasks-per-node", .key = KEY_NTASKS_PER_NODE, .kind = &VALUE_POSITIVE},
    {.name = "ntasks-per-socket", .key = KEY_NTASKS_PER_SOCKET, .kind = &VALUE_POSITIVE},
    {.name = "ntasks-per-tres", .key = KEY_NTASKS_PER_GPU, .kind = &VALUE_POSITIVE},
    {.name = "oom-kill-step", .arity = ARITY_OPTIONAL, .kind = &VALUE_BIT, .traits = NOT_IN_22_05},
    {.name = "open-mode",
     .kind = &VALUE_OPEN_MODE,
     .variable = "SBATCH_OPEN_MODE",
     .traits = NOT_IN_SALLOC},
    {.name = "output", .letter = 'o', .variable = "SBATCH_OUTPUT", .traits = ONLY_SBATCH},
    {.name = "overcommit",
     .letter = 'O',
     .arity = ARITY_NONE,
     .key = KEY_OVERCOMMIT,
     .variable = "SBATCH_OVERCOMMIT"},
    {.name = "oversubscribe", .letter = 's', .arity = ARITY_NONE, .key = KEY_OVERSUBSCRIBE},
    {.name = "parsable", .arity = ARITY_NONE, .traits = ONLY_SBATCH},
    {.name = "partition", .letter = 'p', .key = KEY_PARTITION, .variable = "SBATCH_PARTITION"},
    {.name = "power", .variable = "SBATCH_POWER", .traits = NOT_IN_24_11 | NOT_IN_26_05},
    {.name = "prefer", .key = KEY_PREFER, .traits = CARRIES_OVER},
    {.name = "priority", .key = KEY_PRIORITY, .kind = &VALUE_PRIORITY},
    {.name = "profile", .kind = &VALUE_PROFILE, .variable = "SBATCH_PROFILE"},
    {.name = "propagate", .arity = ARITY_OPTIONAL, .traits = NOT_IN_SALLOC},
    {.name = "qos",
     .letter = 'q',
     .key = KEY_QOS,
     .variable = "SBATCH_QOS",
     .traits = CARRIES_OVER},
    {.name = "quiet",
     .letter = 'Q',
     .arity = ARITY_NONE,
     .key = KEY_QUIET,
     .traits = COMMAND_LINE_ONLY},
    {.name = "reboot", .key = KEY_REBOOT, .arity = ARITY_NONE},
    {.name = "requeue",
     .arity = ARITY_OPTIONAL,
     .variable = "SBATCH_REQUEUE",
     .traits = ONLY_SBATCH},
    {.name = "reservation",
     .key = KEY_RESERVATION,
     .variable = "SBATCH_RESERVATION",
     .traits = CARRIES_OVER},
    {.name = "resources", .key = KEY_RESOURCES, .traits = NOT_IN_22_05 | NOT_IN_24_11},
    {.name = "resv-ports", .arity = ARITY_OPTIONAL, .kind = &VALUE_COUNT, .traits = NOT_IN_22_05},
    {.name = "segment",
     .key = KEY_SEGMENT,
     .kind = &VALUE_COUNT,
     .variable = "SBATCH_SEGMENT_SIZE",
     .traits = NOT_IN_22_05},
    {.name = "signal", .key = KEY_SIGNAL, .kind = &VALUE_SIGNAL, .variable = "SBATCH_SIGNAL"},
    {.name = "sockets-per-node", .key = KEY_SOCKETS_PER_NODE, .kind = &VALUE_POSITIVE},
    {.name = "spread-job",
     .key = KEY_SPREAD_JOB,
     .arity = ARITY_NONE,
     .variable = "SBATCH_SPREAD_JOB"},
    {.name = "spread-segments",
     .arity = ARITY_NONE,
     .variable = "SBATCH_SPREAD_SEGMENTS",
     .traits = NOT_IN_22_05 | NOT_IN_24_11},
    {.name = "stepmgr", .arity = ARITY_NONE, .traits = NOT_IN_22_05},
    {.name = "switches", .kind = &VALUE_SWITCHES, .variable = "SBATCH_REQ_SWITCH"},
    {.name = "tasks-per-node", .key = KEY_NTASKS_PER_NODE, .kind = &VALUE_POSITIVE},
    {.name = "test-only", .arity = ARITY_NONE, .traits = NOT_IN_SALLOC},
    {.name = "thread-spec",
     .key = KEY_THREAD_SPEC,
     .kind = &VALUE_POSITIVE,
     .variable = "SBATCH_THREAD_SPEC"},
    {.name = "threads-per-core",
     .key = KEY_THREADS_PER_CORE,
     .kind = &VALUE_POSITIVE,
     .variable = "SBATCH_THREADS_PER_CORE"},
    {.name = "time",
     .letter = 't',
     .key = KEY_TIME,
     .kind = &VALUE_DURATION,
     .variable = "SBATCH_TIMELIMIT",
     .traits = CARRIES_OVER},
    {.name = "time-min", .key = KEY_TIME_MIN, .kind = &VALUE_DURATION, .traits = CARRIES_OVER},
    {.name = "tmp", .key = KEY_TMP, .kind = &VALUE_SIZE},
    {.name = "tres-bind", .variable = "SBATCH_TRES_BIND", .traits = NOT_IN_22_05},
    {.name = "tres-per-task",
     .key = KEY_TRES_PER_TASK,
     .variable = "SBATCH_TRES_PER_TASK",
     .traits = NOT_IN_22_05},
    {.name = "uid", .key = KEY_UID, .traits = CARRIES_OVER},
    {.name = "usage", .arity = ARITY_NONE, .key = KEY_HELP, .traits = COMMAND_LINE_ONLY},
    {.name = "use-min-nodes", .arity = ARITY_NONE, .variable = "SBATCH_USE_MIN_NODES"},
    {.name = "verbose",
     .letter = 'v',
     .arity = ARITY_NONE,
     .key = KEY_VERBOSE,
     .traits = COMMAND_LINE_ONLY},
    {.name = "version",
     .letter = 'V',
     .arity = ARITY_NONE,
     .key = KEY_VERSION,
     .traits = COMMAND_LINE_ONLY},
    {.name = "wait",
     .letter = 'W',
     .arity = ARITY_NONE,
     .variable = "SBATCH_WAIT",
     .traits = ONLY_SBATCH},
    {.name = "wait-all-nodes",
     .kind = &VALUE_BIT,
     .variable = "SBATCH_WAIT_ALL_NODES",
     .traits = NOT_IN_SRUN},
    {.name = "wckey", .key = KEY_WCKEY, .variable = "SBATCH_WCKEY"},
    {.name = "wrap", .key = KEY_WRAP, .traits = ONLY_SBATCH | COMMAND_LINE_ONLY},

    /* Those that sbatch lacks, or reads otherwise. */
    {.name = "accel-bind", .traits = ONLY_SRUN},
    {.name = "async", .arity = ARITY_NONE, .traits = ONLY_SRUN | NOT_IN_22_05 | NOT_IN_24_11},
    {.name = "bcast", .arity = ARITY_OPTIONAL, .traits = ONLY_SRUN},
    {.name = "bcast-exclude", .traits = ONLY_SRUN},
    {.name = "bell", .arity = ARITY_NONE, .traits = ONLY_SALLOC},
    {.name = "compress", .arity = ARITY_OPTIONAL, .traits = ONLY_SRUN},
    {.name = "cpu-bind", .key = KEY_CPU_BIND, .traits = ONLY_SRUN},
    {.name = "cpu_bind", .key = KEY_CPU_BIND, .traits = ONLY_SRUN},
    {.name = "debugger-test", .arity = ARITY_NONE, .traits = ONLY_SRUN},
    {.name = "disable-status", .letter = 'X', .arity = ARITY_NONE, .traits = ONLY_SRUN},
    {.name = "epilog", .traits = ONLY_SRUN},
    {.name = "error", .letter = 'e', .key = KEY_STEP_FILE, .traits = ONLY_SRUN},
    {.name = "exact", .arity = ARITY_NONE, .key = KEY_EXACT, .traits = ONLY_SRUN},
    {.name = "external-launcher", .arity = ARITY_OPTIONAL, .traits = ONLY_SRUN | NOT_IN_22_05},
    {.name = "het-group", .traits = ONLY_SRUN},
    {.name = "ignore-signals", .traits = ONLY_SRUN | NOT_IN_22_05 | NOT_IN_24_11},
    {.name = "immediate",
     .letter = 'I',
     .arity = ARITY_OPTIONAL,
     .kind = &VALUE_COUNT,
     .traits = NOT_IN_SBATCH},
    {.name = "input", .letter = 'i', .key = KEY_STEP_FILE, .traits = ONLY_SRUN},
    {.name = "interactive", .arity = ARITY_NONE, .traits = ONLY_SRUN},
    {.name = "jobid", .key = KEY_JOBID, .traits = ONLY_SRUN | CARRIES_OVER},
    {.name = "kill-command", .letter = 'K', .arity = ARITY_OPTIONAL, .traits = ONLY_SALLOC},
    {.name = "kill-on-bad-exit",
     .letter = 'K',
     .arity = ARITY_OPTIONAL,
     .kind = &VALUE_COUNT,
     .traits = ONLY_SRUN},
    {.name = "label", .letter = 'l', .arity = ARITY_NONE, .traits = ONLY_SRUN},
    {.name = "mpi", .traits = ONLY_SRUN},
    {.name = "msg-timeout", .kind = &VALUE_COUNT, .traits = ONLY_SRUN},
    {.name = "multi-prog", .arity = ARITY_NONE, .traits = ONLY_SRUN},
    {.name = "no-allocate",
     .letter = 'Z',
     .arity = ARITY_NONE,
     .key = KEY_NO_ALLOCATE,
     .traits = ONLY_SRUN | CARRIES_OVER},
    {.name = "no-bell", .arity = ARITY_NONE, .traits = ONLY_SALLOC},
    {.name = "no-shell", .arity = ARITY_NONE, .traits = ONLY_SALLOC},
    {.name = "output", .letter = 'o', .key = KEY_STEP_FILE, .traits = ONLY_SRUN},
    {.name = "overlap", .arity = ARITY_OPTIONAL, .key = KEY_OVERLAP, .traits = ONLY_SRUN},
    {.name = "pack-group", .traits = ONLY_SRUN},
    {.name = "parsable", .arity = ARITY_NONE, .traits = ONLY_SRUN | NOT_IN_22_05 | NOT_IN_24_11},
    {.name = "preserve-env", .letter = 'E', .arity = ARITY_NONE, .traits = ONLY_SRUN},
    {.name = "prolog", .traits = ONLY_SRUN},
    {.name = "pty", .arity = ARITY_OPTIONAL, .key = KEY_PTY, .traits = ONLY_SRUN},
    {.name = "quit-on-interrupt", .arity = ARITY_NONE, .traits = ONLY_SRUN},
    {.name = "relative",
     .letter = 'r',
     .key = KEY_RELATIVE,
     .kind = &VALUE_COUNT,
     .traits = ONLY_SRUN},
    {.name = "send-libs", .arity = ARITY_OPTIONAL, .traits = ONLY_SRUN},
    {.name = "slurmd-debug", .traits = ONLY_SRUN},
    {.name = "task-epilog", .traits = ONLY_SRUN},
    {.name = "task-prolog", .traits = ONLY_SRUN},
    {.name = "threads", .letter = 'T', .kind = &VALUE_POSITIVE, .traits = ONLY_SRUN},
    {.name = "treewidth", .traits = ONLY_SRUN | NOT_IN_22_05},
    {.name = "unbuffered", .letter = 'u', .arity = ARITY_NONE, .traits = ONLY_SRUN},
    {.name = "wait", .letter = 'W', .kind = &VALUE_COUNT, .traits = ONLY_SRUN},
    {.name = "wait-for-children",
     .arity = ARITY_NONE,
     .traits = ONLY_SRUN | NOT_IN_22_05 | NOT_IN_24_11},
    {.name = "whole", .arity = ARITY_NONE, .key = KEY_WHOLE, .traits = ONLY_SRUN},
    {.name = "x11", .arity = ARITY_OPTIONAL, .traits = NOT_IN_SBATCH},
};

const struct sbatch_option *option_by_key(enum option_key key)
{
    for (size_t i = 0; i < ARRAY_LENGTH(options); i++)
        if (options[i].key == key)
            return &options[i];
    return NULL;
}

const struct sbatch_option *option_by_name(const char *name, size_t length)
{
    for (size_t i = 0; i < ARRAY_LENGTH(options); i++)
        if (options[i].name[0] == name[0] && strncmp(options[i].name, name, length) == 0 &&
            !options[i].name[length])
            return &options[i];
    return NULL;
}

static const struct {
    const char *name;
    unsigned lacks;
} kinds[] = {
    [CLIENT_SBATCH] = {"sbatch", NOT_IN_SBATCH},
    [CLIENT_SRUN] = {"srun", NOT_IN_SRUN},
    [CLIENT_SALLOC] = {"salloc", NOT_IN_SALLOC},
};

const char *client_name(const struct client *client)
{
    return kinds[client->kind].name;
}

bool client_find(const char *word, enum client_kind *kind)
{
    for (size_t i = 0; i < ARRAY_LENGTH(kinds); i++)
        if (strcmp(word, kinds[i].name) == 0) {
            *kind = (enum client_kind)i;
            return true;
        }
    return false;
}

void client_add_option(struct client *client, const char *name, enum option_arity arity)
{
    if (client_by_name(client, name, strlen(name)))
        return;
    client->added = array_grow(client->added, client->added_count, sizeof(*client->added));
    client->added[client->added_count++] = (struct sbatch_option){.name = name, .arity = arity};
}

const struct sbatch_option *client_next_option(const struct client *client, size_t *cursor)
{
    if (*cursor < client->added_count)
        return &client->added[(*cursor)++];
    while (*cursor - client->added_count < ARRAY_LENGTH(options)) {
        const struct sbatch_option *option = &options[(*cursor)++ - client->added_count];
        if (!(option->traits & kinds[client->kind].lacks))
            return option;
    }
    return NULL;
}

const struct sbatch_option *client_by_letter(const struct client *client, char letter)
{
    const struct sbatch_option *option;
    for (size_t at = 0; letter && (option = client_next_option(client, &at));)
        if (option->letter == letter)
            return option;
    return NULL;
}

const struct sbatch_option *client_by_name(const struct client *client, const char *name,
                                           size_t length)
{
    const struct sbatch_option *option;
    for (size_t at = 0; (option = client_next_option(client, &at));)
        if (option->name[0] == name[0] && strncmp(option->name, name, length) == 0 &&
            !option->name[length])
            return option;
    return NULL;
}

static const struct sbatch_option *only_match(const struct client *client, const char *prefix,
                                              size_t length, unsigned absent)
{
    const struct sbatch_option *match = NULL;
    const struct sbatch_option *option;
    for (size_t at = 0; (option = client_next_option(client, &at));) {
        if ((option->traits & absent) || strncmp(option->name, prefix, length) != 0)
            continue;
        if (match)
            return NULL;
        match = option;
    }
    return match;
}

const struct sbatch_option *client_by_prefix(const struct client *client, const char *prefix,
                                             size_t length, bool *everywhere)
{
    static const unsigned releases[] = {NOT_IN_26_05, NOT_IN_24_11, NOT_IN_22_05};
    const struct sbatch_option *found = client_by_name(client, prefix, length);
    *everywhere = true;
    if (found)
        return found;
    for (size_t i = 0; i < ARRAY_LENGTH(releases); i++) {
        const struct sbatch_option *match = only_match(client, prefix, length, releases[i]);
        found = found ? found : match;
        *everywhere &= match && match == found;
    }
    return found;
}

const struct sbatch_option *option_by_letter(char letter)
{
    return client_by_letter(&(struct client){0}, letter);
}

const struct sbatch_option *option_by_prefix(const char *prefix, size_t length, bool *everywhere)
{
    return client_by_prefix(&(struct client){0}, prefix, length, everywhere);
}
