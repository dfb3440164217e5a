/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/sbatch/options.h"

#include "core/count.h"
#include "core/spelling.h"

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
     .traits = CARRIES_OVER},
    {.name = "autocomplete", .traits = NOT_IN_22_05},
    {.name = "batch", .variable = "SBATCH_BATCH"},
    {.name = "bb", .key = KEY_BB, .variable = "SBATCH_BURST_BUFFER"},
    {.name = "bbf", .key = KEY_BBF, .traits = CARRIES_OVER},
    {.name = "begin", .letter = 'b', .kind = &VALUE_DATE},
    {.name = "chdir", .letter = 'D'},
    {.name = "clusters",
     .letter = 'M',
     .key = KEY_CLUSTERS,
     .variable = "SBATCH_CLUSTERS",
     .traits = CARRIES_OVER},
    {.name = "cluster", .key = KEY_CLUSTERS, .traits = CARRIES_OVER},
    {.name = "cluster-constraint", .variable = "SBATCH_CLUSTER_CONSTRAINT"},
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
    {.name = "contiguous", .arity = ARITY_NONE},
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
    {.name = "deadline", .kind = &VALUE_DATE},
    {.name = "delay-boot", .kind = &VALUE_DURATION, .variable = "SBATCH_DELAY_BOOT"},
    {.name = "dependency", .letter = 'd'},
    {.name = "distribution",
     .letter = 'm',
     .key = KEY_DISTRIBUTION,
     .kind = &VALUE_DISTRIBUTION,
     .variable = "SBATCH_DISTRIBUTION"},
    {.name = "error", .letter = 'e', .variable = "SBATCH_ERROR"},
    {.name = "exclude", .letter = 'x', .key = KEY_EXCLUDE, .traits = CARRIES_OVER},
    {.name = "exclusive",
     .arity = ARITY_OPTIONAL,
     .key = KEY_EXCLUSIVE,
     .kind = &VALUE_EXCLUSIVE,
     .variable = "SBATCH_EXCLUSIVE"},
    {.name = "export", .variable = "SBATCH_EXPORT"},
    {.name = "export-file"},
    {.name = "external", .arity = ARITY_NONE, .traits = NOT_IN_22_05 | NOT_IN_24_11},
    {.name = "extra", .traits = NOT_IN_22_05},
    {.name = "extra-node-info", .letter = 'B', .key = KEY_EXTRA_NODE_INFO, .kind = &VALUE_LAYOUT},
    {.name = "get-user-env",
     .arity = ARITY_OPTIONAL,
     .kind = &VALUE_USER_ENV,
     .variable = "SBATCH_GET_USER_ENV"},
    {.name = "gid"},
    {.name = "gpu-bind", .kind = &VALUE_GPU_BIND, .variable = "SBATCH_GPU_BIND"},
    {.name = "gpu-freq", .variable = "SBATCH_GPU_FREQ"},
    {.name = "gpus", .letter = 'G', .key = KEY_GPUS, .variable = "SBATCH_GPUS"},
    {.name = "gpus-per-node", .key = KEY_GPUS_PER_NODE, .variable = "SBATCH_GPUS_PER_NODE"},
    {.name = "gpus-per-socket", .key = KEY_GPUS_PER_SOCKET, .variable = "SBATCH_GPUS_PER_SOCKET"},
    {.name = "gpus-per-task", .key = KEY_GPUS_PER_TASK, .variable = "SBATCH_GPUS_PER_TASK"},
    {.name = "gres", .key = KEY_GRES, .variable = "SBATCH_GRES"},
    {.name = "gres-flags", .kind = &VALUE_GRES_FLAGS, .variable = "SBATCH_GRES_FLAGS"},
    {.name = "help",
     .letter = 'h',
     .arity = ARITY_NONE,
     .key = KEY_HELP,
     .traits = COMMAND_LINE_ONLY},
    {.name = "hint", .key = KEY_HINT, .variable = "SBATCH_HINT"},
    {.name = "hold", .letter = 'H', .arity = ARITY_NONE},
    {.name = "ignore-pbs",
     .arity = ARITY_NONE,
     .key = KEY_IGNORE_PBS,
     .variable = "SBATCH_IGNORE_PBS",
     .traits = CARRIES_OVER},
    {.name = "input", .letter = 'i', .variable = "SBATCH_INPUT"},
    {.name = "job-name", .letter = 'J', .variable = "SBATCH_JOB_NAME"},
    {.name = "kill-on-invalid-dep", .kind = &VALUE_YES_NO},
    {.name = "licenses", .letter = 'L'},
    {.name = "mail-type", .kind = &VALUE_MAIL_TYPE},
    {.name = "mail-user"},
    {.name = "mcs-label"},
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
    {.name = "network", .variable = "SBATCH_NETWORK"},
    {.name = "nice", .arity = ARITY_OPTIONAL, .kind = &VALUE_NICE},
    {.name = "no-kill",
     .letter = 'k',
     .arity = ARITY_OPTIONAL,
     .kind = &VALUE_NO_KILL,
     .variable = "SBATCH_NO_KILL"},
    {.name = "no-requeue", .arity = ARITY_NONE, .variable = "SBATCH_NO_REQUEUE"},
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
    {.name = "open-mode", .kind = &VALUE_OPEN_MODE, .variable = "SBATCH_OPEN_MODE"},
    {.name = "output", .letter = 'o', .variable = "SBATCH_OUTPUT"},
    {.name = "overcommit",
     .letter = 'O',
     .arity = ARITY_NONE,
     .key = KEY_OVERCOMMIT,
     .variable = "SBATCH_OVERCOMMIT"},
    {.name = "oversubscribe", .letter = 's', .arity = ARITY_NONE, .key = KEY_OVERSUBSCRIBE},
    {.name = "parsable", .arity = ARITY_NONE},
    {.name = "partition", .letter = 'p', .key = KEY_PARTITION, .variable = "SBATCH_PARTITION"},
    {.name = "power", .variable = "SBATCH_POWER", .traits = NOT_IN_24_11 | NOT_IN_26_05},
    {.name = "prefer", .key = KEY_PREFER, .traits = CARRIES_OVER},
    {.name = "priority", .kind = &VALUE_PRIORITY},
    {.name = "profile", .kind = &VALUE_PROFILE, .variable = "SBATCH_PROFILE"},
    {.name = "propagate", .arity = ARITY_OPTIONAL},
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
    {.name = "reboot", .arity = ARITY_NONE},
    {.name = "requeue", .arity = ARITY_OPTIONAL, .variable = "SBATCH_REQUEUE"},
    {.name = "reservation",
     .key = KEY_RESERVATION,
     .variable = "SBATCH_RESERVATION",
     .traits = CARRIES_OVER},
    {.name = "resources", .traits = NOT_IN_22_05 | NOT_IN_24_11},
    {.name = "resv-ports", .arity = ARITY_OPTIONAL, .kind = &VALUE_COUNT, .traits = NOT_IN_22_05},
    {.name = "segment",
     .kind = &VALUE_COUNT,
     .variable = "SBATCH_SEGMENT_SIZE",
     .traits = NOT_IN_22_05},
    {.name = "signal", .kind = &VALUE_SIGNAL, .variable = "SBATCH_SIGNAL"},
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
    {.name = "test-only", .arity = ARITY_NONE},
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
    {.name = "tmp", .kind = &VALUE_SIZE},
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
    {.name = "wait", .letter = 'W', .arity = ARITY_NONE, .variable = "SBATCH_WAIT"},
    {.name = "wait-all-nodes", .kind = &VALUE_BIT, .variable = "SBATCH_WAIT_ALL_NODES"},
    {.name = "wckey", .variable = "SBATCH_WCKEY"},
    {.name = "wrap", .key = KEY_WRAP, .traits = COMMAND_LINE_ONLY},
};

