/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/slurm/accounts.h"

#include "cli/slurm/fields.h"
#include "cli/slurm/release.h"
#include "cli/util/list.h"
#include "cli/util/memory.h"
#include "core/count.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define QOS_FORMAT                                                                                 \
    "format=Name,Flags,UsageFactor,LimitFactor,MaxTRESPU,MaxJobsPU,MaxSubmitPU,MaxTRESPA,"         \
    "MaxJobsPA,MaxSubmitPA"
#define TRES_LIMITS                                                                                \
    "GrpTRES,GrpTRESMins,GrpTRESRunMins,MaxTRESPerJob,MaxTRESPerNode,MaxTRESMinsPerJob"

static const struct limit_kind limit_kinds[] = {
    {"MaxWallPJ", "MaxWall", IN_MINUTES, OF_JOB, "for a job"},
    {"MaxTRESPJ", "MaxTRESPerJob", IN_TRES, OF_JOB, "for a job"},
    {"MaxTRESPN", "MaxTRESPerNode", IN_TRES_A_NODE, OF_JOB, "on a node"},
    {"MaxTRESMinsPJ", "MaxTRESMinsPerJob", IN_TRES_MINUTES, OF_JOB, "for a job"},
    {"MinTRESPJ", "MinTRESPerJob", IN_TRES, OF_JOB_AT_LEAST, "for a job"},
    {"MaxTRESPU", "MaxTRESPerUser", IN_TRES, OF_RUNNING, "at once for a user"},
    {"MaxTRESPA", "MaxTRESPerAccount", IN_TRES, OF_RUNNING, "at once for an account"},
    {"GrpTRES", "GrpTRES", IN_TRES, OF_RUNNING, "at once"},
    {"MaxTRESRunMinsPU", "MaxTRESRunMinsPerUser", IN_TRES_MINUTES, OF_RUNNING,
     "at once for a user"},
    {"MaxTRESRunMinsPA", "MaxTRESRunMinsPerAccount", IN_TRES_MINUTES, OF_RUNNING,
     "at once for an account"},
    {"GrpTRESRunMins", "GrpTRESRunMins", IN_TRES_MINUTES, OF_RUNNING, "at once"},
    {"MaxJobs", "MaxJobs", IN_JOBS, OF_RUNNING, "at once"},
    {"MaxJobsPU", "MaxJobsPerUser", IN_JOBS, OF_RUNNING, "at once for a user"},
    {"MaxJobsPA", "MaxJobsPerAccount", IN_JOBS, OF_RUNNING, "at once for an account"},
    {"GrpJobs", "GrpJobs", IN_JOBS, OF_RUNNING, "at once"},
    {"MaxSubmitJobs", "MaxSubmitJobs", IN_JOBS, OF_SUBMITTED, "in the queue"},
    {"MaxSubmitJobsPU", "MaxSubmitJobsPerUser", IN_JOBS, OF_SUBMITTED, "in the queue for a user"},
    {"MaxSubmitJobsPA", "MaxSubmitJobsPerAccount", IN_JOBS, OF_SUBMITTED,
     "in the queue for an account"},
    {"GrpSubmitJobs", "GrpSubmitJobs", IN_JOBS, OF_SUBMITTED, "in the queue"},
    {"GrpTRESMins", "GrpTRESMins", IN_TRES_MINUTES, OF_BUDGET, "in all"},
    {"GrpWall", "GrpWall", IN_MINUTES, OF_BUDGET, "in all"},
};

#define ASSOCIATION(member) offsetof(struct association, member)
static const struct record_field association_fields[] = {
    {"ID", ASSOCIATION(id), AS_NUMBER},
    {"Account", ASSOCIATION(account), AS_TEXT},
    {"Partition", ASSOCIATION(partition), AS_TEXT},
    {"ParentAccount", ASSOCIATION(parent_account), AS_TEXT},
    {0},
};

