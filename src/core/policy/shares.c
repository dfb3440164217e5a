/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A cluster's `shares` section. */
#include "core/policy/bounds.h"
#include "core/policy/sections.h"

#include <string.h>

#define DEFAULT_HALF_LIFE_MINUTES 10
#define DEFAULT_PERIOD_MINUTES 1

/* slurmdbd folds these names to lower case, and sacctmgr reads a number as an id. */
static bool check_database_name(struct reader *reader, const struct value *at, const char *name)
{
    if (*name >= 'a' && *name <= 'z' && !strpbrk(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
        return true;
    return reader_fail(reader, at,
                       "Slurm's database would not keep the name '%s' as it is; write it in lower "
                       "case, starting with a letter",
                       name);
}

static bool read_users(struct reader *reader, const struct value *value, const struct field *field,
                       void *slot)
{
    if (!read_names(reader, value, field, slot))
        return false;
    for (const struct value *item = list_first(value); item; item = list_next(value, item)) {
        if (item->text[0] == '-')
            return reader_fail(reader, item, "'%s' is not a user's name; remove the leading -",
                               item->text);
    }
    return true;
}

#define GROUP(member) .offset = offsetof(struct share_group, member)

static const struct field group_fields[] = {
    {"share", read_number, GROUP(share), .required = true, .example = "60", .least = 1,
     .most = POLICY_SHARE_MAX},
    {"users", read_users, GROUP(users), .example = "[user1, user2]"},
    {0},
};

static bool read_group(struct reader *reader, const struct value *entry, struct share_group *group)
{
    group->name = keep_name(reader, entry, entry->key);
    if (!group->name || !check_database_name(reader, entry, group->name))
        return false;
    if (strcmp(group->name, "root") == 0)
        return reader_fail(reader, entry,
                           "root is the account above all groups; choose another name");
    return read_fields(reader, entry, group_fields, group);
}

static bool read_groups(struct reader *reader, const struct value *value, const struct field *field,
                        void *slot)
{
    struct shares *shares = slot;
    if (!expect_map(reader, value, field->example))
        return false;
    if (value->count < 2 || value->count > POLICY_GROUPS_MAX)
        return reader_fail(reader, value, "found %zu; write 2 to %d groups, such as %s",
                           value->count, POLICY_GROUPS_MAX, field->example);
    struct share_group *group = reader_alloc(reader, reader->kept, value->count, sizeof(*group));
    if (!group)
        return false;
    shares->groups = group;
    shares->group_count = value->count;
    for (const struct value *entry = value->first; entry; entry = entry->next, group++) {
        if (!read_group(reader, entry, group))
            return false;
        shares->total += group->share;
    }
    return true;
}

static bool read_levels(struct reader *reader, const struct value *value, const struct field *field,
                        void *slot)
{
    struct shares *shares = slot;
    if (!read_names(reader, value, field, &shares->levels))
        return false;
    size_t count = shares->levels.count;
    if (count > POLICY_LEVELS_MAX)
        return reader_fail(reader, value, "found %zu; write at most %d levels", count,
                           POLICY_LEVELS_MAX);
    for (const struct value *item = list_first(value); item; item = list_next(value, item)) {
        if (!check_database_name(reader, item, item->text))
            return false;
    }
    if (count > 0)
        shares->default_level = shares->levels.names[count / 2];
    return true;
}

static bool read_default_level(struct reader *reader, const struct value *value,
                               const struct field *field, void *slot)
{
    struct shares *shares = slot;
    const struct name_list *levels = &shares->levels;
    if (!expect_scalar(reader, value, field->example))
        return false;
    if (levels->count == 0)
        return reader_fail(reader, value, "there are no levels; list them, or remove this key");
    for (size_t i = 0; i < levels->count; i++) {
        if (strcmp(levels->names[i], value->text) == 0) {
            shares->default_level = levels->names[i];
            return true;
        }
    }
    return reader_fail_unknown(reader, value, "level", value->text, levels->names, levels->count);
}

#define SHARES(member) .offset = offsetof(struct shares, member)

static const struct field shares_fields[] = {
    {"groups", read_groups, .required = true,
     .example = "{physics: {share: 60}, biology: {share: 40}}"},
    {"levels", read_levels, .example = "[urgent, regular, background]"},
    {"default_level", read_default_level, .example = "regular"},
    {"half_life_minutes", read_number, SHARES(half_life_minutes), .example = "10", .least = 1,
     .most = POLICY_HALF_LIFE_MAX_MINUTES},
    {"period_minutes", read_number, SHARES(period_minutes), .example = "1", .least = 1,
     .most = POLICY_PERIOD_MAX_MINUTES},
    {0},
};

bool policy_read_shares(struct reader *reader, const struct value *value, const struct field *field,
                        void *slot)
{
    (void)field;
    struct shares *shares = reader_alloc(reader, reader->kept, 1, sizeof(*shares));
    if (!shares)
        return false;
    shares->half_life_minutes = DEFAULT_HALF_LIFE_MINUTES;
    shares->period_minutes = DEFAULT_PERIOD_MINUTES;
    *(const struct shares **)slot = shares;
    return read_fields(reader, value, shares_fields, shares);
}
