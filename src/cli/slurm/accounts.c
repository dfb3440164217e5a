/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/slurm/accounts.h"

#include "cli/slurm/fields.h"
#include "cli/util/list.h"
#include "cli/util/memory.h"
#include "core/count.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Ends the line before the mark, and returns what follows that. */
static char *cut_at(char *line, const char *mark)
{
    char *found = strstr(line, mark);
    if (!found)
        return line + strlen(line);
    *found = '\0';
    return found + strlen(mark);
}

static void add_association(struct accounts *accounts, char *line)
{
    cut_at(line, " Comment=");
    struct association association = {.record = line,
                                      .id = field_number(line, "ID"),
                                      .account = field_text(line, "Account"),
                                      .partition = field_text(line, "Partition"),
                                      .of_user = field_text(line, "UserName") != NULL};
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
                      .usage_factor = 1,
                      .limit_factor = 1};
    qos.by_user = cut_at(line, " User Limits=");
    qos.by_account = cut_at(line, " Account Limits=");
    accounts->qos = array_grow(accounts->qos, accounts->qos_count, sizeof(qos));
    accounts->qos[accounts->qos_count++] = qos;
}

static struct association *find_parent(const struct accounts *accounts,
                                       const struct association *child)
{
    const char *name = child->of_user ? child->account : field_text(child->record, "ParentAccount");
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
        if (strncmp(line, "UserName=", strlen("UserName=")) == 0)
            accounts->default_account = field_text(line, "DefAccount");
        else if (strncmp(line, "ClusterName=", strlen("ClusterName=")) == 0)
            add_association(accounts, line);
        else if (strncmp(line, "QOS=", strlen("QOS=")) == 0)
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
    static const char *const keys[] = {"MaxTRESPU", "MaxJobsPU", "MaxSubmitJobsPU",
                                       "MaxTRESPA", "MaxJobsPA", "MaxSubmitJobsPA"};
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
}

void accounts_add_database(struct accounts *accounts, const struct string_list *qos,
                           const struct string_list *associations)
{
    for (size_t i = 0; i < qos->count; i++)
        add_qos_row(accounts, qos->items[i]);
    for (size_t i = 0; i < associations->count; i++) {
        char *row = associations->items[i];
        int64_t id = strtoll(next_column(&row), NULL, 10);
        for (size_t j = 0; j < accounts->association_count; j++) {
            if (accounts->associations[j].id != id)
                continue;
            accounts->associations[j].qos_list = next_column(&row);
            accounts->associations[j].default_qos = next_column(&row);
        }
    }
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
        if (!accounts->qos[i].unused || list_has(accounts->qos[i].flags, flag))
            return true;
    }
    return false;
}

bool association_is_whole(const struct association *association)
{
    while (association->parent)
        association = association->parent;
    return !association->of_user && !field_text(association->record, "ParentAccount");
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

const char *qos_limits(const struct qos *qos, uid_t uid, const char *account)
{
    /* Older releases print the uid alone, and later ones "name(uid)". */
    const char *user = entry_of(qos->by_user, string_printf(" %u={", uid));
    if (!*user)
        user = entry_of(qos->by_user, string_printf("(%u)={", uid));
    return string_printf("%s %s %s %s", qos->record, user,
                         entry_of(qos->by_account, string_printf(" %s={", account)),
                         qos->unused ? qos->unused : "");
}
