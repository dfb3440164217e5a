/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/exempt.h"

#include <stdlib.h>
#include <strings.h>

typedef int name_order(const void *, const void *);

static int exactly(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* As Slurm matches accounts and QOS. */
static int in_any_case(const void *left, const void *right)
{
    return strcasecmp(*(const char *const *)left, *(const char *const *)right);
}

static void sort(struct name_list *list, name_order *order)
{
    if (list->count > 0)
        qsort(list->names, list->count, sizeof(char *), order);
}

void exemptions_sort(struct exemptions *exempt)
{
    sort(&exempt->users, exactly);
    sort(&exempt->accounts, in_any_case);
    sort(&exempt->qos, in_any_case);
    sort(&exempt->reservations, exactly);
}

static bool has(const struct name_list *list, name_order *order, const char *name)
{
    return name && list->count > 0 &&
           bsearch(&name, list->names, list->count, sizeof(char *), order);
}

static bool has_all(const struct name_list *list, name_order *order, const char *names)
{
    if (!names || list->count == 0)
        return false;
    for (;;) {
        char name[POLICY_NAME_MAX + 1];
        size_t length = strcspn(names, ",");
        struct text text = text_on(name, sizeof(name));
        text_add_bytes(&text, names, length);
        if (text.truncated || !has(list, order, name))
            return false;
        if (!names[length])
            return true;
        names += length + 1;
    }
}

bool exemption_applies(const struct exemptions *exempt, const struct request *request,
                       struct note *why)
{
    if (has(&exempt->users, exactly, request->user))
        *why = NOTE(NOTE_EXEMPT, .unit = "user", .name = request->user);
    else if (has(&exempt->accounts, in_any_case, request->account))
        *why = NOTE(NOTE_EXEMPT, .unit = "account", .name = request->account);
    else if (has_all(&exempt->qos, in_any_case, request->qos))
        *why = NOTE(NOTE_EXEMPT, .unit = "QOS", .name = request->qos);
    else if (has_all(&exempt->reservations, exactly, request->reservation))
        *why = NOTE(NOTE_EXEMPT, .unit = "reservation", .name = request->reservation);
    else
        return false;
    return true;
}
