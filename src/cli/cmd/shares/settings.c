/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What Slurm must be told so that it keeps a policy's shares.
 *
 * A job's priority is a sum of three terms, each of which outweighs all that follow it:
 *
 *   the group's Fair Tree rank     steps of FAIRSHARE_WEIGHT / (user associations in the cluster)
 *   the group's fixed precedence   steps of (levels + 1); parts groups that Fair Tree has tied
 *   the job's level                1 to (levels)
 *
 * Fair Tree ranks users, not accounts. With fairshare=parent a group's users all have one rank, and
 * so the level decides among them. */
#include "cli/cmd/shares/shares.h"
#include "cli/site/in_force.h"
#include "core/policy/bounds.h"

#include <inttypes.h>
#include <string.h>

#define FAIRSHARE_WEIGHT "2000000000" /* the sum stays within 31 bits */
#define USERS_A_LINE 10

#define MINUTES_AN_HOUR INT64_C(60)
#define MINUTES_A_DAY (24 * MINUTES_AN_HOUR)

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
