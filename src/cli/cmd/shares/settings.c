/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What Slurm must be told so that it keeps a policy's shares, and where it runs with something
 * else.
 *
 * A job's priority is a sum of three terms, each of which outweighs all that follow it:
 *
 *   the group's Fair Tree rank     steps of FAIRSHARE_WEIGHT / (user associations in the cluster)
 *   the group's fixed precedence   steps of (levels + 1); parts groups that Fair Tree has tied
 *   the job's level                1 to (levels)
 *
 * Fair Tree ranks users, not accounts. With fairshare=parent a group's users all have one rank, and
 * so the level decides among them. */
#include "cli/cmd/shares/settings.h"
#include "cli/site/in_force.h"
#include "cli/slurm/snapshot.h"
#include "cli/util/list.h"
#include "cli/util/phrase.h"
#include "core/policy/bounds.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#define FAIRSHARE_WEIGHT "2000000000" /* the sum stays within 31 bits */
#define USERS_A_LINE 10

#define MINUTES_AN_HOUR INT64_C(60)
#define MINUTES_A_DAY (24 * MINUTES_AN_HOUR)
#define APPLY "Apply: resplan shares --emit --part "

static struct conf_setting time_setting(const char *key, int64_t minutes, const char *comment)
{
    struct string text = {0};
    if (minutes >= MINUTES_A_DAY)
        string_add(&text, "%" PRId64 "-", minutes / MINUTES_A_DAY);
    string_add(&text, "%02" PRId64 ":%02" PRId64 ":00", minutes % MINUTES_A_DAY / MINUTES_AN_HOUR,
               minutes % MINUTES_AN_HOUR);
    return (struct conf_setting){key, string_end(&text), comment};
}

struct conf_settings shares_conf_settings(const struct shares *shares)
{
    return (struct conf_settings){{
        {"AccountingStorageEnforce", "associations,qos",
         "Keep the words you have here. Users with no account can no longer submit."},
        {"PriorityType", "priority/multifactor", "How soon past use is counted, and forgotten."},
        time_setting("PriorityCalcPeriod", shares->period_minutes, NULL),
        time_setting("PriorityDecayHalfLife", shares->half_life_minutes, NULL),
        {"PriorityFlags", "NO_NORMAL_ASSOC,NO_NORMAL_QOS",
         "The group comes first, then the level, then the time of submission."},
        {"PriorityWeightFairshare", FAIRSHARE_WEIGHT, NULL},
        {"PriorityWeightAssoc", "1", NULL},
        {"PriorityWeightQOS", "1", NULL},
        {"PriorityWeightAge", "0", "These would outweigh the levels. So would PriorityWeightTRES."},
        {"PriorityWeightJobSize", "0", NULL},
        {"PriorityWeightPartition", "0", NULL},
        {"SchedulerType", "sched/backfill", "Lets a job start early only if it delays no other."},
    }};
}

struct string_list shares_conf_lines(const struct cluster *cluster)
{
    struct string_list lines = {0};
    string_list_add(&lines,
                    "# slurm.conf of %s: replace your lines for these keys, and restart slurmctld.",
                    cluster->name);
    struct conf_settings settings = shares_conf_settings(cluster->shares);
    for (size_t i = 0; i < CONF_SETTING_COUNT; i++) {
        const struct conf_setting *setting = &settings.items[i];
        if (setting->comment)
            string_list_add(&lines, "# %s", setting->comment);
        /* Without that flag, a billed job would pay for its CPUs plus its memory. */
        bool bills =
            strcmp(setting->key, "PriorityFlags") == 0 && cluster_has_mode(cluster, MODE_BILL);
        string_list_add(&lines, "%s=%s%s", setting->key, setting->value, bills ? ",MAX_TRES" : "");
    }
    return lines;
}

static const char *join(const struct name_list *list, size_t first, size_t most)
{
    struct string text = {0};
    for (size_t i = first; i < list->count && i - first < most; i++)
        string_join(&text, ",", "%s", list->names[i]);
    return string_end(&text);
}

/* The larger share goes first, then the group that the policy lists first. */
static size_t precedence(const struct shares *shares, const struct share_group *group)
{
    size_t behind = 0;
    for (const struct share_group *other = shares->groups;
         other < shares->groups + shares->group_count; other++)
        behind += other->share < group->share || (other->share == group->share && other > group);
    return (behind + 1) * (shares->levels.count + 1);
}

/* `add` skips what exists, so every value is set by a `modify`. Levels are added to the QOS that an
 * account already has, since taking one away would strand the jobs that wait in it. sacctmgr
 * refuses an account's default QOS while one of its users lacks that QOS, so the default comes
 * last. */
static void add_group(struct string_list *lines, const struct cluster *cluster,
                      const struct share_group *group)
{
    const struct shares *shares = cluster->shares;
    const char *level = shares->default_level;
    char *account = string_printf("account where name=%s cluster=%s", group->name, cluster->name);
    char *common =
        string_printf("priority=%zu%s%s", precedence(shares, group), level ? " qos+=" : "",
                      join(&shares->levels, 0, POLICY_LEVELS_MAX));
    string_list_add(lines, "add account name=%s cluster=%s", group->name, cluster->name);
    string_list_add(lines, "modify %s set fairshare=%" PRId64 " %s", account, group->share, common);
    for (size_t i = 0; i < group->users.count; i += USERS_A_LINE)
        string_list_add(lines, "add user name=%s account=%s cluster=%s",
                        join(&group->users, i, USERS_A_LINE), group->name, cluster->name);
    string_list_add(lines, "modify user where account=%s cluster=%s set fairshare=parent %s%s%s",
                    group->name, cluster->name, common, level ? " defaultqos=" : "",
                    level ? level : "");
    if (level)
        string_list_add(lines, "modify %s set defaultqos=%s", account, level);
}

struct string_list shares_sacctmgr_lines(const struct cluster *cluster)
{
    const struct shares *shares = cluster->shares;
    struct string_list lines = {0};
    for (size_t i = 0; i < shares->levels.count; i++) {
        const char *level = shares->levels.names[i];
        string_list_add(&lines, "add qos name=%s", level);
        string_list_add(&lines, "modify qos where name=%s set priority=%zu usagefactor=1", level,
                        shares->levels.count - i);
    }
    for (size_t i = 0; i < shares->group_count; i++)
        add_group(&lines, cluster, &shares->groups[i]);
    return lines;
}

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
                           const struct group_association *association)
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
