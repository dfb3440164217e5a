/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A site's policy: its clusters, their node types and partitions. resplan.yaml(5) has the file's
 * format. A loaded policy never changes, so threads may share it. */
#ifndef RESPLAN_CORE_POLICY_H
#define RESPLAN_CORE_POLICY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Names of clusters, node types, partitions, features, GPU models and resources are at most this
 * long and hold only letters, digits and _ . - so they are safe to print. */
#define POLICY_NAME_MAX 64

bool policy_is_name(const char *name);

/* A GPU model, or one of a type's `features`, may also hold + : = / @ */
bool policy_is_label(const char *label);

struct name_list {
    const char **names;
    size_t count;
};

enum node_role {
    ROLE_STANDARD,    /* exactly one a cluster */
    ROLE_HIGH_MEMORY, /* a target of redirects */
    ROLE_GPU,
    ROLE_BY_REQUEST, /* reached only by naming its partition or feature */
};

/* A counted per-node resource other than GPUs: a GRES such as a licence dongle. */
struct resource {
    const char *name;
    int64_t count;
};

/* The strictest comes first. Whatever the mode, the planner says what enforcing would give. */
enum mode {
    MODE_ENFORCE,
    MODE_WARN, /* jobs reach Slurm as typed, and are told what enforcing would do */
    MODE_BILL, /* they reach it as typed and in silence, and its weights charge for their memory */
};

/* The word for each, as a policy spells it; ends in NULL. */
extern const char *const policy_mode_words[];

/* What Slurm gives a job of the partition that does not say. 0 is not set. */
struct partition_defaults {
    int64_t mem_per_cpu_mib;
    int64_t mem_per_node_mib;
    int64_t mem_per_gpu_mib;
    int64_t cpus_per_gpu;
};

/* 0 is no limit. */
struct partition_limits {
    int64_t cpus_per_node;    /* MaxCPUsPerNode */
    int64_t mem_per_node_mib; /* MaxMemPerNode */
    int64_t min_nodes;
    int64_t max_nodes;
    int64_t cpus_per_gpu; /* resplan's own ceiling */
    enum {
        CEILING_WARNS,
        CEILING_REFUSES
    } above_cpus_per_gpu;
};

/* A partition's nodes of one type. The count never refuses a job, since clusters grow: it weighs
 * the median, and tells the planner whether a rewritten job would still find its nodes. */
struct member {
    const struct node_type *type;
    int64_t nodes;
};

/* Why a job may leave its partition. */
enum overflow_reason {
    FOR_NOTHING = 0,
    FOR_FEATURE = 1, /* it names the feature of the overflow's type */
    FOR_GRES = 2,
    FOR_MEMORY = 4,
    FOR_SIZE = 8, /* no type here can run it, for another cause */
};

/* Where such a job goes. That may be another type in the same partition. */
struct overflow {
    unsigned reasons;
    const struct partition *to;   /* NULL where the job cannot get there, and is told so */
    const struct node_type *type; /* the one that it is meant for there, or NULL for any */
};

struct partition {
    const char *name;
    const struct member *members; /* one or more, in the file's order of node_types */
    size_t member_count;
    const struct node_type *usual; /* the member that its own jobs are meant for, or NULL for any */
    int64_t mem_per_cpu_mib;
    const struct overflow *overflows; /* in order of preference */
    size_t overflow_count;
    struct partition_defaults defaults;
    struct partition_limits limits;
    enum mode mode;
    bool whole_nodes;       /* OverSubscribe=EXCLUSIVE */
    bool one_task_per_core; /* CR_ONE_TASK_PER_CORE */
    bool caps_memory;       /* a --mem-per-cpu that no node holds is capped, not refused */
    bool exact_nodes;       /* it has just the nodes that its types say, so more are refused */
    bool free;              /* not charged */

    /* How the file says this, for the commands that describe or edit it. The planner reads none. */
    const struct node_type *owner; /* the type that names it, else that of its median CPU */
    const struct partition *queue; /* the standard type's partition whose twin it is, or NULL */
    int line;
};

static inline bool partition_lists_types(const struct partition *partition)
{
    return !partition->usual;
}

/* Jobs of the queue `from` go to the partition `to`. A NULL `from` stands for every queue. */
struct route {
    const struct partition *from;
    const struct partition *to;
};

struct node_type {
    const char *name;
    int64_t mem_per_cpu_mib;
    int64_t cpus; /* threads; a multiple of threads_per_core */
    int64_t threads_per_core;
    int64_t cores; /* where Slurm hands out a core's threads one by one; else 0 */
    int64_t memory_mib;
    int64_t nodes; /* POLICY_NODES_MAX where the file gives no count */
    int64_t gpus;
    struct name_list gpu_models;
    const int64_t *gpu_model_counts; /* the most of each of gpu_models that a node has */
    struct name_list features;       /* that at least one of its nodes has, `feature` included */
    struct name_list node_names;     /* host lists that together name its nodes; may be empty */
    const struct resource *resources;
    size_t resource_count;
    const char *feature; /* NULL for none; no two types of a cluster have the same */

