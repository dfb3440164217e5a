/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a partition's nodes of one type offer a job: the type's figures, within the partition's
 * limits and of the GPU model that the job names. */
#ifndef RESPLAN_CORE_PLAN_OFFER_H
#define RESPLAN_CORE_PLAN_OFFER_H

#include "core/note.h"
#include "core/request.h"
#include "core/syntax/gres.h"

/* A ratio that is no further off than this is taken as met, where meeting it would mean keeping a
 * job off nodes, or overruling a default that the site chose. */
#define RATIO_SLACK_PERCENT 10

#define NAMED_GRES_MAX 4

/* The GPU models and other resources that a job names and that some type of the cluster lists. The
 * policy cannot judge the rest. */
struct named_gres {
    struct gres models[NAMED_GRES_MAX]; /* with the count that one node must have */
    size_t model_count;
    struct resource resources[NAMED_GRES_MAX];
    size_t resource_count;
};

/* What holds for a job on every type. */
struct terms {
    struct choices choices;
    struct named_gres gres;
    bool beyond_limits;  /* those that Slurm holds a job for, and that a QOS can lift */
    bool default_memory; /* the memory is the partition's default, not the user's */
    bool lenient;        /* the ratio has its slack */
    bool pooled;         /* the job takes its partition's types together, listed or not */
};

struct offer {
    const struct node_type *type;
    const struct partition *partition;
    const struct terms *terms;
    bool mixes;              /* the job is not kept to this type */
    int64_t mem_per_cpu_mib; /* the ratio to pay by */
    int64_t cpus;
    int64_t memory_mib;
    bool cpus_limited; /* by MaxCPUsPerNode, on a node that the job may land on */
    int64_t gpus;
    int64_t min_nodes; /* for a job that gives no count */
    int64_t max_nodes;
    int64_t nodes; /* beyond which a job is refused */
    /* Memory that was not asked for is added up to these, for each CPU and in all. */
    int64_t fill_per_cpu_mib;
    int64_t fill_mib;
    /* The job may also land on nodes with other CPUs; or other CPUs, cores, memory or GPUs. */
    bool cpus_vary;
    bool nodes_vary;
    /* Of any of them. */
    int64_t most_threads; /* in a core */
    int64_t most_cpus;
    int64_t least_memory_mib;
    int64_t least_gpus;
};

struct named_gres named_gres_of(const struct cluster *cluster, const struct request *request);

/* By --ntasks-per-core=1 or CR_ONE_TASK_PER_CORE. */
bool has_one_task_a_core(const struct partition *partition, const struct request *request);

struct offer offer_of(const struct partition *partition, const struct node_type *type,
                      const struct terms *terms, const struct request *request);

/* One that the job asks for and the type has too few of, or NULL. */
const struct resource *lacking_resource(const struct named_gres *gres,
                                        const struct node_type *type);
int64_t node_type_resources(const struct node_type *type, const char *name);

/* A ratio for each thread, as one for each CPU that the request can use. */
int64_t ratio_for(int64_t mib, const struct node_type *type, const struct request *request);
int64_t usable_threads(const struct node_type *type, const struct request *request);

static inline int64_t with_slack(int64_t mib)
{
    return count_plus(mib, count_times(mib, RATIO_SLACK_PERCENT) / 100);
}

#endif
