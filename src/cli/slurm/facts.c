/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/slurm/facts.h"

#include "cli/slurm/conf.h"

#include <pwd.h>
#include <string.h>

#define FACTS_SECONDS 2

/* Known before the controller answers, so that all the questions can go at once. */
static bool may_have_accounts(const char *cluster)
{
    if (cluster || !slurm_conf_path())
        return true;
    const char *storage = slurm_conf_value("AccountingStorageType");
    return storage && strstr(storage, "slurmdbd");
}

void facts_ask_database(struct facts *facts)
{
    if (facts->accounts.qos_count == 0 || facts->database_asked)
        return;
    facts->database_asked = true;
    if (!accounts_ask_database(&facts->accounts, facts->snapshot.config.cluster_name, facts->user,
                               FACTS_SECONDS))
        facts->silent = SILENT_DATABASE;
}

static bool ask_nodes(struct facts *facts, struct failure *failure)
{
    const struct slurm_source source = {.cluster = facts->cluster, .seconds = FACTS_SECONDS};
    return snapshot_read(&facts->snapshot, snapshot_ask(&source, SNAPSHOT_NODES, failure), failure);
}

void facts_ask_nodes(struct facts *facts)
{
    struct failure ignored;
    if (facts->snapshot.node_count == 0)
        ask_nodes(facts, &ignored);
}

static void read_accounts(struct facts *facts, struct slurm_stream *stream)
{
    struct string_list lines = {0};
    struct failure ignored;
    if (!list_has(facts->snapshot.config.accounting_type, "accounting_storage/slurmdbd"))
        slurm_abandon(stream);
    else if (slurm_read_lines(stream, &lines, &ignored))
        accounts_read(&facts->accounts, &lines);
    else
        facts->silent = SILENT_CONTROLLER;
}

/* PrivateData may deny all but the configuration, so of the nodes only silence is a failure. */
static bool read_config(struct facts *facts, struct slurm_stream *stream, unsigned wanted,
                        struct failure *failure)
{
    if ((wanted & SNAPSHOT_NODES) && !ask_nodes(facts, failure) &&
        strcmp(failure->remark.code, "slurm_timeout") == 0) {
        slurm_abandon(stream);
        return false;
    }
    return snapshot_read(&facts->snapshot, stream, failure) &&
           (facts->snapshot.config.cluster_name ||
            fail(failure, OUTCOME_ERROR, "slurm_failed", "scontrol showed no ClusterName."));
}

bool facts_gather(struct facts *facts, const char *cluster, uid_t uid, unsigned wanted,
                  struct failure *failure)
{
    const struct passwd *owner = getpwuid(uid);
    if (!owner)
        return fail(failure, OUTCOME_ERROR, "unknown_user", "This host has no user %u.", uid);
    *facts = (struct facts){uid, owner->pw_gid, .user = string_printf("%s", owner->pw_name),
                            .cluster = cluster, .snapshot = snapshot_empty()};
    const struct slurm_source source = {.cluster = cluster, .seconds = FACTS_SECONDS};
    struct slurm_stream *config = snapshot_ask(&source, SNAPSHOT_CONFIG, failure);
    if (!config)
        return false;
    struct failure ignored;
    struct slurm_stream *partitions = snapshot_ask(&source, SNAPSHOT_PARTITIONS, &ignored);
    struct slurm_stream *reservations = wanted & SNAPSHOT_RESERVATIONS
                                            ? snapshot_ask(&source, SNAPSHOT_RESERVATIONS, &ignored)
                                            : NULL;
    const char *const argv[] = {"scontrol",
                                "-o",
                                "show",
                                "assoc_mgr",
                                "flags=users,assoc,qos",
                                string_printf("users=%s", facts->user),
                                NULL};
    struct slurm_stream *accounts =
        may_have_accounts(cluster) ? slurm_open(&source, argv, &ignored) : NULL;
    if (!read_config(facts, config, wanted, failure)) {
        slurm_abandon(partitions);
        slurm_abandon(reservations);
        slurm_abandon(accounts);
        return false;
    }
    snapshot_read(&facts->snapshot, partitions, &ignored);
    facts->has_reservations = snapshot_read(&facts->snapshot, reservations, &ignored);
    read_accounts(facts, accounts);
    return true;
}

bool facts_enforce(const struct facts *facts, const char *word)
{
    return list_has(facts->snapshot.config.accounting_enforce, word);
}
