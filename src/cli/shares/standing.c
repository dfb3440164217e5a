/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/shares/standing.h"

#include "cli/memory.h"
#include "cli/shares/drift.h"
#include "cli/slurm/list.h"
#include "core/count.h"

#include <stdlib.h>
#include <string.h>

/* Above any real figure, and low enough that no sum, product or percentage overflows. */
#define CPUS_MAX INT64_C(1000000000)
#define USE_MAX INT64_C(90000000000000)

#define FIELDS_MAX 5

/* An account of a group: its own, or one below it. */
struct account {
    char *name; /* first, for compare_accounts() */
    size_t group;
};

struct survey {
    const struct shares *shares;
    struct standing *standing;
    struct slurm_stream *stream;
    const struct table *table; /* the one whose rows come next, or NULL */
    unsigned tables_seen;
    struct conf_drift drift;
    struct association *associations;
    struct account *accounts;
    size_t account_count;
    size_t open_group; /* whose part of sshare's tree this is; group_count for none */
    size_t open_depth;
};

static int64_t read_count(struct survey *survey, const char *text, int64_t most)
{
    char *rest;
    int64_t number = strtoll(text, &rest, 10);
    if (rest != text && !*rest && number >= 0 && number <= most)
        return number;
    slurm_reject(survey->stream, "'%.50s' is not a number that Slurm prints here", text);
    return 0;
}

/* Allocated, idle, other, total. */
static void read_cpus(struct survey *survey, char **fields)
{
    survey->standing->cpus =
        read_count(survey, fields[0], CPUS_MAX) + read_count(survey, fields[1], CPUS_MAX);
}

static size_t find_group(const struct shares *shares, const char *name)
{
    size_t index = 0;
    while (index < shares->group_count && strcmp(shares->groups[index].name, name) != 0)
        index++;
    return index;
}

/* Account, user, shares, use. The rows are a tree, indented by a space a level. */
static void read_association(struct survey *survey, char **fields)
{
    size_t none = survey->shares->group_count;
    size_t depth = strspn(fields[0], " ");
    const char *name = fields[0] + depth;
    bool takes_parents = strcmp(fields[2], "parent") == 0;
    if (depth <= survey->open_depth)
        survey->open_group = none;
    if (survey->open_group != none && !takes_parents) {
        struct association *open = &survey->associations[survey->open_group];
        if (*fields[1] && depth == survey->open_depth + 1)
            open->users_apart++;
        else
            open->apart_below++;
    }
    if (*fields[1])
        return;
    size_t group = find_group(survey->shares, name);
    if (group != none) {
        survey->open_group = group;
        survey->open_depth = depth;
        survey->associations[group] = (struct association){
            .found = true,
            .nested = depth > 1,
            .share = takes_parents ? UNSET : read_count(survey, fields[2], UINT32_MAX),
        };
        survey->standing->groups[group].past_use = read_count(survey, fields[3], USE_MAX);
    }
    if (survey->open_group != none) {
        survey->accounts =
            array_grow(survey->accounts, survey->account_count, sizeof(*survey->accounts));
        survey->accounts[survey->account_count++] =
            (struct account){allocated(strdup(name)), survey->open_group};
    }
}

static int compare_accounts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static struct group_standing *group_of(const struct survey *survey, const char *name)
{
    const struct account *account = NULL;
    if (survey->account_count > 0)
        account = bsearch(&name, survey->accounts, survey->account_count, sizeof(*account),
                          compare_accounts);
    size_t index = account ? account->group : find_group(survey->shares, name);
    return index < survey->shares->group_count ? &survey->standing->groups[index]
                                               : &survey->standing->others;
}

/* The last is how squeue shows a job whose partition's free nodes are promised to another. */
static bool waits_for_room(const char *reason)
{
    return list_has("None,Priority,Resources", reason) ||
           strstr(reason, "reserved for jobs in higher priority") != NULL;
}

/* Account, QOS, state, CPUs, reason. */
static void read_job(struct survey *survey, char **fields)
{
    struct group_standing *group = group_of(survey, fields[0]);
    int64_t cpus = read_count(survey, fields[3], CPUS_MAX);
    if (strcmp(fields[2], "PD") != 0) {
        group->running_jobs++;
        group->used_cpus += cpus;
        return;
    }
    group->waiting_jobs++;
    if (waits_for_room(fields[4]))
        group->ready_cpus += cpus;
    const struct name_list *levels = &survey->shares->levels;
    for (size_t i = 0; i < levels->count; i++)
        group->waiting_by_level[i] += strcmp(levels->names[i], fields[1]) == 0;
}

