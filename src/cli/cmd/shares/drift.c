/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/shares/drift.h"

#include "cli/slurm/snapshot.h"
#include "cli/util/list.h"
#include "cli/util/phrase.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#define APPLY "Apply: resplan shares --emit --part "

/* A site may add words to a list, except flags that change how priorities are made. Older releases
 * print NO_NORMAL_ALL for any NO_NORMAL flag. */
static bool holds(const struct conf_setting *wanted, const char *value)
{
    if (strcmp(wanted->key, "PriorityFlags") != 0)
        return list_within(wanted->value, value);
    return (list_within(wanted->value, value) || list_has(value, "NO_NORMAL_ALL")) &&
           !list_has(value, "NO_FAIR_TREE") && !list_has(value, "INCR_ONLY");
}

void drift_read_config_line(struct conf_drift *drift, char *line)
{
    const char *value = config_line_split(line);
    for (size_t i = 0; value && i < CONF_SETTING_COUNT; i++) {
        if (strcasecmp(drift->wanted.items[i].key, line) == 0)
            drift->differs[i] = !holds(&drift->wanted.items[i], value);
    }
}

void drift_warn_of_conf(struct remarks *warnings, const struct conf_drift *drift)
{
    struct string keys = {0};
    for (size_t i = 0; i < CONF_SETTING_COUNT; i++) {
        if (drift->differs[i])
            string_join(&keys, ", ", "%s", drift->wanted.items[i].key);
    }
    const char *list = string_end(&keys);
    if (*list)
        remarks_add(warnings, LEVEL_WARNING, "settings_differ",
                    "slurmctld runs with other values of %s. " APPLY "slurm.conf", list);
}

void drift_warn_of_account(struct remarks *warnings, const struct share_group *group,
                           const struct association *association)
{
    if (!association->found) {
        remarks_add(warnings, LEVEL_WARNING, "account_missing",
                    "sshare shows no account %s. " APPLY "sacctmgr", group->name);
        return;
    }
    if (association->share != group->share)
        remarks_add(warnings, LEVEL_WARNING, "share_differs",
                    "Slurm's share for %s is not the policy's %" PRId64 ". " APPLY "sacctmgr",
                    group->name, group->share);
    if (association->nested)
        remarks_add(warnings, LEVEL_WARNING, "account_nested",
                    "%s is below another account, so its share is a part of that account's. To "
                    "move it: sacctmgr modify account where name=%s set parent=root",
                    group->name, group->name);
    if (association->users_apart > 0)
        remarks_add(warnings, LEVEL_WARNING, "users_ranked_apart",
                    "%s has %s without fairshare=parent, whose jobs its levels do not order "
                    "with the others'. " APPLY "sacctmgr",
                    group->name, count_phrase(association->users_apart, "user"));
    if (association->apart_below > 0)
        remarks_add(warnings, LEVEL_WARNING, "accounts_ranked_apart",
                    "Levels do not order the jobs of the accounts below %s with the group's "
                    "others. Give those accounts and their users fairshare=parent.",
                    group->name);
}
