/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/slurm/facts.h"

#include "cli/slurm/conf.h"
#include "cli/slurm/fields.h"

#include <pwd.h>
#include <string.h>

#define FACTS_SECONDS 2
#define COMMENT_KEY "AdminComment="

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

#define JOB(member) offsetof(struct shown_job, member)
static const struct record_field job_fields[] = {
    {"JobState", JOB(state), AS_TEXT},
    {"Reason", JOB(reason), AS_TEXT},
    {"UserId", JOB(user), AS_TEXT},
    {"Partition", JOB(partition), AS_TEXT},
    {"Account", JOB(account), AS_TEXT},
    {"QOS", JOB(qos), AS_TEXT},
    {"Reservation", JOB(reservation), AS_TEXT},
    {"Features", JOB(constraint), AS_TEXT},
    {"ReqTRES", JOB(requested_tres), AS_TEXT},
    {"AllocTRES", JOB(held_tres), AS_TEXT},
    {"Dependency", JOB(dependency), AS_TEXT},
    {"StartTime", JOB(start_time), AS_TEXT},
    {"ArrayJobId", JOB(array_id), AS_TEXT},
    {"ArrayTaskId", JOB(array_tasks), AS_TEXT},
    {"TimeLimit", JOB(limit_minutes), AS_MINUTES},
    {"TimeMin", JOB(least_minutes), AS_MINUTES},
    {0},
};

/* Its first record on one line, without the lines of text that a user writes. */
static const char *join_record(const struct string_list *lines, const char **comment)
{
    struct string record = {0};
    for (size_t i = 0; i < lines->count && *lines->items[i]; i++) {
        char *line = lines->items[i] + strspn(lines->items[i], " ");
        if (i == 0)
            text_cut_at(line, " JobName=");
        if (!*comment && text_starts_with(line, COMMENT_KEY))
            *comment = line + strlen(COMMENT_KEY);
        else if (!text_starts_with(line, "Comment="))
            string_add(&record, " %s", line);
    }
    return string_end(&record);
}

bool facts_show_job(struct shown_job *job, const struct slurm_source *source, const char *id,
                    struct failure *failure)
{
    *job = (struct shown_job){0};
    fields_unset(job_fields, job);
    const char *const argv[] = {"scontrol", "show", "job", id, NULL};
    struct string_list lines = {0};
    if (!slurm_read_lines(slurm_open(source, argv, failure), &lines, failure))
        return strcmp(failure->remark.code, "slurm_failed") == 0;
    const char *record = join_record(&lines, &job->admin_comment);
    if (!field_text(record, "JobState"))
        return true;
    fields_read(job_fields, job, record, NULL);
    if (job->user)
        job->user = string_copy(job->user, strcspn(job->user, "("));
    if (job->start_time && strcmp(job->start_time, "Unknown") == 0)
        job->start_time = NULL;
    /* Before 23.02 there is one list: what is asked until the job starts, then what it holds. */
    const char *tres = field_text(record, "TRES");
    bool started = field_text(record, "BatchHost") || field_text(record, "NodeList");
    if (tres)
        *(started ? &job->held_tres : &job->requested_tres) = tres;
    return true;
}
