/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/shares/use.h"

#include "cli/cmd/shares/drift.h"
#include "cli/util/list.h"
#include "cli/util/memory.h"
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

struct parser {
    const struct shares *shares;
    struct cluster_use *use;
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

static int64_t read_count(struct parser *parser, const char *text, int64_t most)
{
    char *rest;
    int64_t number = strtoll(text, &rest, 10);
    if (rest != text && !*rest && number >= 0 && number <= most)
        return number;
    slurm_reject(parser->stream, "'%.50s' is not a number that Slurm prints here", text);
    return 0;
}

/* Allocated, idle, other, total. */
static void read_cpus(struct parser *parser, char **fields)
{
    parser->use->cpus =
        read_count(parser, fields[0], CPUS_MAX) + read_count(parser, fields[1], CPUS_MAX);
}

static size_t find_group(const struct shares *shares, const char *name)
{
    size_t index = 0;
    while (index < shares->group_count && strcmp(shares->groups[index].name, name) != 0)
        index++;
    return index;
}

/* Account, user, shares, use. The rows are a tree, indented by a space a level. */
static void read_association(struct parser *parser, char **fields)
{
    size_t none = parser->shares->group_count;
    size_t depth = strspn(fields[0], " ");
    const char *name = fields[0] + depth;
    bool takes_parents = strcmp(fields[2], "parent") == 0;
    if (depth <= parser->open_depth)
        parser->open_group = none;
    if (parser->open_group != none && !takes_parents) {
        struct association *open = &parser->associations[parser->open_group];
        if (*fields[1] && depth == parser->open_depth + 1)
            open->users_apart++;
        else
            open->apart_below++;
    }
    if (*fields[1])
        return;
    size_t group = find_group(parser->shares, name);
    if (group != none) {
        parser->open_group = group;
        parser->open_depth = depth;
        parser->associations[group] = (struct association){
            .found = true,
            .nested = depth > 1,
            .share = takes_parents ? UNSET : read_count(parser, fields[2], UINT32_MAX),
        };
        parser->use->groups[group].past_use = read_count(parser, fields[3], USE_MAX);
    }
    if (parser->open_group != none) {
        parser->accounts =
            array_grow(parser->accounts, parser->account_count, sizeof(*parser->accounts));
        parser->accounts[parser->account_count++] =
            (struct account){string_copy(name, strlen(name)), parser->open_group};
    }
}

static int compare_accounts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static struct group_use *group_of(const struct parser *parser, const char *name)
{
    const struct account *account = NULL;
    if (parser->account_count > 0)
        account = bsearch(&name, parser->accounts, parser->account_count, sizeof(*account),
                          compare_accounts);
    size_t index = account ? account->group : find_group(parser->shares, name);
    return index < parser->shares->group_count ? &parser->use->groups[index] : &parser->use->others;
}

/* The last is how squeue shows a job whose partition's free nodes are promised to another. */
static bool waits_for_room(const char *reason)
{
    return list_has("None,Priority,Resources", reason) ||
           strstr(reason, "reserved for jobs in higher priority") != NULL;
}

/* Account, QOS, state, CPUs, reason. */
static void read_job(struct parser *parser, char **fields)
{
    struct group_use *group = group_of(parser, fields[0]);
    int64_t cpus = read_count(parser, fields[3], CPUS_MAX);
    if (strcmp(fields[2], "PD") != 0) {
        group->running_jobs++;
        group->used_cpus += cpus;
        return;
    }
    group->waiting_jobs++;
    if (waits_for_room(fields[4]))
        group->ready_cpus += cpus;
    const struct name_list *levels = &parser->shares->levels;
    for (size_t i = 0; i < levels->count; i++)
        group->waiting_by_level[i] += strcmp(levels->names[i], fields[1]) == 0;
}

/* In the order in which they must be read: a job's group is known from sshare's tree. */
static const struct table {
    const char *heading;
    const char *separator;
    size_t field_count;
    void (*read)(struct parser *parser, char **fields);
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

static bool open_table(struct parser *parser, const char *line)
{
    for (size_t i = 0; i < ARRAY_LENGTH(tables); i++) {
        if (strcmp(line, tables[i].heading) != 0)
            continue;
        if (parser->tables_seen >> i)
            slurm_reject(parser->stream,
                         "the output of %s is repeated or out of order; see resplan shares --help",
                         tables[i].argv[0]);
        parser->table = &tables[i];
        parser->tables_seen |= 1U << i;
        if (parser->account_count > 0)
            qsort(parser->accounts, parser->account_count, sizeof(*parser->accounts),
                  compare_accounts);
        return true;
    }
    return false;
}

static void read_line(struct parser *parser, char *line)
{
    /* With -M, Slurm's commands name the cluster first. */
    if (!*line || strncmp(line, "CLUSTER: ", strlen("CLUSTER: ")) == 0 || open_table(parser, line))
        return;
    const struct table *table = parser->table;
    if (!table) {
        drift_read_config_line(&parser->drift, line);
        return;
    }
    char *fields[FIELDS_MAX];
    for (size_t i = 0; i + 1 < table->field_count; i++)
        fields[i] = strsep(&line, table->separator);
    fields[table->field_count - 1] = line;
    if (line)
        table->read(parser, fields);
    else
        slurm_reject(parser->stream, "this is not a row of %s", table->heading);
}

static bool read_output(struct parser *parser, const struct slurm_source *source,
                        const char *const *argv, struct failure *failure)
{
    parser->stream = slurm_open(source, argv, failure);
    if (!parser->stream)
        return false;
    for (char *line; (line = slurm_line(parser->stream));)
        read_line(parser, line);
    return slurm_close(parser->stream, failure);
}

static bool read_outputs(struct parser *parser, const struct slurm_source *source,
                         struct failure *failure)
{
    static const char *const show_config[] = {"scontrol", "show", "config", NULL};
    if (!read_output(parser, source, show_config, failure))
        return false;
    for (size_t i = 0; i < ARRAY_LENGTH(tables); i++) {
        if (!source->from && !read_output(parser, source, tables[i].argv, failure))
            return false;
        if (!(parser->tables_seen & (1U << i)))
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
    struct parser parser = {
        .shares = shares,
        .use = use,
        .drift = {.wanted = shares_conf_settings(shares)},
        .associations = allocate(count, sizeof(*parser.associations)),
        .open_group = count,
    };
    if (!read_outputs(&parser, source, failure))
        return false;
    entitle(use, shares);
    drift_warn_of_conf(&use->warnings, &parser.drift);
    for (size_t i = 0; i < count; i++)
        drift_warn_of_account(&use->warnings, &shares->groups[i], &parser.associations[i]);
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
