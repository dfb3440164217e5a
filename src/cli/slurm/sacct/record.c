/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/slurm/sacct/record.h"

#include "cli/slurm/sacct/values.h"
#include "core/count.h"

#include <string.h>
#include <strings.h>

enum kind {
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
    enum kind kind;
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
    enum kind kind = columns[column].kind;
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
        return sacct_read_tres(value, kind == KIND_USAGE, member);
    case KIND_COUNT:
        return sacct_read_count(value, member);
    case KIND_MEMORY:
        return sacct_read_memory(value, member);
    case KIND_ASKED_MEMORY:
        return sacct_read_asked_memory(value, member);
    case KIND_LIMIT:
        return sacct_read_limit(value, column == COLUMN_TIME_LIMIT_RAW, member);
    case KIND_DURATION:
        return sacct_read_duration(value, member);
    case KIND_MOMENT:
        return sacct_read_moment(value, member);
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
