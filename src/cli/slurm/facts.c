/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/slurm/facts.h"

#include "cli/slurm/conf.h"
#include "cli/slurm/fields.h"
#include "cli/util/memory.h"

#include <pwd.h>
#include <string.h>
#include <time.h>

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
    if (!accounts_ask_database(&facts->accounts, &facts->snapshot.config, facts->user,
                               FACTS_SECONDS))
        facts->silent = SILENT_DATABASE;
}

static struct slurm_source source_of(const struct facts *facts)
{
    return (struct slurm_source){.cluster = facts->cluster, .seconds = FACTS_SECONDS};
}

static bool ask_all_nodes(struct facts *facts, struct failure *failure)
{
    const struct slurm_source source = source_of(facts);
    facts->all_nodes_asked = true;
    facts->snapshot.nodes = NULL;
    facts->snapshot.node_count = 0;
    return snapshot_read(&facts->snapshot, snapshot_ask(&source, SNAPSHOT_NODES, failure), failure);
}

bool facts_asked_nodes(const struct facts *facts, const struct live_partition *partition)
{
    return facts->all_nodes_asked || list_has(facts->nodes_asked, partition->name);
}

/* Partitions may share nodes, so for a second one it reads them all, once. It does the same where
 * scontrol fails on a name, as it does for a node that it hides. */
void facts_ask_nodes(struct facts *facts, const struct live_partition *partition)
{
    if (facts_asked_nodes(facts, partition) || !partition->nodes)
        return;
    const struct slurm_source source = source_of(facts);
    const char *const argv[] = {"scontrol", "-a", "-o", "show", "nodes", partition->nodes, NULL};
    struct failure failure;
    bool is_first = !facts->nodes_asked;
    facts->nodes_asked = partition->name;
    if (!is_first ||
        (!snapshot_read(&facts->snapshot, slurm_open(&source, argv, &failure), &failure) &&
         strcmp(failure.remark.code, "slurm_timeout") != 0))
        ask_all_nodes(facts, &failure);
}

static bool ask_for_lines(const struct facts *facts, const char *const *argv,
                          struct string_list *lines)
{
    const struct slurm_source source = source_of(facts);
    struct failure ignored;
    return slurm_read_lines(slurm_open(&source, argv, &ignored), lines, &ignored);
}

void facts_ask_licenses(struct facts *facts)
{
    static const struct record_field fields[] = {
        {"LicenseName", offsetof(struct license, name), AS_TEXT},
        {"Total", offsetof(struct license, total), AS_NUMBER},
        {"Free", offsetof(struct license, free), AS_NUMBER},
        {0},
    };
    const char *const argv[] = {"scontrol", "-o", "show", "licenses", NULL};
    struct string_list lines = {0};
    if (facts->has_licenses || !ask_for_lines(facts, argv, &lines))
        return;
    facts->has_licenses = true;
    facts->licenses = allocate(lines.count + 1, sizeof(*facts->licenses));
    for (size_t i = 0; i < lines.count; i++) {
        struct license license = {0};
        fields_read(fields, &license, lines.items[i], NULL);
        if (license.name)
            facts->licenses[facts->license_count++] = license;
    }
}

void facts_ask_jobs(struct facts *facts, const char *ids)
{
    const char *const argv[] = {"squeue",
                                "-ahr",
                                "--states=all",
                                "--format=%i|%F|%A|%T|%r",
                                string_printf("--jobs=%s", ids),
                                NULL};
    struct string_list lines = {0};
    if (!ask_for_lines(facts, argv, &lines))
        return;
    for (size_t i = 0; i < lines.count; i++) {
        char *row = lines.items[i];
        struct queued_job job;
        job.id = strsep(&row, "|");
        job.array_id = strsep(&row, "|");
        job.number = strsep(&row, "|");
        job.state = strsep(&row, "|");
        job.reason = row;
        if (!job.reason)
            continue;
        facts->jobs = array_grow(facts->jobs, facts->job_count, sizeof(job));
        facts->jobs[facts->job_count++] = job;
    }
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
    if ((wanted & SNAPSHOT_NODES) && !ask_all_nodes(facts, failure) &&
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
    *facts = (struct facts){time(NULL),         uid,
                            owner->pw_gid,      .user = string_printf("%s", owner->pw_name),
                            .cluster = cluster, .snapshot = snapshot_empty()};
    const struct slurm_source source = source_of(facts);
    struct slurm_stream *config = snapshot_ask(&source, SNAPSHOT_CONFIG, failure);
    if (!config)
        return false;
    struct failure ignored;
    struct slurm_stream *partitions = snapshot_ask(&source, SNAPSHOT_PARTITIONS, &ignored);
    struct slurm_stream *reservations = snapshot_ask(&source, SNAPSHOT_RESERVATIONS, &ignored);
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

bool facts_gather_all(struct facts *facts, const char *cluster, struct failure *failure)
{
    const struct slurm_source source = {.cluster = cluster};
    *facts = (struct facts){time(NULL), .cluster = cluster, .all_nodes_asked = true};
    if (!snapshot_take(&facts->snapshot, &source, SNAPSHOT_ALL, SNAPSHOT_ALL, failure))
        return false;
    struct live_config *config = &facts->snapshot.config;
    if (config_hides_priority_flags(config) && slurm_is_local(config->cluster_name)) {
        const char *flags = slurm_conf_value("PriorityFlags");
        config->priority_flags = strcasestr(flags ? flags : "", "MAX_TRES_GRES") ? "MAX_TRES_GRES"
                                 : flags && strcasestr(flags, "MAX_TRES") ? "MAX_TRES"
                                                                          : "";
    }
    return true;
}

bool facts_ask_all_accounts(struct facts *facts, struct failure *failure)
{
    const struct slurm_source source = {.cluster = facts->cluster};
    const char *const argv[] = {"scontrol", "-o", "show", "assoc_mgr", "flags=assoc,qos", NULL};
    struct string_list lines = {0};
    if (!slurm_read_lines(slurm_open(&source, argv, failure), &lines, failure))
        return false;
    accounts_read(&facts->accounts, &lines);
    facts->database_asked = true;
    return accounts_ask_database(&facts->accounts, &facts->snapshot.config, NULL, 0) ||
           fail(failure, OUTCOME_ERROR, "slurm_failed", "sacctmgr did not answer.");
}

struct facts facts_of_user(const struct facts *all, const char *user)
{
    const struct passwd *owner = getpwnam(user);
    struct facts facts = *all;
    if (owner) {
        facts.uid = owner->pw_uid;
        facts.gid = owner->pw_gid;
        facts.user = string_safe(user);
        facts.accounts = accounts_of_user(&all->accounts, user);
    }
    return facts;
}

bool facts_enforce(const struct facts *facts, const char *word)
{
    return list_has(facts->snapshot.config.accounting_enforce, word);
}
