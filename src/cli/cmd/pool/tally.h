/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is free on a cluster, summed in several ways. docs/pool.md defines the figures. */
#ifndef RESPLAN_CLI_CMD_POOL_TALLY_H
#define RESPLAN_CLI_CMD_POOL_TALLY_H

#include "cli/slurm/snapshot.h"

#define MEMORY_BANDS 7

/* Only usable nodes add to what is free, idle or stranded. */
struct tally {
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
struct model_tally {
    const char *name;
    int64_t gpus;
    int64_t free_gpus; /* or UNSET, as in a tally */
};

struct pool {
    struct tally total;
    struct tally *types; /* in the policy's order, then the nodes of no type if there are any */
    size_t type_count;
    struct tally *features; /* the commonest first */
    size_t feature_count;
    struct model_tally *models; /* in the order of the nodes */
    size_t model_count;
    struct band *cpu_bands; /* one for each number of free CPUs that occurs, rising */
    size_t cpu_band_count;
    struct band memory_bands[MEMORY_BANDS]; /* in MiB, over the nodes with a free CPU */
};

/* As node_free_gres(), but a GPU and its shards exclude each other. Shards in use are taken to be
 * on as few GPUs as can be. */
int64_t pool_free_gres(const struct live_node *node, const char *name, const char *model);

/* Whether they could be on more. */
bool pool_shards_may_spread(const struct live_node *node);

void pool_count(struct pool *pool, const struct cluster *cluster, const struct snapshot *snapshot);

#endif