static void add_association(struct accounts *accounts, char *line)
{
    text_cut_at(line, " Comment=");
    struct association association = {.record = line, .user = field_text(line, "UserName")};
    association.of_user = association.user != NULL;
    fields_unset(association_fields, &association);
    fields_read(association_fields, &association, line, NULL);
    if (!association.account)
        return;
    accounts->associations =
        array_grow(accounts->associations, accounts->association_count, sizeof(association));
    accounts->associations[accounts->association_count++] = association;
}

static void add_qos(struct accounts *accounts, char *line)
{
    const char *name = line + strlen("QOS=");
    struct qos qos = {.name = string_copy(name, strcspn(name, "(")),
                      .record = line,
                      .unused = "",
                      .usage_factor = 1,
                      .limit_factor = 1};
    qos.by_user = text_cut_at(line, " User Limits=");
    qos.by_account = text_cut_at(line, " Account Limits=");
    accounts->qos = array_grow(accounts->qos, accounts->qos_count, sizeof(qos));
    accounts->qos[accounts->qos_count++] = qos;
}

static struct association *find_parent(const struct accounts *accounts,
                                       const struct association *child)
{
    const char *name = child->of_user ? child->account : child->parent_account;
    name = name ? string_copy(name, strcspn(name, "(")) : NULL;
    for (size_t i = 0; name && i < accounts->association_count; i++) {
        struct association *other = &accounts->associations[i];
        if (!other->of_user && strcmp(other->account, name) == 0)
            return other;
    }
    return NULL;
}

/* Only the user's own lines of descent are linked: a site may have thousands of accounts. A parent
 * that is already on the line would make a circle. */
static void link_parents(const struct accounts *accounts, struct association *start)
{
    for (struct association *child = start; child && !child->parent;) {
        struct association *parent = find_parent(accounts, child);
        for (const struct association *below = start; below; below = below->parent) {
            if (below == parent)
                return;
        }
        child->parent = parent;
        child = parent;
    }
}

void accounts_read(struct accounts *accounts, const struct string_list *lines)
{
    for (size_t i = 0; i < lines->count; i++) {
        char *line = lines->items[i];
        if (text_starts_with(line, "UserName="))
            accounts->default_account = field_text(line, "DefAccount");
        else if (text_starts_with(line, "ClusterName="))
            add_association(accounts, line);
        else if (text_starts_with(line, "QOS="))
            add_qos(accounts, line);
    }
    for (size_t i = 0; i < accounts->association_count; i++) {
        if (accounts->associations[i].of_user)
            link_parents(accounts, &accounts->associations[i]);
    }
}

static const char *next_column(char **row)
{
    return *row ? strsep(row, "|") : "";
}

static double next_factor(char **row)
{
    const char *text = next_column(row);
    return *text ? strtod(text, NULL) : 1;
}

static void add_qos_row(const struct accounts *accounts, char *row)
{
    static const char *const keys[] = {"MaxTRESPU",        "MaxJobsPU",       "MaxSubmitJobsPU",
                                       "MaxTRESPA",        "MaxJobsPA",       "MaxSubmitJobsPA",
                                       "MaxTRESRunMinsPU", "MaxTRESRunMinsPA"};
    struct qos *qos = accounts_qos(accounts, next_column(&row));
    if (!qos)
        return;
    qos->flags = next_column(&row);
    qos->usage_factor = next_factor(&row);
    qos->limit_factor = next_factor(&row);
    struct string unused = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(keys); i++)
        string_add(&unused, " %s=%s", keys[i], next_column(&row));
    qos->unused = string_end(&unused);
    qos->is_complete = true;
}

static void add_association_row(const struct accounts *accounts, char *row)
{
    int64_t id = strtoll(next_column(&row), NULL, 10);
    for (size_t i = 0; i < accounts->association_count; i++) {
        if (accounts->associations[i].id != id)
            continue;
        accounts->associations[i].qos_list = next_column(&row);
        accounts->associations[i].default_qos = next_column(&row);
    }
}

