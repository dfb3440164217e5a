/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A running cluster as scontrol shows it. Every string is safe to print; one that Slurm leaves
 * unset is NULL, and such a number UNSET. Lists are those of list.h. */
#ifndef RESPLAN_CLI_SLURM_SNAPSHOT_H
#define RESPLAN_CLI_SLURM_SNAPSHOT_H

#include "cli/slurm/stream.h"
#include "cli/slurm/values.h"
#include "core/policy.h"

enum node_state {
    NODE_USABLE, /* busy or not; also powered down, since Slurm wakes it for a job */
    NODE_DOWN,
    NODE_DRAINED,
    NODE_RESERVED,
    NODE_STATE_COUNT,
};

/* No number is UNSET. CPUs and memory are what jobs can have, without Slurm's own share. */
struct live_node {
    const char *name;
    enum node_state state;
    int64_t cpus;
    int64_t threads_per_core; /* 1 where a core is one CPU, or Slurm hands out threads */
    int64_t memory_mib;
    int64_t cores; /* of those CPUs */
    int64_t gpus;
    int64_t free_cpus; /* not allocated, whatever the state */
    int64_t free_memory_mib;
    int64_t weight;
    const char *features;
    const char *active_features; /* fewer where a reboot changes them; NULL if not shown */
    const char *partitions;
    const char *gres; /* consumable ones, in the grammar of core/syntax/gres.h */
    const char *gres_used;
    const char *lasting_gres; /* those marked no_consume, which no job uses up */
    int64_t shared_gpus;      /* that are shown with shards in use; 0 where none is shown */
};

/* What slurm.conf sets for the cluster, and a partition may set again. */
struct live_settings {
    int64_t max_mem_per_cpu_mib;
    int64_t max_mem_per_node_mib;
    int64_t def_mem_per_cpu_mib;
    int64_t def_mem_per_node_mib;
    const char *job_defaults;      /* "DefCpuPerGPU=2,DefMemPerGPU=100" */
    const char *select_parameters; /* "CR_CORE_MEMORY" */
};

/* Who may use a partition. With neither list, everyone. */
struct admission {
    const char *allowed;
    const char *denied;
};

struct live_partition {
    const char *name;
    bool is_default;
    bool needs_reservation;
    bool root_only;
    const char *own_qos; /* whose limits hold for all its jobs */
    const char *state;
    const char *alternate; /* takes its new jobs while it is drained or inactive */
    struct tres_list billing_weights;
    const char *billing_text; /* those as printed: "CPU=1,Mem=0.25G" */
    const char *max_time;     /* "1-00:00:00" or "UNLIMITED" */
    int64_t max_minutes;      /* these two may be TIME_UNLIMITED */
    int64_t default_minutes;
    const char *oversubscribe;
    const char *exclusive; /* in newer releases: "NODE", "USER", "TOPO" or "NO" */
    int64_t max_cpus_per_node;
    int64_t max_cpus_per_socket;
    int64_t min_nodes;
    int64_t max_nodes;
    int64_t total_cpus;
    int64_t total_nodes; /* with those that scontrol hides */
    const char *nodes;   /* a host list */
    struct admission accounts;
    struct admission qos;
    struct admission groups;
    struct live_settings settings;
};

struct live_config {
    const char *cluster_name;
    const char *version;     /* "24.11.5" */
    int64_t release;         /* that as slurm_release() gives it */
    const char *plugin_dirs; /* with ':' between them */
    const char *submit_plugins;
    const char *cli_filter_plugins;
    const char *enforce_part_limits; /* "NO", "ANY" or "ALL" */
    const char *accounting_enforce;  /* "none" or a list */
    const char *priority_type;
    const char *priority_flags;     /* not shown under priority/basic */
    const char *decay_half_life;    /* "7-00:00:00"; NULL under priority/basic */
    const char *usage_reset_period; /* "NONE" or "MONTHLY" */
    const char *private_data;       /* "none" or a list */
    const char *resume_program;     /* set where nodes are powered down */
    const char *select_type;
    const char *accounting_type;
    const char *scheduler_parameters;
    const char *slurm_user; /* "slurm(64030)" */
    int64_t max_array_size;
    int64_t fair_share_weight;
    struct live_settings settings;
};

