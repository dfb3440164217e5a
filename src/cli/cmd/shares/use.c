/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads what each group uses now, and warns where Slurm has drifted from the emitted settings. */
#include "cli/cmd/shares/shares.h"

#include "cli/slurm/snapshot.h"
#include "cli/util/list.h"
#include "cli/util/memory.h"
#include "cli/util/phrase.h"
#include "core/count.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Above any real figure, and low enough that no sum, product or percentage overflows. */
#define CPUS_MAX INT64_C(1000000000)
#define USE_MAX INT64_C(90000000000000)

#define FIELDS_MAX 5
#define APPLY "Apply: resplan shares --emit --part "

struct conf_drift {
    struct conf_settings wanted;
    bool differs[CONF_SETTING_COUNT];
};

/* What sshare shows of a group. */
struct group_association {
    bool found;
    bool nested;
    int64_t share;       /* UNSET for "parent" */
    int64_t users_apart; /* its own, without fairshare=parent */
    int64_t apart_below; /* accounts below it and their users, likewise */
};

/* An account of a group: its own, or one below it. */
struct group_account {
    char *name; /* first, for compare_accounts() */
    size_t group;
};

struct use_reader {
    const struct shares *shares;
    struct cluster_use *use;
    struct slurm_stream *stream;
    const struct slurm_table *table; /* the one whose rows come next, or NULL */
    unsigned tables_seen;
    struct conf_drift drift;
    struct group_association *associations;
    struct group_account *accounts;
    size_t account_count;
    size_t open_group; /* whose part of sshare's tree this is; group_count for none */
    size_t open_depth;
};

/* A site may add words to a list, except flags that change how priorities are made. Older releases
 * print NO_NORMAL_ALL for any NO_NORMAL flag. */
static bool holds(const struct conf_setting *wanted, const char *value)
{
    if (strcmp(wanted->key, "PriorityFlags") != 0)
        return list_within(wanted->value, value);
    return (list_within(wanted->value, value) || list_has(value, "NO_NORMAL_ALL")) &&
           !list_has(value, "NO_FAIR_TREE") && !list_has(value, "INCR_ONLY");
}

static void drift_read_config_line(struct conf_drift *drift, char *line)
{
    const char *value = config_line_split(line);
    for (size_t i = 0; value && i < CONF_SETTING_COUNT; i++) {
        if (strcasecmp(drift->wanted.items[i].key, line) == 0)
            drift->differs[i] = !holds(&drift->wanted.items[i], value);
    }
}

static void drift_warn_of_conf(struct remarks *warnings, const struct conf_drift *drift)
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