    /* How the file leads jobs to it. The loader makes overflows of these, and the planner reads
     * none. */
    enum node_role role;
    /* The type whose partitions hold these nodes: itself where it has partitions of its own. */
    const struct node_type *host;
    bool shares_partitions; /* another type's nodes are in the same partitions */
    /* Empty unless host is this type. The standard type routes each queue to itself. */
    const struct route *routes;
    size_t route_count;
    int line;
};

/* What users are told at submission. Each level includes the later ones. */
enum notices {
    NOTICES_ALL,
    NOTICES_WARNINGS,
    NOTICES_REFUSALS,
};

/* The word for each, as a policy and a job's RESPLAN_NOTICES spell it; ends in NULL. */
extern const char *const notices_words[];

/* A site's choices. The first value of each is the default. */
struct choices {
    enum {
        LARGE_REDIRECT,
        LARGE_ADD_CPUS
    } large_mem_per_cpu;
    enum {
        ABOVE_ADD_CPUS,
        ABOVE_CAP,
        ABOVE_REFUSE
    } above_ratio;
    enum {
        SPARE_KEEP,
        SPARE_FILL
    } spare_memory;
    enum {
        UPDATES_REPLAN,
        UPDATES_REFUSE,
        UPDATES_REFUSE_ALL
    } updates;
    enum notices notices;
};

/* A user is a name, or a uid in decimal. */
struct exemptions {
    struct name_list users;
    struct name_list accounts;
    struct name_list qos;
    struct name_list reservations;
};

/* How a plan is recorded in a job's AdminComment. The first value is the default. */
enum record_form {
    RECORD_IF_EMPTY, /* as text, in a field that no other tool has written */
    RECORD_TEXT,     /* after what the field holds */
    RECORD_JSON,     /* the same, but as JSON in an empty field */
    RECORD_OFF,
};

/* A Slurm account. */
struct share_group {
    const char *name;
    int64_t share; /* in proportion to the other groups' */
    struct name_list users;
};

/* How groups split a cluster. Only `resplan shares` reads it. Every name starts with a letter or,
 * for a user, with anything but '-', so that sacctmgr takes none for a number or an operator. */
struct shares {
    const struct share_group *groups; /* in the file's order; two or more */
    size_t group_count;
    int64_t total;             /* of the groups' shares */
    struct name_list levels;   /* QOS names, highest first; may be empty */
    const char *default_level; /* NULL without levels */
    int64_t half_life_minutes;
    int64_t period_minutes;
};

struct cluster {
    const char *name;
    const char *title; /* the name as people write it */
    struct choices choices;
    enum mode mode;
    enum record_form admin_comment;
    struct exemptions exempt;
    const struct shares *shares;   /* NULL for none */
    const char *default_partition; /* never NULL; may be a partition that is not governed */
    const struct node_type *standard;
    const struct node_type *types; /* in the file's order */
    size_t type_count;
    const struct partition *partitions; /* sorted by name */
    size_t partition_count;
    struct name_list ungoverned; /* partitions that are left out on purpose */
    int line;
};

enum site_option_takes {
    TAKES_NO_VALUE,
    TAKES_VALUE,
    TAKES_OPTIONAL_VALUE,
};

/* A long option that one of the site's SPANK plugins adds to sbatch, srun and salloc. */
struct site_option {
    const char *name; /* without dashes */
    enum site_option_takes takes;
};

struct policy {
    const struct cluster *clusters; /* in the file's order */
    size_t cluster_count;
    const struct cluster *default_cluster; /* never NULL */
    const struct site_option *site_options;
    size_t site_option_count;
    struct arena *arena; /* owns all of the above */
};

/* message is one line, safe to print: "FILE:LINE: KEY: the cause; the fix". */
struct policy_error {
    int line; /* 0 where the fault has no line */
    char message[1024];
};

/* Both return NULL and fill *error on any fault. `source` names the text in messages. The caller
 * owns the result. */
struct policy *policy_parse(const char *text, size_t length, const char *source,
                            struct policy_error *error);
struct policy *policy_load(const char *path, struct policy_error *error);

/* policy_load takes a regular file alone, so that it never waits. This one also reads a pipe, such
 * as /dev/stdin, and waits for its end: it is for commands, not for the controller. */
struct policy *policy_load_stream(const char *path, struct policy_error *error);

/* Reads a regular file's bytes, within the size limit, for the caller to free. NULL on a fault. */
char *policy_read_file(const char *path, size_t *length, struct policy_error *error);

/* Takes NULL. */
void policy_destroy(struct policy *policy);

/* Ignores case, spaces, '_' and '-': "Big One" and "big_one" find bigone. NULL if there is none. */
const struct cluster *policy_find_cluster(const struct policy *policy, const char *name);

/* name need not end in NUL. NULL for a partition that the policy does not name. */
const struct partition *cluster_find_partition(const struct cluster *cluster, const char *name,
                                               size_t length);

/* Its `nodes`, else as many as node_names names, else one. */
int64_t node_type_count(const struct node_type *type);

/* The type of the median CPU by ratio, the leaner of two. Reorders the members, of which there is
 * at least one. */
const struct node_type *members_median(struct member *members, size_t count);

/* The partition in which a job submitted to `from` reaches nodes of `type`: `from` itself where it
 * holds them, else the twin of its queue, else NULL. */
const struct partition *node_type_reach(const struct node_type *type, const struct partition *from);

#endif
