/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The planner: request -> plan. It does no I/O and allocates nothing. docs/rules.md has the rules.
 */
#ifndef RESPLAN_CORE_PLAN_H
#define RESPLAN_CORE_PLAN_H

#include "core/note.h"
#include "core/policy.h"
#include "core/request.h"

/* The most pairs of a partition and a type that the planner tells apart for one job. */
#define PLAN_TYPES_MAX 256
/* The longest list of partitions or constraint that the planner rewrites. */
#define PLAN_STRING_MAX 2048

/* A ratio that is no further off than this is taken as met, where meeting it would mean keeping a
 * job off nodes, or overruling a default that the site chose. */
#define RATIO_SLACK_PERCENT 10

static inline int64_t with_slack(int64_t mib)
{
    return count_plus(mib, count_times(mib, RATIO_SLACK_PERCENT) / 100);
}

enum plan_status {
    PLAN_PLANNED,
    PLAN_UNMANAGED, /* left alone; the one note says why */
    PLAN_REFUSED,   /* the first note says why */
};

/* An amount of a cluster. CPUs are threads. */
struct share {
    int64_t cpus;
    int64_t memory_mib;
    int64_t gpus;
};

/* Points into itself, the request's strings and the policy: do not copy it or let it outlive them.
 * Unless the status is PLAN_PLANNED, only the status, the mode, `job` and the notes mean anything.
 */
struct plan {
    enum plan_status status;
    enum mode mode; /* of the job's partitions */
    /* A refused job that is larger than any node which the policy knows in its partition. Since a
     * larger node may have joined, the plugin passes it on. */
    bool left_to_slurm;
    const struct node_type *type; /* that the job was sized on */
    const struct node_type
        *types[PLAN_TYPES_MAX]; /* that it is meant to run on, `type` among them */
    size_t type_count;
    const char *node_name;             /* the type's, or NULL where there are several */
    int64_t ratio_mib;                 /* that the job pays by, for each thread */
    const struct partition *partition; /* the first of `partitions` */
    const char *partitions;            /* where the job may run: a comma list */
    const char *asked_partitions;      /* as typed, or the default */

    struct request job;     /* the request as Slurm is to see it */
    int64_t step_tasks;     /* for srun, in a raised job that has no count of its own; or UNSET */
    bool uses_fewest_nodes; /* --use-min-nodes, for a range that the planner made */

    int64_t nodes; /* the fewest, unless nodes_fixed */
    int64_t tasks;
    int64_t cpus_per_task;
    /* Floors for min_cpus, pn_min_cpus and max_cpus. The last may be UNSET. */
    int64_t least_cpus;
    int64_t least_cpus_per_node;
    int64_t most_cpus;
    struct share total;
    struct share busiest_node;
    /* The totals before planning. memory_mib is UNSET where none, or the whole node, was asked. */
    struct share asked;
    int64_t cpus_typed; /* asked.cpus before Slurm rounds them up to whole cores */
    bool nodes_fixed;
    bool exact; /* nothing that Slurm still chooses changes total.cpus or total.memory_mib */
    bool whole_node;

    struct notes notes;

    char partition_buffer[PLAN_STRING_MAX];
    char constraint_buffer[PLAN_STRING_MAX];
    char prefer_buffer[PLAN_STRING_MAX];
};

/* Takes any request, however absurd, and always fills *plan. The plan is that of enforcing,
 * whatever the mode. */
void plan_request(const struct cluster *cluster, const struct request *request, struct plan *plan);

/* The comma list that a job names, or else the default partition. */
const char *plan_partitions_asked(const struct cluster *cluster, const struct request *request);

/* Whether the policy names one of a comma list of partitions. NULL is its default one. */
bool cluster_governs(const struct cluster *cluster, const char *list);

/* The strictest of those partitions' modes. The cluster's mode where the policy names none. */
enum mode cluster_mode_in(const struct cluster *cluster, const char *list);

/* Whether steps are to see a raised -c. Beside --cpus-per-gpu, sbatch derives a -c that they do
 * not. */
static inline bool plan_widens_tasks(const struct plan *plan, const struct request *asked)
{
    return plan->job.cpus_per_task != asked->cpus_per_task && !is_set(plan->job.cpus_per_gpu);
}

bool plan_has_note(const struct plan *plan, enum note_code code);

/* Its first warning, other than of idle GPUs or of what some steps may do, or NULL. */
const struct note *plan_find_harm(const struct plan *plan);

/* What the user is told at submission, in lines that start with `prefix`. Adds nothing for a job
 * whose CPUs, node count, partition and node type stay as asked, unless there is a warning. */
void plan_describe_notice(const struct plan *plan, enum notices notices, const char *prefix,
                          struct text *text);

#endif
