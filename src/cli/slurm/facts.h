/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a running cluster says that bears on one user's job. The questions are asked side by side,
 * and none of them submits anything. */
#ifndef RESPLAN_CLI_SLURM_FACTS_H
#define RESPLAN_CLI_SLURM_FACTS_H

#include "cli/slurm/accounts.h"
#include "cli/slurm/snapshot.h"

struct facts {
    uid_t uid;
    gid_t gid;
    const char *user;
    const char *cluster; /* as in a slurm_source */
    /* All but the configuration is empty where it was not wanted, or Slurm would not tell. */
    struct snapshot snapshot;
    bool has_reservations;
    struct accounts accounts;
    bool database_asked;
    enum {
        SILENT_NONE,
        SILENT_CONTROLLER,
        SILENT_DATABASE
    } silent; /* when asked for accounts */
};

/* `cluster` is as in a slurm_source, and `wanted` may have SNAPSHOT_NODES and
 * SNAPSHOT_RESERVATIONS. False if the controller does not answer in two seconds. */
bool facts_gather(struct facts *facts, const char *cluster, uid_t uid, unsigned wanted,
                  struct failure *failure);

/* Adds what only slurmdbd knows, if there is one. That takes many times as long as all the rest. */
void facts_ask_database(struct facts *facts);

/* Adds the nodes, unless it has them. They stay empty if Slurm does not show them. */
void facts_ask_nodes(struct facts *facts);

/* Whether AccountingStorageEnforce has that word. */
bool facts_enforce(const struct facts *facts, const char *word);

#endif
