/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job or a step as sacct prints it, and the columns that resplan reads. */
#ifndef RESPLAN_CLI_SLURM_SACCT_RECORD_H
#define RESPLAN_CLI_SLURM_SACCT_RECORD_H

#include "cli/slurm/values.h"
#include "core/policy.h"

/* What was asked or held in all. Each figure may be UNSET. */
struct totals {
    int64_t cpus;
    int64_t memory_mib;
    int64_t nodes;
    int64_t gpus;
    int64_t gpu_percent; /* this and the next are in lists of usage only; each busy GPU adds 100 */
    int64_t gpu_mib;
    char gpu_model[POLICY_NAME_MAX + 1]; /* empty for none */
};

/* ReqMem, which before Slurm 21.08 ends in "c" for each CPU or "n" for each node. */
struct asked_memory {
    int64_t mib;
    char each; /* that letter, or NUL for a total */
};

/* Where a column is blank or absent, its number is UNSET and its string NULL. */
struct sacct_record {
    const char *id;   /* never NULL: "7", "7_2", "7_[3-9]", "7+1"; for a step, without its suffix */
    const char *step; /* "batch", "0"; NULL for a job */
    const char *raw_id;
    const char *cluster;
    const char *state;
    const char *partition;
    const char *name;
    const char *account;
    const char *user;
    const char *qos;
    const char *reservation;
    const char *constraint;
    const char *node_list;
    const char *exit_code; /* "3:0": the status, and the signal */
    const char *submit_line;
    const char *admin_comment;
    struct totals requested;
    struct totals held;
    struct totals used;          /* the peaks of a step's tasks, added up */
    struct asked_memory req_mem; /* stands in for the memory of ReqTRES */
    int64_t limit_minutes;
    int64_t elapsed_seconds;
    int64_t cpu_seconds;
    int64_t start; /* this and the next serve only to put times in order */
    int64_t end;
    int64_t tasks;
    int64_t task_peak_mib; /* of the largest task */
};

enum column {
    COLUMN_JOB_ID,
    COLUMN_JOB_ID_RAW,
    COLUMN_CLUSTER,
    COLUMN_STATE,
    COLUMN_PARTITION,
    COLUMN_JOB_NAME,
    COLUMN_ACCOUNT,
    COLUMN_USER,
    COLUMN_QOS,
    COLUMN_RESERVATION,
    COLUMN_CONSTRAINTS,
    COLUMN_NODE_LIST,
    COLUMN_EXIT_CODE,
    COLUMN_SUBMIT_LINE,
    COLUMN_ADMIN_COMMENT,
    COLUMN_REQ_TRES,
    COLUMN_REQ_CPUS,
    COLUMN_REQ_MEM,
    COLUMN_REQ_NODES,
    COLUMN_ALLOC_TRES,
    COLUMN_ALLOC_CPUS,
    COLUMN_NCPUS,
    COLUMN_ALLOC_NODES,
    COLUMN_NNODES,
    COLUMN_ELAPSED_RAW,
    COLUMN_ELAPSED,
    COLUMN_TIME_LIMIT_RAW,
    COLUMN_TIME_LIMIT,
    COLUMN_TOTAL_CPU,
    COLUMN_START,
    COLUMN_END,
    COLUMN_NTASKS,
    COLUMN_MAX_RSS,
    COLUMN_TRES_USAGE,
    COLUMN_COUNT,
    COLUMN_OTHER_TEXT, /* of no use here, but it can hold anything */
    COLUMN_OTHER,
};

#define COLUMN_BIT(column) (UINT64_C(1) << (column))

/* "7", "7_2.batch", "7_[3-9%2]", "7+1.0". */
bool sacct_is_id(const char *text);

/* By its name in the header, in any case. */
enum column column_find(const char *name);
const char *column_name(enum column column);

/* Whether users or admins write the value, so that it can hold the delimiter or a line break. */
bool column_is_free_text(enum column column);

void sacct_record_clear(struct sacct_record *record);

/* Stores a value, which the record borrows. False if sacct prints no such thing in that column. */
bool sacct_record_set(struct sacct_record *record, enum column column, const char *value);

/* Call once the values are set. Parts the ids, which must be writable, from their step's suffix. */
void sacct_record_finish(struct sacct_record *record);

#endif
