/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What `resplan pool` counts. pool.c describes the command, and docs/commands.md defines the
 * figures. */
#ifndef RESPLAN_CLI_CMD_POOL_POOL_H
#define RESPLAN_CLI_CMD_POOL_POOL_H

#include "cli/preview/answer.h"
#include "cli/slurm/snapshot.h"

#define MEMORY_BANDS 7

/* Only usable nodes add to what is free, idle or stranded. */
struct node_sum {
    const char *name; /* of the type or feature; NULL for the total and for nodes of no type */
    int64_t nodes;
    int64_t in_state[NODE_STATE_COUNT];
    int64_t idle_nodes;
    int64_t cpus; /* of usable nodes, as is the memory */
    int64_t memory_mib;
    int64_t free_cpus;
    int64_t free_memory_mib;
    int64_t gpus;
    int64_t free_gpus; /* UNSET where the snapshot does not show the GRES in use */
    int64_t stranded_cpus;
    int64_t stranded_memory_mib;
};

/* How many usable nodes have from `least` to `most` of something free. */
struct band {
    int64_t least;
    int64_t most; /* UNSET for no bound */
    int64_t nodes;
};

/* The GPUs of one model on usable nodes. */
struct model_sum {
    const char *name;
    int64_t gpus;
    int64_t free_gpus; /* or UNSET, as in a node_sum */
};

struct pool {
    struct node_sum total;
    struct node_sum *types; /* in the policy's order, then the nodes of no type if there are any */
    size_t type_count;
    struct node_sum *features; /* the commonest first */
    size_t feature_count;
    struct model_sum *models; /* in the order of the nodes */
    size_t model_count;
    struct band *cpu_bands; /* one for each number of free CPUs that occurs, rising */
    size_t cpu_band_count;
    struct band memory_bands[MEMORY_BANDS]; /* in MiB, over the nodes with a free CPU */
};

void pool_count(struct pool *pool, const struct cluster *cluster, const struct snapshot *snapshot);

/* How many jobs like a planned one there is room for. */
struct fit_count {
    int64_t jobs;
    int64_t jobs_on_nodes;  /* before the user's limits are applied */
    int64_t eligible_nodes; /* usable, in the job's partitions, and with its features */
    int64_t nodes_with_room;
    bool exact;        /* false where the way Slurm spreads each job can change the count */
    bool gres_unknown; /* the job asks for GRES, and the snapshot does not show those in use */
};

/* The answer has one part, which is planned. */
struct fit_count fit_count(const struct answer *answer, const struct snapshot *snapshot);

/* `fit` is NULL for a job that is not counted. The second adds "fit" and its notes to an answer. */
void fit_print(const struct fit_count *fit, const struct answer *answer);
void fit_add_to_json(const struct fit_count *fit, const struct answer *answer, json_t *object);

void pool_print(const struct pool *pool, const struct cluster *cluster);

/* Adds "total", "node_types", "features", "gpu_models", "by_free_cpus" and "by_free_memory" to an
 * answer. */
void pool_add_to_json(const struct pool *pool, json_t *object);

#endif