bool accounts_ask_database(struct accounts *accounts, const struct live_config *config,
                           const char *user, int seconds)
{
    const struct slurm_source source = {.seconds = seconds};
    const char *format = release_has(config->release, QUIRK_NO_RUN_MINUTES_A_USER) ? QOS_FORMAT
                                                                                   : QOS_FORMAT
                             ",MaxTRESRunMinsPerUser,MaxTRESRunMinsPerAccount";
    const char *const qos_argv[] = {"sacctmgr", "-nP", "show", "qos", format, NULL};
    const char *const own_argv[] = {"sacctmgr",
                                    "-nP",
                                    "show",
                                    "assoc",
                                    string_printf("cluster=%s", config->cluster_name),
                                    "format=ID,QOS,DefaultQOS",
                                    user ? string_printf("user=%s", user) : NULL,
                                    NULL};
    struct failure failure;
    struct slurm_stream *qos_stream = slurm_open(&source, qos_argv, &failure);
    struct slurm_stream *own_stream = slurm_open(&source, own_argv, &failure);
    struct string_list qos = {0};
    struct string_list own = {0};
    if (!slurm_read_lines(qos_stream, &qos, &failure)) {
        slurm_abandon(own_stream);
        return false;
    }
    if (!slurm_read_lines(own_stream, &own, &failure))
        return false;
    for (size_t i = 0; i < qos.count; i++)
        add_qos_row(accounts, qos.items[i]);
    for (size_t i = 0; i < own.count; i++)
        add_association_row(accounts, own.items[i]);
    return true;
}

struct accounts accounts_of_user(const struct accounts *all, const char *user)
{
    struct accounts own = {.qos = all->qos, .qos_count = all->qos_count};
    const char *start = string_printf("%s(", user);
    for (size_t i = 0; i < all->association_count; i++) {
        const struct association *one = &all->associations[i];
        if (!one->of_user || !text_starts_with(one->user, start))
            continue;
        own.associations = array_grow(own.associations, own.association_count, sizeof(*one));
        own.associations[own.association_count++] = *one;
    }
    return own;
}

const struct association *accounts_find(const struct accounts *accounts, const char *account,
                                        const char *partition)
{
    const struct association *found = NULL;
    for (size_t i = 0; account && i < accounts->association_count; i++) {
        const struct association *association = &accounts->associations[i];
        if (!association->of_user || strcasecmp(association->account, account) != 0)
            continue;
        if (!association->partition)
            found = association;
        else if (strcasecmp(association->partition, partition) == 0)
            return association;
    }
    return found;
}

struct qos *accounts_qos(const struct accounts *accounts, const char *name)
{
    for (size_t i = 0; name && i < accounts->qos_count; i++) {
        if (strcasecmp(accounts->qos[i].name, name) == 0)
            return &accounts->qos[i];
    }
    return NULL;
}

bool accounts_may_flag(const struct accounts *accounts, const char *flag)
{
    for (size_t i = 0; i < accounts->qos_count; i++) {
        if (!accounts->qos[i].is_complete || list_has(accounts->qos[i].flags, flag))
            return true;
    }
    return false;
}

bool association_is_whole(const struct association *association)
{
    while (association->parent)
        association = association->parent;
    return !association->of_user && !association->parent_account;
}

const char *association_default_qos(const struct association *association)
{
    if (!association->qos_list)
        return NULL;
    if (*association->default_qos)
        return association->default_qos;
    bool only_one = *association->qos_list && !strchr(association->qos_list, ',');
    return only_one ? association->qos_list : "normal";
}

/* What stands in the braces after the label, or "". */
static const char *entry_of(const char *entries, const char *label)
{
    const char *found = strstr(entries, label);
    return found ? string_copy(found, strcspn(found, "}")) : "";
}

void limits_add(struct limits *limits, struct limit limit)
{
    limits->items = array_grow(limits->items, limits->count, sizeof(limit));
    limits->items[limits->count++] = limit;
}

