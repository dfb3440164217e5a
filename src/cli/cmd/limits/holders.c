/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/limits/holders.h"

#include "cli/util/memory.h"

#include <string.h>

static void add_limit(struct holder *holder, struct limit limit, const char *account)
{
    holder->limits = array_grow(holder->limits, holder->limit_count, sizeof(*holder->limits));
    holder->limits[holder->limit_count++] = (struct held_limit){limit, account};
}

static void add_holder(struct holders *holders, struct holder holder)
{
    holders->items = array_grow(holders->items, holders->count, sizeof(holder));
    holders->items[holders->count++] = holder;
    holders->limit_count += holder.limit_count;
    for (size_t i = 0; i < holder.limit_count; i++) {
        if (holder.limits[i].limit.kind->reach != OF_BUDGET)
            continue;
        holders->budget_count++;
        holders->lasting_budget_count += holder.qos && list_has(holder.qos->flags, "NoDecay");
    }
}

static void add_association(struct holders *holders, const struct association *association)
{
    for (size_t i = 0; i < holders->count; i++) {
        if (holders->items[i].association == association)
            return;
    }
    struct holder holder = {.association = association};
    struct limits limits = association_limits(association);
    for (size_t i = 0; i < limits.count; i++) {
        if (!limit_is_inherited(&limits.items[i]))
            add_limit(&holder, limits.items[i], NULL);
    }
    if (association->of_user || holder.limit_count > 0)
        add_holder(holders, holder);
}

/* Only AllowAccounts is tried, with the accounts above too, so this errs toward showing a QOS. */
static bool may_enter(const struct live_partition *partition, const struct association *own)
{
    if (own->partition && strcasecmp(own->partition, partition->name) != 0)
        return false;
    for (const struct association *at = own; at; at = at->parent) {
        if (!partition->accounts.allowed || list_has(partition->accounts.allowed, at->account))
            return true;
    }
    return !association_is_whole(own);
}

/* Whether the QOS can limit a job of that association. Adds the partitions that bring it. */
static bool bears_on(struct holder *holder, const struct association *own,
                     const struct snapshot *snapshot)
{
    bool bears = list_has(own->qos_list, holder->qos->name);
    for (size_t i = 0; i < snapshot->partition_count; i++) {
        const struct live_partition *partition = &snapshot->partitions[i];
        if (!list_has(partition->own_qos, holder->qos->name) || !may_enter(partition, own))
            continue;
        bears = true;
        name_set_add(&holder->partitions, partition->name);
    }
    return bears;
}

/* `own_count` is how many of the first holders are the user's associations. */
static void add_qos(struct holders *holders, size_t own_count, const struct qos *qos,
                    const struct facts *facts)
{
    struct holder holder = {.qos = qos};
    struct name_set accounts = {0};
    for (size_t i = 0; i < own_count; i++) {
        const struct association *own = holders->items[i].association;
        if (bears_on(&holder, own, &facts->snapshot))
            name_set_add(&accounts, own->account);
    }
    for (size_t a = 0; a < accounts.list.count; a++) {
        struct limits limits = qos_limits(qos, facts->uid, accounts.list.items[a]);
        for (size_t i = 0; i < limits.count; i++) {
            bool by_account = strstr(limits.items[i].kind->name, "PerAccount");
            if (by_account || a == 0)
                add_limit(&holder, limits.items[i], by_account ? accounts.list.items[a] : NULL);
        }
    }
    if (accounts.list.count > 0)
        add_holder(holders, holder);
}

static bool replaces_any(const struct holder *of_qos, const struct holder *of_association)
{
    for (size_t q = 0; q < of_qos->limit_count; q++) {
        for (size_t a = 0; a < of_association->limit_count; a++) {
            if (limit_replaces(&of_qos->limits[q].limit, &of_association->limits[a].limit))
                return true;
        }
    }
    return false;
}

struct holders holders_find(const struct facts *facts)
{
    const struct accounts *accounts = &facts->accounts;
    struct holders holders = {0};
    for (size_t i = 0; i < accounts->association_count; i++) {
        if (accounts->associations[i].of_user)
            add_association(&holders, &accounts->associations[i]);
    }
    size_t own_count = holders.count;
    for (size_t i = 0; i < own_count; i++) {
        const struct association *own = holders.items[i].association;
        holders.hides_accounts |= !association_is_whole(own);
        for (const struct association *at = own->parent; at; at = at->parent)
            add_association(&holders, at);
    }
    size_t first_qos = holders.count;
    for (size_t i = 0; i < accounts->qos_count; i++)
        add_qos(&holders, own_count, &accounts->qos[i], facts);
    for (size_t q = first_qos; q < holders.count; q++) {
        for (size_t a = 0; a < first_qos; a++)
            holders.has_replaced |= replaces_any(&holders.items[q], &holders.items[a]);
    }
    return holders;
}
