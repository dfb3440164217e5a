/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job asks for, in the terms of sbatch's options. */
#ifndef RESPLAN_CORE_REQUEST_H
#define RESPLAN_CORE_REQUEST_H

#include "core/releases.h"

#include <string.h>

#define TIME_UNLIMITED INT64_MAX

/* The plugin's record stores the numbers of this enum and the next, so new values go last. */
enum request_origin {
    ORIGIN_BATCH,       /* sbatch, scrontab, REST: the job's environment is in the request */
    ORIGIN_INTERACTIVE, /* srun and salloc: the client keeps its own idea of -c */
    /* A heterogeneous batch job has one environment, which comes with its first component. */
    ORIGIN_FIRST_COMPONENT,
    ORIGIN_LATER_COMPONENT,
};

/* What a job starts on its CPUs as soon as it has them. */
enum launch {
    LAUNCH_NOTHING, /* sbatch and salloc leave that to a later srun */
    LAUNCH_SHELL,   /* srun --pty with a bare shell, whose copies have no input and end at once */
    LAUNCH_COMMAND, /* any other srun */
};

/* A number that was not given is UNSET, and a string NULL. The strings are borrowed. */
struct request {
    int64_t ntasks;
    int64_t min_nodes; /* -N2 sets both */
    int64_t max_nodes;
    int64_t cpus_per_task;
    int64_t ntasks_per_node;
    int64_t ntasks_per_socket;
    int64_t ntasks_per_core;
    int64_t ntasks_per_gpu;
    int64_t min_cpus_per_node; /* --mincpus */
    int64_t sockets_per_node;
    int64_t cores_per_socket;
    int64_t threads_per_core; /* 1 for --hint=nomultithread */
    int64_t cpus_per_gpu;
    int64_t plane_size;  /* --distribution=plane */
    int64_t spare_cores; /* --core-spec, or --thread-spec */
    int64_t mem_mib;     /* 0 is the whole node, in this and the next */
    int64_t mem_per_cpu_mib;
    int64_t mem_per_gpu_mib;
    int64_t time_minutes; /* or TIME_UNLIMITED */
    int64_t array_size;   /* how many jobs the array has */
    bool exclusive;       /* whole nodes; --exclusive=user, =mcs and =topo are not */
    bool overcommit;
    bool tasks_listed; /* --distribution=arbitrary: the node list has an entry for each task */
    bool spread_job;
    bool multithread; /* that --hint, which lifts CR_ONE_TASK_PER_CORE */
    enum request_origin origin;
    enum launch launch;
    int64_t release;              /* of the Slurm that gets the job, from slurm_release() */
    bool first_has_memory_by_cpu; /* of a later component: see request_has_memory_by_cpu */

    /* Lists in the grammar of gres.h: "gpu:volta:2,maya:1". */
    const char *gres_per_node; /* --gres and --gpus-per-node */
    const char *gres_per_job;  /* --gpus=2 is "gpu:2" */
    const char *gres_per_task;
    const char *gres_per_socket;

    const char *partition;         /* may be a comma list */
    const char *default_partition; /* the controller's, if known; else the policy's holds */
    const char *constraint;
    const char *prefer;
    const char *nodelist;
    const char *excluded_nodes;
    const char *reservation;
    const char *account;
    const char *qos;
    const char *user; /* the job's owner, as the policy's exemptions would spell it */
};

/* Whether srun inside the job can be told of a change to its CPUs or tasks. */
static inline bool request_reaches_steps(const struct request *request)
{
    return request->origin == ORIGIN_BATCH || request->origin == ORIGIN_FIRST_COMPONENT;
}

/* A reservation may have a partition of its own, which a plugin cannot look up. */
static inline bool request_follows_reservation(const struct request *request)
{
    return request->reservation && !request->partition;
}

/* Whether its memory is by the CPU once it is planned. */
static inline bool request_has_memory_by_cpu(const struct request *request)
{
    return !is_set(request->mem_mib) && !is_set(request->mem_per_gpu_mib);
}

static inline bool request_names_memory(const struct request *request)
{
    return !request_has_memory_by_cpu(request) || is_set(request->mem_per_cpu_mib);
}

static inline bool request_wants_all_memory(const struct request *request)
{
    return request->mem_mib == 0 || request->mem_per_cpu_mib == 0;
}

/* Of a client's name and arguments, joined by spaces as Slurm records them. Takes NULL. */
enum launch launch_of(const char *command_line);

/* A batch request with nothing given. */
struct request request_empty(void);

#endif
