/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job as Slurm's limits count it. */
#ifndef RESPLAN_CLI_LIMITS_JOB_H
#define RESPLAN_CLI_LIMITS_JOB_H

#include "cli/slurm/accounts.h"
#include "core/plan.h"

/* The least that the job can come to. */
struct amounts {
    int64_t cpus;
    int64_t memory_mib;
    int64_t gpus;
    int64_t nodes;
};

/* The strings are borrowed, and NULL leaves the choice to Slurm. */
struct live_job {
    const struct request *request; /* as the controller has it, after the plugin */
    const char *partitions;
    const char *gpu_model;    /* that it names, or else that all its nodes have */
    struct amounts submitted; /* what Slurm counts when it takes the job */
    struct amounts held;      /* and when it starts it */
    struct amounts at_most;   /* on its partition's largest nodes; all zeros until it is judged */
    const char *licenses;
    struct limits beside; /* the `taken` of a heterogeneous job's earlier components */
    int64_t cpus_unraised;
    int64_t filled_mib; /* the part of held.memory_mib that `spare_memory: fill` added */
    bool planned;       /* else Slurm's defaults and its partition's nodes settle its size */
    bool exact;         /* `held` is all that it will hold */
    bool flexible_time; /* --time-min */
    bool queued;        /* Slurm has taken it already */
    bool alone;         /* judge it as if the queue were empty, and nothing down or reserved */
};

/* A job that reaches Slurm as typed. */
struct live_job live_job_as_typed(const struct request *request);

/* A job that the plugin rewrites. `plan` is the cluster's plan for that request. */
struct live_job live_job_as_planned(const struct cluster *cluster, const struct request *request,
                                    const struct plan *plan);

/* What it would hold under `spare_memory: keep`. */
struct amounts live_job_unfilled(const struct live_job *job);

/* What facts_gather() must ask for, to check this request. */
unsigned request_facts_wanted(const struct request *request);

/* The first GPU model that a request names, or NULL. */
const char *request_gpu_model(const struct request *request);

/* How much of a resource that is: "cpu", "gres/gpu:a100". 0 for one that resplan does not count. */
int64_t live_job_count(const struct live_job *job, const struct amounts *amounts, const char *tres);

/* Its "billing" resource, by a partition's TRESBillingWeights and the cluster's PriorityFlags. */
int64_t live_job_billing(const struct live_job *job, const struct amounts *amounts,
                         const struct tres_list *weights, const char *flags);

/* False if the node surely lacks the CPUs, memory, GRES or features for a part of the job. */
bool node_suits(const struct live_node *node, const struct live_job *job);

#endif
