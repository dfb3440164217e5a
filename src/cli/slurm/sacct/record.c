/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The columns that resplan reads, and the kind of value in each, with or without --noconvert. */
#include "cli/slurm/sacct/record.h"
#include "cli/util/format.h"
#include "cli/util/list.h"
#include "core/count.h"
#include "core/syntax/size.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define TYPED_GPU "gres/gpu:"
#define DIGITS "0123456789"
#define VALUE_MAX 32

/* False if there are no digits to move *text past. */
static bool skip_digits(const char **text)
{
    size_t length = strspn(*text, DIGITS);
    *text += length;
    return length > 0;
}

bool sacct_is_id(const char *text)
{
    if (!skip_digits(&text))
        return false;
    if (text[0] == '_' && text[1] == '[')
        return true;
    if (*text == '_' || *text == '+') {
        text++;
        if (!skip_digits(&text))
            return false;
    }
    return !*text || (*text == '.' && text[1]);
}

/* "5120M", "1.50G", or a number of bytes. Rounds up. Leaves *mib alone for sacct's "0?". */
static bool read_memory(const char *text, int64_t *mib)
{
    char *rest;
    int64_t number = strtoll(text, &rest, 10);
    if (!isdigit((unsigned char)*text) || number == INT64_MAX)
        return false;
    if (!*rest) {
        *mib = divide_up(number, INT64_C(1) << 20);
        return true;
    }
    if (strcmp(rest, "?") == 0)
        return true;
    enum size_status status = size_parse(text, mib);
    return status == SIZE_OK || status == SIZE_INEXACT;
}

static bool read_asked_memory(const char *text, struct asked_memory *memory)
{
    char size[VALUE_MAX];
    size_t length = strlen(text);
    if (length >= sizeof(size))
        return false;
    memcpy(size, text, length + 1);
    if (strchr("cn", size[length - 1])) {
        memory->each = size[length - 1];
        size[length - 1] = '\0';
    }
    return read_memory(size, &memory->mib);
}

/* A data frame saves a column of counts that has blanks as "4.0". */
static bool read_count(const char *text, int64_t *count)
{
    size_t digits = strspn(text, DIGITS);
    if (strcmp(text + digits, ".0") == 0)
        text = string_copy(text, digits);
    return slurm_read_count(text, count);
}

/* A duration, or with `raw` a number of minutes. Leaves *minutes alone where there is no figure. */
static bool read_limit(const char *text, bool raw, int64_t *minutes)
{
    if (list_has("UNLIMITED,Partition_Limit,INVALID", text))
        return true;
    if (raw)
        return read_count(text, minutes);
    *minutes = slurm_limit_minutes(text);
    return is_set(*minutes) && *minutes <= SLURM_COUNT_MAX;
}

static bool is_named(struct item name, const char *wanted)
{
    return name.length == strlen(wanted) && memcmp(name.text, wanted, name.length) == 0;
}

static bool read_entry(struct item name, const char *value, bool usage, struct totals *totals)
{
    if (is_named(name, "mem"))
        return read_memory(value, &totals->memory_mib);
    if (usage && is_named(name, "gres/gpumem")) {
        /* A GPU that cannot be measured may show more than any size, which review sets aside. */
        if (!read_memory(value, &totals->gpu_mib))
            totals->gpu_mib = INT64_MAX;
        return true;
    }
    if (usage)
        return !is_named(name, "gres/gpuutil") || slurm_read_count(value, &totals->gpu_percent);
    if (is_named(name, "cpu"))
        return slurm_read_count(value, &totals->cpus);
    if (is_named(name, "node"))
        return slurm_read_count(value, &totals->nodes);
    if (is_named(name, "gres/gpu"))
        return slurm_read_count(value, &totals->gpus);
    size_t prefix = strlen(TYPED_GPU);
    if (name.length <= prefix || memcmp(name.text, TYPED_GPU, prefix) != 0)
        return true;
    snprintf(totals->gpu_model, sizeof(totals->gpu_model), "%.*s", (int)(name.length - prefix),
             name.text + prefix);
    /* The count of all models wins over that of one, where the site records it. */
    return is_set(totals->gpus) || slurm_read_count(value, &totals->gpus);
}