/* In the order in which they must be read: a job's group is known from sshare's tree. */
static const struct table {
    const char *heading;
    const char *separator;
    size_t field_count;
    void (*read)(struct survey *survey, char **fields);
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

static bool open_table(struct survey *survey, const char *line)
{
    for (size_t i = 0; i < ARRAY_LENGTH(tables); i++) {
        if (strcmp(line, tables[i].heading) != 0)
            continue;
        if (survey->tables_seen >> i)
            slurm_reject(survey->stream,
                         "the output of %s is repeated or out of order; see resplan shares --help",
                         tables[i].argv[0]);
        survey->table = &tables[i];
        survey->tables_seen |= 1U << i;
        if (survey->account_count > 0)
            qsort(survey->accounts, survey->account_count, sizeof(*survey->accounts),
                  compare_accounts);
        return true;
    }
    return false;
}

static void read_line(struct survey *survey, char *line)
{
    /* With -M, Slurm's commands name the cluster first. */
    if (!*line || strncmp(line, "CLUSTER: ", strlen("CLUSTER: ")) == 0 || open_table(survey, line))
        return;
    const struct table *table = survey->table;
    if (!table) {
        drift_read_config_line(&survey->drift, line);
        return;
    }
    char *fields[FIELDS_MAX];
    for (size_t i = 0; i + 1 < table->field_count; i++)
        fields[i] = strsep(&line, table->separator);
    fields[table->field_count - 1] = line;
    if (line)
        table->read(survey, fields);
    else
        slurm_reject(survey->stream, "this is not a row of %s", table->heading);
}

static bool read_output(struct survey *survey, const struct slurm_source *source,
                        const char *const *argv, struct failure *failure)
{
    survey->stream = slurm_open(source, argv, failure);
    if (!survey->stream)
        return false;
    for (char *line; (line = slurm_line(survey->stream));)
        read_line(survey, line);
    return slurm_close(survey->stream, failure);
}

static bool read_outputs(struct survey *survey, const struct slurm_source *source,
                         struct failure *failure)
{
    static const char *const show_config[] = {"scontrol", "show", "config", NULL};
    if (!read_output(survey, source, show_config, failure))
        return false;
    for (size_t i = 0; i < ARRAY_LENGTH(tables); i++) {
        if (!source->from && !read_output(survey, source, tables[i].argv, failure))
            return false;
        if (!(survey->tables_seen & (1U << i)))
            return fail(failure, OUTCOME_ERROR, source->from ? "bad_input" : "slurm_failed",
                        "The output of %s, with the heading %s, is missing. See: resplan shares "
                        "--help",
                        tables[i].argv[0], tables[i].heading);
    }
    return true;
}

/* Rounding the running total, not each part, makes the parts add up. */
static void entitle(struct standing *standing, const struct shares *shares)
{
    int64_t shares_so_far = 0;
    int64_t cpus_so_far = 0;
    for (size_t i = 0; i < shares->group_count; i++) {
        shares_so_far += shares->groups[i].share;
        int64_t cpus =
            divide_down(standing->cpus * shares_so_far + shares->total / 2, shares->total);
        standing->groups[i].entitled_cpus = cpus - cpus_so_far;
        cpus_so_far = cpus;
    }
}

bool standing_take(struct standing *standing, const struct shares *shares,
                   const struct slurm_source *source, struct failure *failure)
{
    size_t count = shares->group_count;
    *standing = (struct standing){.groups = allocated(calloc(count, sizeof(*standing->groups)))};
    struct survey survey = {
        .shares = shares,
        .standing = standing,
        .drift = {.wanted = shares_conf_settings(shares)},
        .associations = allocated(calloc(count, sizeof(*survey.associations))),
        .open_group = count,
    };
    bool read = read_outputs(&survey, source, failure);
    if (read) {
        entitle(standing, shares);
        drift_warn_of_conf(&standing->warnings, &survey.drift);
        for (size_t i = 0; i < count; i++)
            drift_warn_of_account(&standing->warnings, &shares->groups[i], &survey.associations[i]);
    } else {
        standing_clear(standing);
    }
    for (size_t i = 0; i < survey.account_count; i++)
        free(survey.accounts[i].name);
    free(survey.accounts);
    free(survey.associations);
    return read;
}

void standing_clear(struct standing *standing)
{
    free(standing->groups);
    remarks_clear(&standing->warnings);
    *standing = (struct standing){0};
}

int64_t group_borrowed_cpus(const struct group_standing *group)
{
    return count_max(group->used_cpus - group->entitled_cpus, 0);
}

int64_t group_owed_cpus(const struct group_standing *group)
{
    return count_min(count_max(group->entitled_cpus - group->used_cpus, 0), group->ready_cpus);
}
