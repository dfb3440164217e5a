/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/slurm/facts.h"

#include "cli/slurm/conf.h"
#include "cli/slurm/fields.h"
#include "cli/slurm/release.h"
#include "cli/util/list.h"

#include <pwd.h>
#include <string.h>

/* A command that may not have been started. */
struct question {
    struct slurm_stream *stream;
    struct string_list lines;
    struct failure failure;
};

static void ask(struct question *question, const struct slurm_source *source,
                const char *const *argv)
{
    question->stream = slurm_open(source, argv, &question->failure);
}

static bool hear(struct question *question)
{
    struct slurm_stream *stream = question->stream;
    question->stream = NULL;
    return slurm_read_lines(stream, &question->lines, &question->failure);
}

static void drop(struct question *question)
{
    if (question->stream)
        slurm_close(question->stream, &question->failure);
}

static const char *config_record(const struct string_list *lines)
{
    struct string record = {0};
    for (size_t i = 0; i < lines->count; i++) {
        const char *value = config_line_split(lines->items[i]);
        if (value)
            string_add(&record, " %s=%.*s", lines->items[i], (int)strcspn(value, " "), value);
    }
    return string_end(&record);
}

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
    const struct slurm_source source = {.seconds = FACTS_SECONDS};
    const char *user = string_printf("user=%s", facts->user);
    const char *cluster = string_printf("cluster=%s", field_text(facts->config, "ClusterName"));
    struct question qos = {0};
    struct question own = {0};
    ask(&qos, &source, (const char *const[]){"sacctmgr", "-nP", "show", "qos", QOS_FORMAT, NULL});
    ask(&own, &source,
        (const char *const[]){"sacctmgr", "-nP", "show", "assoc", user, cluster, ASSOCIATION_FORMAT,
                              NULL});
    if (hear(&qos) && hear(&own))
        accounts_add_database(&facts->accounts, &qos.lines, &own.lines);
    else
        facts->unseen = "sacctmgr did not answer, so the job's QOS and its limits are unknown.";
    drop(&own);
}

void facts_ask_nodes(struct facts *facts)
{
    const struct slurm_source source = {.cluster = facts->cluster, .seconds = FACTS_SECONDS};
    struct failure failure;
    if (facts->nodes.node_count == 0 &&
        !snapshot_take(&facts->nodes, &source, SNAPSHOT_NODES, 0, &failure))
        facts->nodes.node_count = 0;
}

static void take_accounts(struct facts *facts, struct question *question)
{
    if (!facts_say(facts, "AccountingStorageType", "accounting_storage/slurmdbd"))
        return;
    if (!hear(question)) {
        facts->unseen = "The controller did not show your accounts, so their limits are unknown.";
        return;
    }
    accounts_read(&facts->accounts, &question->lines);
}

bool facts_gather(struct facts *facts, const char *cluster, uid_t uid, unsigned wanted,
                  struct failure *failure)
{
    const struct passwd *owner = getpwuid(uid);
    if (!owner)
        return fail(failure, OUTCOME_ERROR, "unknown_user", "This host has no user %u.", uid);
    *facts = (struct facts){uid, owner->pw_gid, .user = string_printf("%s", owner->pw_name),
                            .cluster = cluster};
    const struct slurm_source source = {.cluster = cluster, .seconds = FACTS_SECONDS};
    struct question config = {0};
    struct question partitions = {0};
    struct question reservations = {0};
    struct question accounts = {0};
    ask(&config, &source, (const char *const[]){"scontrol", "show", "config", NULL});
    ask(&partitions, &source,
        (const char *const[]){"scontrol", "-a", "-o", "show", "partitions", NULL});
    if (wanted & FACTS_RESERVATIONS)
        ask(&reservations, &source,
            (const char *const[]){"scontrol", "-o", "show", "reservations", NULL});
    if (may_have_accounts(cluster))
        ask(&accounts, &source,
            (const char *const[]){"scontrol", "-o", "show", "assoc_mgr", "flags=users,assoc,qos",
                                  string_printf("users=%s", facts->user), NULL});

    /* PrivateData may deny all but the configuration, so only silence ends the asking. */
    bool silent = false;
    if ((wanted & FACTS_NODES) &&
        !snapshot_take(&facts->nodes, &source, SNAPSHOT_NODES, 0, failure)) {
        facts->nodes.node_count = 0;
        silent = strcmp(failure->remark.code, "slurm_timeout") == 0;
    }
    bool answered = !silent && hear(&config);
    if (answered) {
        facts->config = config_record(&config.lines);
        if (hear(&partitions))
            facts->partitions = partitions.lines;
        facts->has_reservations = hear(&reservations);
        facts->reservations = reservations.lines;
        answered = field_text(facts->config, "ClusterName") ||
                   fail(failure, OUTCOME_ERROR, "slurm_failed", "scontrol showed no ClusterName.");
    } else if (!silent) {
        *failure = config.failure;
    }
    if (answered)
        take_accounts(facts, &accounts);
    drop(&config);
    drop(&partitions);
    drop(&reservations);
    drop(&accounts);
    return answered;
}

bool facts_say(const struct facts *facts, const char *key, const char *word)
{
    return list_has(field_text(facts->config, key), word);
}

int64_t facts_release(const struct facts *facts)
{
    const char *version = field_text(facts->config, "SLURM_VERSION");
    return version ? slurm_read_release(version) : UNSET;
}