static void drift_warn_of_account(struct remarks *warnings, const struct share_group *group,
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

static int64_t read_count(struct use_reader *reader, const char *text, int64_t most)
{
    char *rest;
    int64_t number = strtoll(text, &rest, 10);
    if (rest != text && !*rest && number >= 0 && number <= most)
        return number;
    slurm_reject(reader->stream, "'%.50s' is not a number that Slurm prints here", text);
    return 0;
}

/* sinfo's fields are the allocated, idle, other and total CPUs. */
static void read_cpus(struct use_reader *reader, char **fields)
{
    reader->use->cpus =
        read_count(reader, fields[0], CPUS_MAX) + read_count(reader, fields[1], CPUS_MAX);
}

static size_t find_group(const struct shares *shares, const char *name)
{
    size_t index = 0;
    while (index < shares->group_count && strcmp(shares->groups[index].name, name) != 0)
        index++;
    return index;
}

/* sshare's fields are account, user, shares and use. Its rows are a tree, with a space a level. */
static void read_association(struct use_reader *reader, char **fields)
{
    size_t none = reader->shares->group_count;
    size_t depth = strspn(fields[0], " ");
    const char *name = fields[0] + depth;
    bool takes_parents = strcmp(fields[2], "parent") == 0;
    if (depth <= reader->open_depth)
        reader->open_group = none;
    if (reader->open_group != none && !takes_parents) {
        struct group_association *open = &reader->associations[reader->open_group];
        if (*fields[1] && depth == reader->open_depth + 1)
            open->users_apart++;
        else
            open->apart_below++;
    }
    if (*fields[1])
        return;
    size_t group = find_group(reader->shares, name);
    if (group != none) {
        reader->open_group = group;
        reader->open_depth = depth;
        reader->associations[group] = (struct group_association){
            .found = true,
            .nested = depth > 1,
            .share = takes_parents ? UNSET : read_count(reader, fields[2], UINT32_MAX),
        };
        reader->use->groups[group].past_use = read_count(reader, fields[3], USE_MAX);
    }
    if (reader->open_group != none) {
        reader->accounts =
            array_grow(reader->accounts, reader->account_count, sizeof(*reader->accounts));
        reader->accounts[reader->account_count++] =
            (struct group_account){string_copy(name, strlen(name)), reader->open_group};
    }
}

static int compare_accounts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static struct group_use *group_of(const struct use_reader *reader, const char *name)
{
    const struct group_account *account = NULL;
    if (reader->account_count > 0)
        account = bsearch(&name, reader->accounts, reader->account_count, sizeof(*account),
                          compare_accounts);
    size_t index = account ? account->group : find_group(reader->shares, name);
    return index < reader->shares->group_count ? &reader->use->groups[index] : &reader->use->others;
}

/* squeue says "reserved for jobs..." where the free nodes are promised to another partition's job.
 */
static bool waits_for_room(const char *reason)
{
    return list_has("None,Priority,Resources", reason) ||
           strstr(reason, "reserved for jobs in higher priority") != NULL;
}

/* squeue's fields are account, QOS, state, CPUs and reason. */
static void read_job(struct use_reader *reader, char **fields)
{
    struct group_use *group = group_of(reader, fields[0]);
    int64_t cpus = read_count(reader, fields[3], CPUS_MAX);
    if (strcmp(fields[2], "PD") != 0) {
        group->running_jobs++;
        group->used_cpus += cpus;
        return;
    }
    group->waiting_jobs++;
    if (waits_for_room(fields[4]))
        group->ready_cpus += cpus;
    const struct name_list *levels = &reader->shares->levels;
    for (size_t i = 0; i < levels->count; i++)
        group->waiting_by_level[i] += strcmp(levels->names[i], fields[1]) == 0;
}

/* In the order in which they must be read: a job's group is known from sshare's tree. */
static const struct slurm_table {
    const char *heading;
    const char *separator;
    size_t field_count;
    void (*read)(struct use_reader *reader, char **fields);
    const char *argv[9];
} tables[] = {
    {"CPUS(A/I/O/T)", "/", 4, read_cpus, {"sinfo", "-a", "-o", "%C"}},
    {"Account|User|RawShares|RawUsage",
     "|",
     4,
     read_association,
     {"sshare", "-a", "-P", "-o", "Account,User,RawShares,RawUsage"}},
    {"ACCOUNT|QOS|ST|CPUS|REASON",
     "|",
     5,
     read_job,
     {"squeue", "-a", "-r", "-t", "PD,R", "-o", "%a|%q|%t|%C|%r"}},
};

static bool open_table(struct use_reader *reader, const char *line)
{
    for (size_t i = 0; i < ARRAY_LENGTH(tables); i++) {
        if (strcmp(line, tables[i].heading) != 0)
            continue;
        if (reader->tables_seen >> i)
            slurm_reject(reader->stream,
                         "the output of %s is repeated or out of order; see resplan shares --help",
                         tables[i].argv[0]);
        reader->table = &tables[i];
        reader->tables_seen |= 1U << i;
        if (reader->account_count > 0)
            qsort(reader->accounts, reader->account_count, sizeof(*reader->accounts),
                  compare_accounts);
        return true;
    }
    return false;
}

static void read_line(struct use_reader *reader, char *line)
{
    /* With -M, Slurm's commands name the cluster first. */
    if (!*line || strncmp(line, "CLUSTER: ", strlen("CLUSTER: ")) == 0 || open_table(reader, line))
        return;
    const struct slurm_table *table = reader->table;
    if (!table) {
        drift_read_config_line(&reader->drift, line);
        return;
    }
    char *fields[FIELDS_MAX];
    for (size_t i = 0; i + 1 < table->field_count; i++)
        fields[i] = strsep(&line, table->separator);
    fields[table->field_count - 1] = line;
    if (line)
        table->read(reader, fields);
    else
        slurm_reject(reader->stream, "this is not a row of %s", table->heading);
}

static bool read_output(struct use_reader *reader, const struct slurm_source *source,
                        const char *const *argv, struct failure *failure)
{
    reader->stream = slurm_open(source, argv, failure);
    if (!reader->stream)
        return false;
    for (char *line; (line = slurm_line(reader->stream));)
        read_line(reader, line);
    return slurm_close(reader->stream, failure);
}

static bool read_outputs(struct use_reader *reader, const struct slurm_source *source,
                         struct failure *failure)
{
    static const char *const show_config[] = {"scontrol", "show", "config", NULL};
    if (!read_output(reader, source, show_config, failure))
        return false;
    for (size_t i = 0; i < ARRAY_LENGTH(tables); i++) {
        if (!source->from && !read_output(reader, source, tables[i].argv, failure))
            return false;
        if (!(reader->tables_seen & (1U << i)))
            return fail(failure, OUTCOME_ERROR, source->from ? "bad_input" : "slurm_failed",
                        "The output of %s, with the heading %s, is missing. See: resplan shares "
                        "--help",
                        tables[i].argv[0], tables[i].heading);
    }
    return true;
}

/* Rounding the running total, not each part, makes the parts add up. */
static void entitle(struct cluster_use *use, const struct shares *shares)
{
    int64_t shares_so_far = 0;
    int64_t cpus_so_far = 0;
    for (size_t i = 0; i < shares->group_count; i++) {
        shares_so_far += shares->groups[i].share;
        int64_t cpus = divide_down(use->cpus * shares_so_far + shares->total / 2, shares->total);
        use->groups[i].entitled_cpus = cpus - cpus_so_far;
        cpus_so_far = cpus;
    }
}

bool cluster_use_read(struct cluster_use *use, const struct shares *shares,
                      const struct slurm_source *source, struct failure *failure)
{
    size_t count = shares->group_count;
    *use = (struct cluster_use){.groups = allocate(count, sizeof(*use->groups))};
    struct use_reader reader = {
        .shares = shares,
        .use = use,
        .drift = {.wanted = shares_conf_settings(shares)},
        .associations = allocate(count, sizeof(*reader.associations)),
        .open_group = count,
    };
    if (!read_outputs(&reader, source, failure))
        return false;
    entitle(use, shares);
    drift_warn_of_conf(&use->warnings, &reader.drift);
    for (size_t i = 0; i < count; i++)
        drift_warn_of_account(&use->warnings, &shares->groups[i], &reader.associations[i]);
    return true;
}

int64_t group_borrowed_cpus(const struct group_use *group)
{
    return count_max(group->used_cpus - group->entitled_cpus, 0);
}

int64_t group_owed_cpus(const struct group_use *group)
{
    return count_min(count_max(group->entitled_cpus - group->used_cpus, 0), group->ready_cpus);
}