/* Sets the figures that a TRES list has. In a list of `usage`, cpu is a time and is not read. */
static bool read_totals(const char *text, bool usage, struct totals *totals)
{
    if (strpbrk(text, " \n"))
        return false;
    for (struct tres_text entry; tres_split(&text, &entry);) {
        char value[VALUE_MAX] = "";
        if (entry.name.length == 0 || entry.value.length >= sizeof(value))
            return false;
        memcpy(value, entry.value.text, entry.value.length);
        if (!read_entry(entry.name, value, usage, totals))
            return false;
    }
    return true;
}

enum column_kind {
    KIND_ID,
    KIND_WORD,
    KIND_TEXT,
    KIND_TRES,
    KIND_USAGE,
    KIND_COUNT,
    KIND_MEMORY,
    KIND_ASKED_MEMORY,
    KIND_DURATION,
    KIND_LIMIT,
    KIND_MOMENT,
};

#define NO_TOTALS                                                                                  \
    {                                                                                              \
        UNSET, UNSET, UNSET, UNSET, UNSET, UNSET, ""                                               \
    }
#define AT(member) offsetof(struct sacct_record, member)

static const struct {
    const char *name;
    enum column_kind kind;
    size_t offset;
} columns[COLUMN_COUNT] = {
    [COLUMN_JOB_ID] = {"JobID", KIND_ID, AT(id)},
    [COLUMN_JOB_ID_RAW] = {"JobIDRaw", KIND_ID, AT(raw_id)},
    [COLUMN_CLUSTER] = {"Cluster", KIND_WORD, AT(cluster)},
    [COLUMN_STATE] = {"State", KIND_WORD, AT(state)},
    [COLUMN_PARTITION] = {"Partition", KIND_WORD, AT(partition)},
    [COLUMN_JOB_NAME] = {"JobName", KIND_TEXT, AT(name)},
    [COLUMN_ACCOUNT] = {"Account", KIND_WORD, AT(account)},
    [COLUMN_USER] = {"User", KIND_WORD, AT(user)},
    [COLUMN_QOS] = {"QOS", KIND_WORD, AT(qos)},
    [COLUMN_RESERVATION] = {"Reservation", KIND_WORD, AT(reservation)},
    [COLUMN_CONSTRAINTS] = {"Constraints", KIND_TEXT, AT(constraint)},
    [COLUMN_NODE_LIST] = {"NodeList", KIND_WORD, AT(node_list)},
    [COLUMN_EXIT_CODE] = {"ExitCode", KIND_WORD, AT(exit_code)},
    [COLUMN_SUBMIT_LINE] = {"SubmitLine", KIND_TEXT, AT(submit_line)},
    [COLUMN_ADMIN_COMMENT] = {"AdminComment", KIND_TEXT, AT(admin_comment)},
    [COLUMN_REQ_TRES] = {"ReqTRES", KIND_TRES, AT(requested)},
    [COLUMN_REQ_CPUS] = {"ReqCPUS", KIND_COUNT, AT(requested.cpus)},
    [COLUMN_REQ_MEM] = {"ReqMem", KIND_ASKED_MEMORY, AT(req_mem)},
    [COLUMN_REQ_NODES] = {"ReqNodes", KIND_COUNT, AT(requested.nodes)},
    [COLUMN_ALLOC_TRES] = {"AllocTRES", KIND_TRES, AT(held)},
    [COLUMN_ALLOC_CPUS] = {"AllocCPUS", KIND_COUNT, AT(held.cpus)},
    [COLUMN_NCPUS] = {"NCPUS", KIND_COUNT, AT(held.cpus)},
    [COLUMN_ALLOC_NODES] = {"AllocNodes", KIND_COUNT, AT(held.nodes)},
    [COLUMN_NNODES] = {"NNodes", KIND_COUNT, AT(held.nodes)},
    [COLUMN_ELAPSED_RAW] = {"ElapsedRaw", KIND_COUNT, AT(elapsed_seconds)},
    [COLUMN_ELAPSED] = {"Elapsed", KIND_DURATION, AT(elapsed_seconds)},
    [COLUMN_TIME_LIMIT_RAW] = {"TimelimitRaw", KIND_LIMIT, AT(limit_minutes)},
    [COLUMN_TIME_LIMIT] = {"Timelimit", KIND_LIMIT, AT(limit_minutes)},
    [COLUMN_TOTAL_CPU] = {"TotalCPU", KIND_DURATION, AT(cpu_seconds)},
    [COLUMN_START] = {"Start", KIND_MOMENT, AT(start)},
    [COLUMN_END] = {"End", KIND_MOMENT, AT(end)},
    [COLUMN_NTASKS] = {"NTasks", KIND_COUNT, AT(tasks)},
    [COLUMN_MAX_RSS] = {"MaxRSS", KIND_MEMORY, AT(task_peak_mib)},
    [COLUMN_TRES_USAGE] = {"TRESUsageInTot", KIND_USAGE, AT(used)},
};