struct reservation {
    const char *name;
    const char *partition;
    const char *users; /* each after a '-' where they are the ones shut out */
    const char *accounts;
    const char *groups;
    const char *nodes; /* a host list */
    const char *cores; /* set where it has only a part of its nodes */
    const char *flags;
    int64_t start; /* these two are seconds since 1970 */
    int64_t end;
};

struct snapshot {
    struct live_config config;
    struct live_partition *partitions;
    size_t partition_count;
    struct live_node *nodes; /* without those in the state FUTURE */
    size_t node_count;
    struct reservation *reservations;
    size_t reservation_count;
};

enum {
    SNAPSHOT_CONFIG = 1,
    SNAPSHOT_PARTITIONS = 2,
    SNAPSHOT_NODES = 4,
    SNAPSHOT_ALL = 7, /* that a policy describes */
    SNAPSHOT_RESERVATIONS = 8,
};

/* Runs scontrol for each of the `wanted` parts. A saved file holds their outputs one after another,
 * in any order, with or without -o. It is a failure if one of the `needed` parts is not there. */
bool snapshot_take(struct snapshot *snapshot, const struct slurm_source *source, unsigned wanted,
                   unsigned needed, struct failure *failure);

/* For asking several things at once. snapshot_ask() starts scontrol for one part, or returns NULL
 * with a failure. snapshot_read() adds its answer, or else nothing, and closes the stream. */
struct snapshot snapshot_empty(void);
struct slurm_stream *snapshot_ask(const struct slurm_source *source, unsigned bit,
                                  struct failure *failure);
bool snapshot_read(struct snapshot *snapshot, struct slurm_stream *stream, struct failure *failure);

/* For a setting that a live_config lacks: cuts a line of `scontrol show config` down to its key,
 * and returns its value. NULL for any other line. */
char *config_line_split(char *line);

/* NULL if there is none. */
const struct live_partition *snapshot_partition(const struct snapshot *snapshot, const char *name);
const struct live_partition *snapshot_default_partition(const struct snapshot *snapshot);
const struct reservation *snapshot_reservation(const struct snapshot *snapshot, const char *name);

/* Whether a value of JobSubmitPlugins has resplan. */
bool plugin_is_listed(const char *plugins);

bool config_has_database(const struct live_config *config);

/* That plugin counts no usage. */
bool config_has_basic_priority(const struct live_config *config);

/* Whether it is drained or inactive. One that is down takes jobs, and starts none. */
bool partition_takes_no_jobs(const struct live_partition *partition);

/* Whether every job there gets whole nodes. */
bool partition_is_exclusive(const struct live_partition *partition);

/* What holds in a partition, by its own settings or else the cluster's, as a policy states it: its
 * name, defaults, Slurm's limits, whole_nodes and one_task_per_core. For NULL, the cluster's own.
 */
struct partition snapshot_settings(const struct snapshot *snapshot,
                                   const struct live_partition *partition);

/* Whether powered-down cloud nodes may be missing from it, as before Slurm 23.02. */
bool snapshot_hides_cloud(const struct snapshot *snapshot);

#define SHOW_CLOUD_REMEDY "Add cloud to PrivateData in slurm.conf, and run: scontrol reconfigure"

/* How many of a resource a node's list has: of one model, or of all for NULL. */
int64_t live_gres_count(const char *list, const char *name, const char *model);

/* The same of what no job holds. UNSET if the node has some and the snapshot does not show their
 * use. */
int64_t node_free_gres(const struct live_node *node, const char *name, const char *model);

/* Whether a node with this comma list of features satisfies the constraint. True of any node where
 * there is a count. */
bool constraint_admits(const char *constraint, const char *features);

/* Whether someone whom `from` admits is shut out of `to`. */
bool admission_narrows(const struct admission *from, const struct admission *to);

#endif
