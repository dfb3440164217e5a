/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether what a job names exists and is open to its user. */
#include "cli/util/names.h"
#include "cli/limits/trial.h"
#include "cli/util/list.h"
#include "core/syntax/constraint.h"
#include "core/syntax/gres.h"
#include "core/syntax/hostlist.h"

#include <string.h>

static void reject(struct job_trial *trial, enum obstacle_kind kind, const char *name,
                   const struct name_set *names)
{
    trial_object(trial,
                 (struct obstacle){kind, VERDICT_REFUSED, .name = name, .choices = names->list});
}

static bool shows_all_nodes(const struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->partition_count; i++) {
        if (!nodes_are_all_shown(snapshot, &snapshot->partitions[i]))
            return false;
    }
    return snapshot->node_count > 0 && snapshot->partition_count > 0;
}

static void check_features(struct job_trial *trial, const char *constraint)
{
    const struct snapshot *snapshot = &trial->facts->snapshot;
    struct name_set names = {0};
    for (size_t i = 0; constraint && i < snapshot->node_count; i++)
        name_set_add_list(&names, snapshot->nodes[i].features);
    const char *cursor = constraint;
    for (const char *at; constraint && constraint_next(&cursor, &at);) {
        const char *feature = string_copy(at, strcspn(at, "&|,*()[] "));
        if (!name_set_has(&names, feature) && constraint_requires(constraint, feature))
            reject(trial, NO_FEATURE, feature, &names);
    }
}

/* Slurm tells a model's capitals from its small letters. */
static void check_models(struct job_trial *trial, const struct request *typed)
{
    const struct snapshot *snapshot = &trial->facts->snapshot;
    struct name_set names = {0};
    for (size_t i = 0; i < snapshot->node_count; i++) {
        const char *list = snapshot->nodes[i].gres;
        for (struct gres entry; gres_next(&list, &entry);) {
            if (entry.model && gres_is(&entry, GRES_GPU))
                name_set_add(&names, string_copy(entry.model, entry.model_length));
        }
    }
    const char *lists[] = {typed->gres_per_node, typed->gres_per_job, typed->gres_per_task,
                           typed->gres_per_socket};
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
        for (struct gres entry; gres_next(&lists[i], &entry);) {
            const char *model = entry.model ? string_copy(entry.model, entry.model_length) : NULL;
            if (model && entry.count > 0 && gres_is(&entry, GRES_GPU) &&
                !name_set_has(&names, model))
                reject(trial, NO_GPU_MODEL, model, &names);
        }
    }
}

static void check_node_list(struct job_trial *trial, const char *list)
{
    const struct snapshot *snapshot = &trial->facts->snapshot;
    struct name_set names = {0};
    for (size_t i = 0; i < snapshot->node_count; i++)
        name_set_add(&names, snapshot->nodes[i].name);
    int64_t count = count_min(hostlist_count(list), HOSTLIST_COMPARED_MAX);
    for (int64_t i = 0; i < count; i++) {
        char name[HOST_NAME_SIZE];
        struct text text = text_on(name, sizeof(name));
        hostlist_name(list, i, &text);
        if (!name_set_has(&names, name)) {
            reject(trial, NO_NODE, string_printf("%s", name), &names);
            return;
        }
    }
}

void names_check_nodes(struct job_trial *trial, const struct request *typed)
{
    if (!(request_facts_wanted(typed) & SNAPSHOT_NODES) ||
        !shows_all_nodes(&trial->facts->snapshot))
        return;
    if (!list_has(trial->facts->snapshot.config.scheduler_parameters,
                  "ignore_constraint_validation"))
        check_features(trial, typed->constraint);
    if (!list_has(trial->facts->snapshot.config.scheduler_parameters, "ignore_prefer_validation"))
        check_features(trial, typed->prefer);
    if (request_gpu_model(typed))
        check_models(trial, typed);
    if (typed->excluded_nodes)
        check_node_list(trial, typed->excluded_nodes);
    if (typed->nodelist)
        check_node_list(trial, typed->nodelist);
}

/* Only a plain list of users settles it: accounts and groups admit in ways of their own. */
static bool shuts_out(const struct reservation *reservation, const char *user)
{
    const char *users = reservation->users;
    if (!users || reservation->accounts || reservation->groups)
        return false;
    return *users == '-' ? list_has(users, string_printf("-%s", user)) : !list_has(users, user);
}

