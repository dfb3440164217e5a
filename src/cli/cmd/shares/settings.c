/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job's priority is a sum of three terms, each of which outweighs all that follow it:
 *
 *   the group's Fair Tree rank     steps of FAIRSHARE_WEIGHT / (user associations in the cluster)
 *   the group's fixed precedence   steps of (levels + 1); parts groups that Fair Tree has tied
 *   the job's level                1 to (levels)
 *
 * Fair Tree ranks users, not accounts. With fairshare=parent a group's users all have one rank, and
 * so the level decides among them. */
#include "cli/cmd/shares/settings.h"

#include "cli/util/json.h"
#include "cli/util/memory.h"
#include "core/policy/bounds.h"
#include "core/text.h"

#include <inttypes.h>
#include <stdlib.h>

#define FAIRSHARE_WEIGHT "2000000000" /* the sum stays within 31 bits */
#define USERS_A_LINE 10

#define MINUTES_AN_HOUR INT64_C(60)
#define MINUTES_A_DAY (24 * MINUTES_AN_HOUR)

static struct conf_setting time_setting(const char *key, int64_t minutes, const char *comment)
{
    struct conf_setting setting = {.key = key, .comment = comment};
    struct text text = text_on(setting.value, sizeof(setting.value));
    if (minutes >= MINUTES_A_DAY)
        text_printf(&text, "%" PRId64 "-", minutes / MINUTES_A_DAY);
    text_printf(&text, "%02" PRId64 ":%02" PRId64 ":00", minutes % MINUTES_A_DAY / MINUTES_AN_HOUR,
                minutes % MINUTES_AN_HOUR);
    return setting;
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

__attribute__((format(printf, 2, 3))) static void add_line(json_t *lines, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *line = string_vprintf(format, arguments);
    va_end(arguments);
    append(lines, string_json(line));
    free(line);
}

json_t *shares_conf_lines(const struct cluster *cluster)
{
    json_t *lines = allocated(json_array());
    add_line(lines, "# slurm.conf of %s: replace your lines for these keys, and restart slurmctld.",
             cluster->name);
    struct conf_settings settings = shares_conf_settings(cluster->shares);
    for (size_t i = 0; i < CONF_SETTING_COUNT; i++) {
        const struct conf_setting *setting = &settings.items[i];
        if (setting->comment)
            add_line(lines, "# %s", setting->comment);
        add_line(lines, "%s=%s", setting->key, setting->value);
    }
    return lines;
}

/* Enough for the levels, and for a line of users. */
struct joined {
    char text[(POLICY_LEVELS_MAX + USERS_A_LINE) * (POLICY_NAME_MAX + 1)];
};

static struct joined join(const struct name_list *list, size_t first, size_t most)
{
    struct joined joined;
    struct text text = text_on(joined.text, sizeof(joined.text));
    for (size_t i = first; i < list->count && i - first < most; i++)
        text_printf(&text, "%s%s", i > first ? "," : "", list->names[i]);
    return joined;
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
static void add_group(json_t *lines, const struct cluster *cluster, const struct share_group *group)
{
    const struct shares *shares = cluster->shares;
    const char *level = shares->default_level;
    char *account = string_printf("account where name=%s cluster=%s", group->name, cluster->name);
    char *common =
        string_printf("priority=%zu%s%s", precedence(shares, group), level ? " qos+=" : "",
                      join(&shares->levels, 0, POLICY_LEVELS_MAX).text);
    add_line(lines, "add account name=%s cluster=%s", group->name, cluster->name);
    add_line(lines, "modify %s set fairshare=%" PRId64 " %s", account, group->share, common);
    for (size_t i = 0; i < group->users.count; i += USERS_A_LINE)
        add_line(lines, "add user name=%s account=%s cluster=%s",
                 join(&group->users, i, USERS_A_LINE).text, group->name, cluster->name);
    add_line(lines, "modify user where account=%s cluster=%s set fairshare=parent %s%s%s",
             group->name, cluster->name, common, level ? " defaultqos=" : "", level ? level : "");
    if (level)
        add_line(lines, "modify %s set defaultqos=%s", account, level);
    free(common);
    free(account);
}

json_t *shares_sacctmgr_lines(const struct cluster *cluster)
{
    const struct shares *shares = cluster->shares;
    json_t *lines = allocated(json_array());
    for (size_t i = 0; i < shares->levels.count; i++) {
        const char *level = shares->levels.names[i];
        add_line(lines, "add qos name=%s", level);
        add_line(lines, "modify qos where name=%s set priority=%zu usagefactor=1", level,
                 shares->levels.count - i);
    }
    for (size_t i = 0; i < shares->group_count; i++)
        add_group(lines, cluster, &shares->groups[i]);
    return lines;
}
