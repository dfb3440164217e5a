/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a running cluster says that bears on one user's job. The questions are asked side by side,
 * and none of them submits anything. */
#ifndef RESPLAN_CLI_SLURM_FACTS_H
#define RESPLAN_CLI_SLURM_FACTS_H

#include "cli/slurm/accounts.h"
#include "cli/slurm/snapshot.h"

struct license {
    const char *name;
    int64_t total;
    int64_t free;
};

/* A job that the controller still knows, as squeue prints it. */
struct queued_job {
    const char *id;       /* "12", "12_3" or "12+1" */
    const char *array_id; /* that of its array, or else its own number */
    const char *number;
    const char *state;
    const char *reason;
};

struct facts {
    int64_t now; /* the seconds since 1970 */
    uid_t uid;
    gid_t gid;
    const char *user;
    const char *cluster; /* as in a slurm_source */
    /* All but the configuration is empty where it was not wanted, or Slurm would not tell. */
    struct snapshot snapshot;
    bool has_reservations;
    bool all_nodes_asked;
    const char *nodes_asked; /* or else, the partition whose nodes were */
    bool has_licenses;
    struct license *licenses;
    size_t license_count;
    struct queued_job *jobs;
    size_t job_count;
    struct accounts accounts;
    bool database_asked;
    enum {
        SILENT_NONE,
        SILENT_CONTROLLER,
        SILENT_DATABASE
    } silent; /* when asked for accounts */
};

/* `cluster` is as in a slurm_source, and `wanted` may have SNAPSHOT_NODES. False if the controller
 * does not answer in two seconds. */
bool facts_gather(struct facts *facts, const char *cluster, uid_t uid, unsigned wanted,
                  struct failure *failure);

/* Adds what only slurmdbd knows, if there is one. That takes many times as long as all the rest. */
void facts_ask_database(struct facts *facts);

/* Adds a partition's nodes, unless it has them. They stay absent if Slurm does not show them. */
void facts_ask_nodes(struct facts *facts, const struct live_partition *partition);
bool facts_asked_nodes(const struct facts *facts, const struct live_partition *partition);

void facts_ask_licenses(struct facts *facts);

/* Adds those of a list of job ids that the controller shows, with each job of an array. */
void facts_ask_jobs(struct facts *facts, const char *ids);

/* For the jobs of many users, with the usual patience. The first takes the configuration, the
 * partitions and all nodes; the second adds every association and QOS. */
bool facts_gather_all(struct facts *facts, const char *cluster, struct failure *failure);
bool facts_ask_all_accounts(struct facts *facts, struct failure *failure);

/* One user's part of those. It has no `user` if this host does not know the name. */
struct facts facts_of_user(const struct facts *all, const char *user);

/* Slurm follows its PriorityFlags under priority/basic too, but does not show them. */
static inline bool config_hides_priority_flags(const struct live_config *config)
{
    return !config->priority_flags && config_has_basic_priority(config);
}

/* Whether AccountingStorageEnforce has that word. */
bool facts_enforce(const struct facts *facts, const char *word);

#endif
