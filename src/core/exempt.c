/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/exempt.h"

#include <strings.h>

/* strncmp, or strncasecmp for accounts and QOS, which Slurm matches in any case. */
typedef int name_order(const char *, const char *, size_t);

static bool lists(const struct name_list *list, name_order *order, const char *name, size_t length)
{
    for (size_t i = 0; i < list->count; i++) {
        if (order(list->names[i], name, length) == 0 && !list->names[i][length])
            return true;
    }
    return false;
}

static bool has(const struct name_list *list, name_order *order, const char *name)
{
    return name && lists(list, order, name, strlen(name));
}

static bool has_all(const struct name_list *list, name_order *order, const char *names)
{
    while (names && lists(list, order, names, strcspn(names, ","))) {
        names = strchrnul(names, ',');
        if (!*names++)
            return true;
    }
    return false;
}

bool exemption_applies(const struct exemptions *exempt, const struct request *request,
                       struct note *why)
{
    if (has(&exempt->users, strncmp, request->user))
        *why = NOTE(NOTE_EXEMPT, .unit = "user", .name = request->user);
    else if (has(&exempt->accounts, strncasecmp, request->account))
        *why = NOTE(NOTE_EXEMPT, .unit = "account", .name = request->account);
    else if (has_all(&exempt->qos, strncasecmp, request->qos))
        *why = NOTE(NOTE_EXEMPT, .unit = "QOS", .name = request->qos);
    else if (has_all(&exempt->reservations, strncmp, request->reservation))
        *why = NOTE(NOTE_EXEMPT, .unit = "reservation", .name = request->reservation);
    else
        return false;
    return true;
}