/* Names from other schedulers and from sites' guides, too far from sbatch's for spelling to find.
 */
static const struct {
    const char *typed;
    const char *meant;
} synonyms[] = {
    {"memory", "mem"},
    {"mem-per-node", "mem"},
    {"memory-per-cpu", "mem-per-cpu"},
    {"mem-per-core", "mem-per-cpu"},
    {"cpus", "cpus-per-task"},
    {"ncpus", "cpus-per-task"},
    {"cores-per-task", "cpus-per-task"},
    {"cpus-per-node", "mincpus"},
    {"ppn", "ntasks-per-node"},
    {"walltime", "time"},
    {"time-limit", "time"},
    {"queue", "partition"},
    {"name", "job-name"},
    {"workdir", "chdir"},
    {"email", "mail-user"},
    {"project", "account"},
    {"share", "oversubscribe"},
};

const struct sbatch_option *option_at(size_t index)
{
    return index < ARRAY_LENGTH(options) ? &options[index] : NULL;
}

const struct sbatch_option *option_by_key(enum option_key key)
{
    for (size_t i = 0; i < ARRAY_LENGTH(options); i++)
        if (options[i].key == key)
            return &options[i];
    return NULL;
}

const struct sbatch_option *option_by_letter(char letter)
{
    for (size_t i = 0; letter && i < ARRAY_LENGTH(options); i++)
        if (options[i].letter == letter)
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

static const struct sbatch_option *only_match(const char *prefix, size_t length, unsigned absent)
{
    const struct sbatch_option *match = NULL;
    for (size_t i = 0; i < ARRAY_LENGTH(options); i++) {
        if ((options[i].traits & absent) || strncmp(options[i].name, prefix, length) != 0)
            continue;
        if (match)
            return NULL;
        match = &options[i];
    }
    return match;
}

const struct sbatch_option *option_by_prefix(const char *prefix, size_t length, bool *everywhere)
{
    static const unsigned releases[] = {NOT_IN_26_05, NOT_IN_24_11, NOT_IN_22_05};
    const struct sbatch_option *found = option_by_name(prefix, length);
    *everywhere = true;
    if (found)
        return found;
    for (size_t i = 0; i < ARRAY_LENGTH(releases); i++) {
        const struct sbatch_option *match = only_match(prefix, length, releases[i]);
        found = found ? found : match;
        *everywhere &= match && match == found;
    }
    return found;
}

const struct sbatch_option *option_nearest(const char *name, size_t length)
{
    const char *names[ARRAY_LENGTH(options) + ARRAY_LENGTH(synonyms)];
    size_t count = 0;
    for (size_t i = 0; i < ARRAY_LENGTH(options); i++)
        names[count++] = options[i].name;
    for (size_t i = 0; i < ARRAY_LENGTH(synonyms); i++)
        names[count++] = synonyms[i].typed;
    const char *nearest = spelling_nearest(name, length, names, count);
    for (size_t i = 0; i < ARRAY_LENGTH(synonyms); i++)
        if (nearest == synonyms[i].typed)
            nearest = synonyms[i].meant;
    return nearest ? option_by_name(nearest, strlen(nearest)) : NULL;
}
