/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a running cluster says that bears on one user's job. The questions are asked side by side,
 * and none of them submits anything. Records and keys are those of fields.h. */
#ifndef RESPLAN_CLI_SLURM_FACTS_H
#define RESPLAN_CLI_SLURM_FACTS_H

#include "cli/slurm/accounts.h"
#include "cli/slurm/snapshot.h"

#define FACTS_SECONDS 2

enum {
    FACTS_NODES = 1,
    FACTS_RESERVATIONS = 2,
};

struct facts {
    uid_t uid;
    gid_t gid;
    const char *user;
    const char *cluster; /* as in a slurm_source */
    const char *config;  /* one record */
    struct string_list partitions;
    /* The rest is empty where it was not wanted, or Slurm would not tell. */
    struct string_list reservations;
    bool has_reservations;
    struct snapshot nodes;
    struct accounts accounts;
    bool database_asked;
    const char *unseen; /* a sentence on why the accounts are missing or incomplete, or NULL */
};

/* `cluster` is as in a slurm_source. False if the controller does not answer in FACTS_SECONDS. */
bool facts_gather(struct facts *facts, const char *cluster, uid_t uid, unsigned wanted,
                  struct failure *failure);

/* Adds what only slurmdbd knows, if there is one. That takes many times as long as all the rest. */
void facts_ask_database(struct facts *facts);

/* Adds the nodes, unless it has them. They stay empty if Slurm does not show them. */
void facts_ask_nodes(struct facts *facts);

/* Whether a list in the configuration has that word: ("PrivateData", "usage"). */
bool facts_say(const struct facts *facts, const char *key, const char *word);

/* The controller's, from slurm_release(). */
int64_t facts_release(const struct facts *facts);

#endif
