/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/limits/names.h"

#include "cli/slurm/fields.h"
#include "cli/util/list.h"
#include "cli/util/memory.h"
#include "cli/util/name_index.h"
#include "core/spelling.h"
#include "core/syntax/constraint.h"
#include "core/syntax/gres.h"
#include "core/syntax/hostlist.h"

#include <grp.h>
#include <string.h>

#define NAMES_LISTED_MAX 6

/* Distinct names. Start from all zeros. */
struct names {
    struct name_index index;
    struct string_list list;
};

static void add_name(struct names *names, const char *name)
{
    bool is_new = false;
    if (name)
        name_index_find(&names->index, name, &is_new);
    if (is_new)
        string_list_add(&names->list, "%s", name);
}

static void add_names(struct names *names, const char *list)
{
    for (struct item item; list_next_item(&list, &item);)
        add_name(names, string_copy(item.text, item.length));
}

static bool has_name(const struct names *names, const char *name)
{
    for (size_t i = 0; i < names->list.count; i++) {
        if (strcmp(names->list.items[i], name) == 0)
            return true;
    }
    return false;
}

/* " Did you mean X?", or else a few of the names, or "". */
static const char *hint(const struct names *names, const char *word)
{
    const struct string_list *list = &names->list;
    const char *nearest =
        spelling_nearest(word, strlen(word), (const char *const *)list->items, list->count);
    if (nearest && strcmp(nearest, word) != 0)
        return string_printf(" Did you mean %s?", nearest);
    if (list->count == 0)
        return "";
    struct string text = {0};
    for (size_t i = 0; i < list->count && i < NAMES_LISTED_MAX; i++)
        string_join(&text, ", ", "%s", list->items[i]);
    return string_printf(" Choose from: %s%s.", string_end(&text),
                         list->count > NAMES_LISTED_MAX ? " and others" : "");
}

static void reject(struct trial *trial, const char *code, const char *noun, const char *name,
                   const struct names *names)
{
    trial_object(trial, VERDICT_REFUSED, code, "the cluster has no %s '%.100s'.%s", noun, name,
                 hint(names, name));
}

static struct names names_in(const struct string_list *records, const char *key)
{
    struct names names = {0};
    for (size_t i = 0; i < records->count; i++)
        add_name(&names, field_text(records->items[i], key));
    return names;
}

unsigned names_facts_wanted(const struct request *request)
{
    bool nodes = request->constraint || request->nodelist || request_gpu_model(request);
    return (nodes ? FACTS_NODES : 0) | (request->reservation ? FACTS_RESERVATIONS : 0);
}

/* Older releases hide cloud nodes, which a partition still counts. */
static bool shows_all_nodes(const struct facts *facts)
{
    for (size_t i = 0; i < facts->partitions.count; i++) {
        const char *name = field_text(facts->partitions.items[i], "PartitionName");
        int64_t shown = 0;
        for (size_t j = 0; name && j < facts->nodes.node_count; j++)
            shown += list_has(facts->nodes.nodes[j].partitions, name);
        if (shown < field_number(facts->partitions.items[i], "TotalNodes"))
            return false;
    }
    return facts->nodes.node_count > 0 && facts->partitions.count > 0;
}

static void check_features(struct trial *trial, const char *constraint)
{
    const struct snapshot *nodes = &trial->facts->nodes;
    struct names names = {0};
    for (size_t i = 0; constraint && i < nodes->node_count; i++)
        add_names(&names, nodes->nodes[i].features);
    const char *cursor = constraint;
    for (const char *at; constraint && constraint_next(&cursor, &at);) {
        const char *feature = string_copy(at, strcspn(at, "&|,*()[] "));
        if (!has_name(&names, feature) && constraint_requires(constraint, feature))
            reject(trial, "unknown_feature", "feature", feature, &names);
    }
}

static void check_model(struct trial *trial, const char *model)
{
    const struct snapshot *nodes = &trial->facts->nodes;
    struct names names = {0};
    for (size_t i = 0; i < nodes->node_count; i++) {
        const char *list = nodes->nodes[i].gres;
        if (live_gres_count(list, GRES_GPU, model) > 0)
            return;
        for (struct gres entry; gres_next(&list, &entry);) {
            if (entry.model && gres_is(&entry, GRES_GPU))
                add_name(&names, string_copy(entry.model, entry.model_length));
        }
    }
    reject(trial, "unknown_gpu_model", "GPU model", model, &names);
}

static void check_node_list(struct trial *trial, const char *list)
{
    const struct snapshot *nodes = &trial->facts->nodes;
    struct names names = {0};
    for (size_t i = 0; i < nodes->node_count; i++)
        add_name(&names, nodes->nodes[i].name);
    int64_t count = count_min(hostlist_count(list), HOSTLIST_COMPARED_MAX);
    for (int64_t i = 0; i < count; i++) {
        char name[HOST_NAME_SIZE];
        struct text text = text_on(name, sizeof(name));
        hostlist_name(list, i, &text);
        if (!has_name(&names, name)) {
            reject(trial, "unknown_node", "node", name, &names);
            return;
        }
    }
}

void names_check_nodes(struct trial *trial, const struct request *typed)
{
    if (!(names_facts_wanted(typed) & FACTS_NODES) || !shows_all_nodes(trial->facts))
        return;
    if (!facts_say(trial->facts, "SchedulerParameters", "ignore_constraint_validation"))
        check_features(trial, typed->constraint);
    if (request_gpu_model(typed))
        check_model(trial, request_gpu_model(typed));
    if (typed->nodelist)
        check_node_list(trial, typed->nodelist);
}