void names_check_reservation(struct job_trial *trial)
{
    const struct facts *facts = trial->facts;
    const char *name = trial->job->request->reservation;
    if (!name || strchr(name, ',') || !facts->has_reservations)
        return;
    const struct reservation *found = snapshot_reservation(&facts->snapshot, name);
    struct name_set names = {0};
    for (size_t i = 0; i < facts->snapshot.reservation_count; i++)
        name_set_add(&names, facts->snapshot.reservations[i].name);
    if (!found && list_has(facts->snapshot.config.private_data, "reservations"))
        trial_object(trial, (struct obstacle){HIDDEN_RESERVATION, VERDICT_UNKNOWN, .name = name,
                                              .choices = names.list});
    else if (!found)
        reject(trial, NO_RESERVATION, name, &names);
    else if (facts->uid != 0 && shuts_out(found, facts->user))
        trial_object(trial, (struct obstacle){RESERVATION_SHUT, VERDICT_REFUSED, .name = name,
                                              .value = found->users});
}

void names_check_admission(struct job_trial *trial)
{
    const struct facts *facts = trial->facts;
    const char *name = trial->job->request->reservation;
    if (!name || trial->job->queued)
        return;
    const struct reservation *found = snapshot_reservation(&facts->snapshot, name);
    const char *account = trial->forecast.account;
    bool settled = !strchr(name, ',') && facts->has_reservations;
    if (found && facts->uid != 0 && (found->accounts || found->groups))
        settled = !found->groups && account && list_has(found->accounts, account) &&
                  (!found->users || list_has(found->users, facts->user));
    if (settled)
        return;
    struct obstacle obstacle = {NOT_CHECKED, .verdict = VERDICT_UNKNOWN};
    string_list_add(&obstacle.choices, "reservation");
    trial_object(trial, obstacle);
}

bool names_find_partition(struct job_trial *trial, const char *name)
{
    const struct facts *facts = trial->facts;
    const struct snapshot *snapshot = &facts->snapshot;
    trial->partition =
        name ? snapshot_partition(snapshot, name) : snapshot_default_partition(snapshot);
    if (trial->partition) {
        trial->forecast.partition = trial->partition->name;
        return true;
    }
    struct name_set names = {0};
    for (size_t i = 0; i < snapshot->partition_count; i++)
        name_set_add(&names, snapshot->partitions[i].name);
    if (!name || names.list.count == 0 ||
        list_has(facts->snapshot.config.private_data, "partitions"))
        trial_object(trial, (struct obstacle){HIDDEN_PARTITION, .verdict = VERDICT_UNKNOWN});
    else
        reject(trial, NO_PARTITION, name, &names);
    return false;
}

static void reject_account(struct job_trial *trial, const char *account)
{
    const struct facts *facts = trial->facts;
    const char *partition = trial->forecast.partition;
    struct name_set names = {0};
    for (size_t i = 0; i < facts->accounts.association_count; i++) {
        const struct association *association = &facts->accounts.associations[i];
        if (association->of_user &&
            accounts_find(&facts->accounts, association->account, partition))
            name_set_add(&names, association->account);
    }
    if (account || names.list.count == 0)
        reject(trial, NO_ACCOUNT, account, &names);
    else
        trial_object(trial, (struct obstacle){HIDDEN_DEFAULT_ACCOUNT, .verdict = VERDICT_UNKNOWN});
}

static void find_qos(struct job_trial *trial)
{
    const struct facts *facts = trial->facts;
    const struct request *request = trial->job->request;
    const char *allowed = trial->association->qos_list;
    const char *name = request->qos ? request->qos : association_default_qos(trial->association);
    if (!name || strchr(name, ','))
        return;
    const struct qos *qos = accounts_qos(&facts->accounts, name);
    struct name_set names = {0};
    name_set_add_list(&names, allowed);
    bool checked = facts_enforce(facts, "qos") && !trial->job->queued;
    if (checked && !qos)
        reject(trial, NO_QOS, name, &names);
    else if (checked && allowed && !name_set_has(&names, qos->name))
        trial_object(trial, (struct obstacle){QOS_SHUT, VERDICT_REFUSED, .name = name,
                                              .value = qos->name, .choices = names.list});
    else if (qos && list_has(qos->flags, "RequiresReservation") && !request->reservation)
        reject(trial, QOS_NEEDS_RESERVATION, qos->name, &names);
    else if (qos && qos->is_complete)
        trial->qos = qos;
    trial->forecast.qos = trial->qos ? trial->qos->name : NULL;
}

void names_find_account(struct job_trial *trial)
{
    const struct facts *facts = trial->facts;
    const struct accounts *accounts = &facts->accounts;
    /* Wherever the controller has shown its accounts, there is a QOS. */
    if (accounts->qos_count == 0)
        return;
    const char *account = trial->job->request->account;
    account = account ? account : accounts->default_account;
    trial->association = accounts_find(accounts, account, trial->forecast.partition);
    trial->partition_qos = accounts_qos(accounts, trial->partition->own_qos);
    if (trial->association) {
        trial->forecast.account = trial->association->account;
        find_qos(trial);
    } else if (facts_enforce(facts, "associations") && !trial->job->queued) {
        reject_account(trial, account);
    }
}