/* `limit` has the holder. */
static struct limits read_limits(const char *record, struct limit limit)
{
    struct limits limits = {0};
    struct tres_list running = tres_list_read(field_text(record, "GrpTRESRunMins"));
    for (size_t k = 0; k < ARRAY_LENGTH(limit_kinds); k++) {
        limit.kind = &limit_kinds[k];
        struct tres_list list = tres_list_read(field_text(record, limit.kind->key));
        for (size_t i = 0; i < list.count; i++) {
            const struct tres *tres = &list.items[i];
            if (tres->value < 0)
                continue;
            const struct tres *promised = tres_find(&running, tres->name);
            limit.tres = tres->name;
            limit.stored = limit.most = count_of_real(tres->value * tres->unit);
            limit.used = tres->used;
            limit.promised = promised && limit.kind->reach == OF_BUDGET ? promised->used : 0;
            limits_add(&limits, limit);
        }
    }
    return limits;
}

struct limits association_limits(const struct association *association)
{
    return read_limits(association->record, (struct limit){.association = association});
}

struct limits qos_limits(const struct qos *qos, uid_t uid, const char *account)
{
    /* Older releases print the uid alone, and later ones "name(uid)". */
    const char *user = entry_of(qos->by_user, string_printf(" %u={", uid));
    if (!*user)
        user = entry_of(qos->by_user, string_printf("(%u)={", uid));
    const char *own = entry_of(qos->by_account, string_printf(" %s={", account));
    return read_limits(string_printf("%s %s %s %s", qos->record, user, own, qos->unused),
                       (struct limit){.qos = qos});
}

bool limit_replaces(const struct limit *earlier, const struct limit *later)
{
    const char *key = later->kind->key;
    return strcmp(earlier->tres, later->tres) == 0 &&
           (earlier->kind == later->kind || (later->kind->measure == IN_JOBS &&
                                             strncmp(earlier->kind->key, key, strlen(key)) == 0));
}

bool limit_is_inherited(const struct limit *limit)
{
    return limit->association && !limit->association->of_user &&
           !text_starts_with(limit->kind->key, "Grp");
}

/* The rows of a cluster's associations, or for NULL of the QOS. The headings come first. */
static bool ask_for_rows(const char *cluster, const char *format, struct string_list *rows)
{
    const char *only = cluster ? string_printf("cluster=%s", cluster) : NULL;
    const char *const argv[] = {"sacctmgr", "-P", "show", cluster ? "assoc" : "qos",
                                format,     only, NULL};
    struct failure failure;
    return slurm_read_lines(slurm_open(&(struct slurm_source){0}, argv, &failure), rows, &failure);
}

bool database_limits(const char *cluster, struct stored_limit **limits, size_t *count)
{
    const char *format = cluster ? "format=Account," TRES_LIMITS
                                 : "format=Name," TRES_LIMITS ",MaxTRESPerUser,MaxTRESPerAccount";
    struct string_list rows = {0};
    *limits = NULL;
    *count = 0;
    if (!ask_for_rows(cluster, format, &rows))
        return false;
    for (size_t i = 1; i < rows.count; i++) {
        char *headings = string_printf("%s", rows.items[0]);
        char *row = rows.items[i];
        next_column(&headings);
        struct stored_limit limit = {.holder = next_column(&row)};
        while (row && headings) {
            limit.name = next_column(&headings);
            limit.text = next_column(&row);
            limit.tres = tres_list_read(limit.text);
            if (limit.tres.count == 0)
                continue;
            *limits = array_grow(*limits, *count, sizeof(limit));
            (*limits)[(*count)++] = limit;
        }
    }
    return true;
}

bool database_associations(const char *cluster, struct stored_association **found, size_t *count)
{
    struct string_list rows = {0};
    *count = 0;
    if (!ask_for_rows(cluster, "format=User,Account,Partition", &rows))
        return false;
    *found = allocate(rows.count, sizeof(**found));
    for (size_t i = 1; i < rows.count; i++) {
        char *row = rows.items[i];
        const char *user = next_column(&row);
        const char *account = next_column(&row);
        if (*user && row)
            (*found)[(*count)++] = (struct stored_association){user, account, row};
    }
    return true;
}