bool trial_in_group(const struct trial *trial, const char *groups)
{
    const struct facts *facts = trial->facts;
    int count = 0;
    getgrouplist(facts->user, facts->gid, NULL, &count);
    gid_t *own = allocate((size_t)count, sizeof(*own));
    if (getgrouplist(facts->user, facts->gid, own, &count) < 0)
        return true;
    for (struct item item; list_next_item(&groups, &item);) {
        const struct group *group = getgrnam(string_copy(item.text, item.length));
        for (int i = 0; group && i < count; i++) {
            if (own[i] == group->gr_gid)
                return true;
        }
    }
    return false;
}

/* Only a plain list of users settles it: accounts and groups admit in ways of their own. */
static bool shuts_out(const char *reservation, const char *user)
{
    const char *users = field_text(reservation, "Users");
    if (!users || field_text(reservation, "Accounts") || field_text(reservation, "Groups"))
        return false;
    return *users == '-' ? list_has(users, string_printf("-%s", user)) : !list_has(users, user);
}

void names_check_reservation(struct trial *trial)
{
    const struct facts *facts = trial->facts;
    const char *name = trial->job->request->reservation;
    if (!name || strchr(name, ',') || !facts->has_reservations)
        return;
    const char *record = records_find(&facts->reservations, "ReservationName", name);
    struct names names = names_in(&facts->reservations, "ReservationName");
    if (!record && facts_say(facts, "PrivateData", "reservations"))
        trial_object(trial, VERDICT_UNKNOWN, "unknown_reservation",
                     "Slurm shows you no reservation '%.100s', but PrivateData may hide it.%s",
                     name, hint(&names, name));
    else if (!record)
        reject(trial, "unknown_reservation", "reservation", name, &names);
    else if (facts->uid != 0 && shuts_out(record, facts->user))
        trial_object(trial, VERDICT_REFUSED, "not_allowed",
                     "reservation %s is not for user %s (Users=%.200s).", name, facts->user,
                     field_text(record, "Users"));
}

bool names_find_partition(struct trial *trial, const char *name)
{
    const struct facts *facts = trial->facts;
    trial->partition = name ? records_find(&facts->partitions, "PartitionName", name)
                            : records_find(&facts->partitions, "Default", "YES");
    trial->judgement.partition = field_text(trial->partition, "PartitionName");
    if (trial->partition)
        return true;
    struct names names = names_in(&facts->partitions, "PartitionName");
    if (!name || names.list.count == 0 || facts_say(facts, "PrivateData", "partitions"))
        trial_object(trial, VERDICT_UNKNOWN, "limits_unknown",
                     "Slurm does not show the job's partition, so its limits are unknown.");
    else
        reject(trial, "unknown_partition", "partition", name, &names);
    return false;
}

static void reject_account(struct trial *trial, const char *account)
{
    const struct facts *facts = trial->facts;
    const char *partition = trial->judgement.partition;
    struct names names = {0};
    for (size_t i = 0; i < facts->accounts.association_count; i++) {
        const struct association *association = &facts->accounts.associations[i];
        if (association->of_user &&
            accounts_find(&facts->accounts, association->account, partition))
            add_name(&names, association->account);
    }
    if (account)
        trial_object(trial, VERDICT_REFUSED, "unknown_account",
                     "user %s has no account '%.100s' for partition %s.%s", facts->user, account,
                     partition, hint(&names, account));
    else if (names.list.count == 0)
        trial_object(trial, VERDICT_REFUSED, "unknown_account",
                     "user %s has no account for partition %s. Ask the site for one.", facts->user,
                     partition);
    else
        trial_object(trial, VERDICT_UNKNOWN, "limits_unknown",
                     "Slurm shows no default account, so the limits are unknown. Give --account.");
}

static void find_qos(struct trial *trial)
{
    const struct facts *facts = trial->facts;
    const struct request *request = trial->job->request;
    const char *allowed = trial->association->qos_list;
    const char *name = request->qos ? request->qos : association_default_qos(trial->association);
    if (!name || strchr(name, ','))
        return;
    const struct qos *qos = accounts_qos(&facts->accounts, name);
    struct names names = {0};
    add_names(&names, allowed);
    bool checked = facts_say(facts, "AccountingStorageEnforce", "qos") && !trial->job->queued;
    if (checked && !qos)
        reject(trial, "unknown_qos", "QOS", name, &names);
    else if (checked && allowed && !has_name(&names, qos->name))
        trial_object(trial, VERDICT_REFUSED, "not_allowed",
                     "user %s may not use QOS %s in account %s.%s", facts->user, qos->name,
                     trial->association->account, hint(&names, name));
    else if (qos && list_has(qos->flags, "RequiresReservation") && !request->reservation)
        trial_object(trial, VERDICT_REFUSED, "not_allowed",
                     "QOS %s is only for jobs with a --reservation.", qos->name);
    else if (qos && qos->unused)
        trial->qos = qos;
    trial->judgement.qos = trial->qos ? trial->qos->name : NULL;
}

void names_find_account(struct trial *trial)
{
    const struct facts *facts = trial->facts;
    const struct accounts *accounts = &facts->accounts;
    /* Wherever the controller has shown its accounts, there is a QOS. */
    if (accounts->qos_count == 0)
        return;
    const char *account = trial->job->request->account;
    account = account ? account : accounts->default_account;
    trial->association = accounts_find(accounts, account, trial->judgement.partition);
    trial->partition_qos = accounts_qos(accounts, field_text(trial->partition, "QoS"));
    if (trial->association) {
        trial->judgement.account = trial->association->account;
        find_qos(trial);
    } else if (facts_say(facts, "AccountingStorageEnforce", "associations") &&
               !trial->job->queued) {
        reject_account(trial, account);
    }
}