static const char *const other_texts[] = {"Comment", "Container",     "Extra",
                                          "StdErr",  "StdIn",         "StdOut",
                                          "WCKey",   "SystemComment", "WorkDir"};

enum column column_find(const char *name)
{
    for (enum column column = 0; column < COLUMN_COUNT; column++) {
        if (strcasecmp(name, columns[column].name) == 0)
            return column;
    }
    for (size_t i = 0; i < ARRAY_LENGTH(other_texts); i++) {
        if (strcasecmp(name, other_texts[i]) == 0)
            return COLUMN_OTHER_TEXT;
    }
    return COLUMN_OTHER;
}

const char *column_name(enum column column)
{
    return column < COLUMN_COUNT ? columns[column].name : "another column";
}

bool column_is_free_text(enum column column)
{
    return column < COLUMN_COUNT ? columns[column].kind == KIND_TEXT : column == COLUMN_OTHER_TEXT;
}

void sacct_record_clear(struct sacct_record *record)
{
    static const struct sacct_record blank = {
        .requested = NO_TOTALS,
        .held = NO_TOTALS,
        .used = NO_TOTALS,
        .req_mem.mib = UNSET,
        .limit_minutes = UNSET,
        .elapsed_seconds = UNSET,
        .cpu_seconds = UNSET,
        .start = UNSET,
        .end = UNSET,
        .tasks = UNSET,
        .task_peak_mib = UNSET,
    };
    *record = blank;
}

bool sacct_record_set(struct sacct_record *record, enum column column, const char *value)
{
    if (column >= COLUMN_COUNT)
        return column == COLUMN_OTHER_TEXT || !strchr(value, '\n');
    enum column_kind kind = columns[column].kind;
    if (!*value)
        return kind != KIND_ID && kind != KIND_DURATION && kind != KIND_MOMENT &&
               column != COLUMN_ELAPSED_RAW;
    void *member = (char *)record + columns[column].offset;
    switch (kind) {
    case KIND_ID:
    case KIND_WORD:
    case KIND_TEXT:
        *(const char **)member = value;
        return kind == KIND_TEXT ||
               (!strchr(value, '\n') && (kind == KIND_WORD || sacct_is_id(value)));
    case KIND_TRES:
    case KIND_USAGE:
        return read_totals(value, kind == KIND_USAGE, member);
    case KIND_COUNT:
        return read_count(value, member);
    case KIND_MEMORY:
        return read_memory(value, member);
    case KIND_ASKED_MEMORY:
        return read_asked_memory(value, member);
    case KIND_LIMIT:
        return read_limit(value, column == COLUMN_TIME_LIMIT_RAW, member);
    case KIND_DURATION:
        return slurm_read_duration(value, member);
    case KIND_MOMENT:
        return slurm_read_moment(value, member);
    }
    return false;
}

static int64_t total_req_mem(const struct sacct_record *record)
{
    int64_t times = 1;
    if (record->req_mem.each == 'c')
        times = value_or(record->requested.cpus, record->held.cpus);
    else if (record->req_mem.each == 'n')
        times = value_or(record->requested.nodes, record->held.nodes);
    return is_set(times) ? count_times(record->req_mem.mib, times) : UNSET;
}

void sacct_record_finish(struct sacct_record *record)
{
    if (!is_set(record->requested.memory_mib) && is_set(record->req_mem.mib))
        record->requested.memory_mib = total_req_mem(record);
    if (!record->id)
        record->id = record->raw_id;
    /* sacct cuts a long list of an array's pending tasks short with dots. */
    char *dot = strchr(record->id, '[') ? NULL : strchr((char *)record->id, '.');
    if (dot) {
        *dot = '\0';
        record->step = dot + 1;
    }
}
