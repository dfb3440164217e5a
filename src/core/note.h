/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A plan's reasons, held as data. note.c alone turns them into words. */
#ifndef RESPLAN_CORE_NOTE_H
#define RESPLAN_CORE_NOTE_H

#include "core/policy.h"
#include "core/text.h"

#include <string.h>

/* No note's text is longer. */
#define NOTE_TEXT_MAX 1024
#define NOTE_LINES_MAX 8

enum note_level {
    LEVEL_CHANGE,
    LEVEL_WARNING,
    LEVEL_ADVICE,
    LEVEL_ERROR,
};

enum note_code {
    NOTE_UNMANAGED,
    NOTE_EXEMPT_USER,
    NOTE_EXEMPT_ACCOUNT,
    NOTE_EXEMPT_QOS,
    NOTE_EXEMPT_RESERVATION,

    /* Where the job goes */
    NOTE_REDIRECT_PER_CPU,
    NOTE_REDIRECT_PER_NODE,
    NOTE_PARTITION_CHANGED,
    NOTE_PARTITIONS_DROPPED,
    NOTE_FEATURE_ADDED,
    NOTE_PREFER_REQUIRED,
    NOTE_MAY_STRAY,
    NOTE_STEERED,
    NOTE_MAY_BE_LEANER,
    NOTE_NODES_DIFFER,
    NOTE_OVERFLOWED,
    NOTE_BEYOND_LIMIT,
    NOTE_LEFT_TO_SLURM,
    NOTE_COUNT_MAY_WAIT,
    NOTE_STAYS_NAMED_NODES,
    NOTE_STAYS_NO_FIT,
    NOTE_RESERVATION_DECIDES,
    NOTE_RESERVATION_OVERRIDDEN,

    /* What it gets */
    NOTE_DEFAULT_MEMORY,
    NOTE_SITE_MEMORY,
    NOTE_SITE_CPUS,
    NOTE_WHOLE_NODES_ONLY,
    NOTE_MEMORY_FILLED,
    NOTE_MEMORY_FOLLOWS_RAISE,
    NOTE_MEMORY_NOT_FILLED,
    NOTE_WHOLE_CORES,
    NOTE_TASKS_ALIKE,
    NOTE_CPUS_RESTATED,
    NOTE_MEMORY_RESTATED,
    NOTE_MEMORY_BY_CPU,
    NOTE_RAISED_FOR_MEMORY,
    NOTE_RAISED_FOR_TASK,
    NOTE_RAISED_FOR_GPU,
    NOTE_RAISED_FOR_MINCPUS,
    NOTE_RAISED_FOR_TASKS,
    NOTE_OVERCOMMIT_DROPPED,
    NOTE_NODES_PINNED,
    NOTE_NODES_FLOORED,
    NOTE_SPREAD_JOB_DROPPED,
    NOTE_SPREAD_JOB_TOO_THIN,
    NOTE_SLURM_DECIDES,
    NOTE_SLURM_MAY_REFUSE,
    NOTE_GPUS_SPREAD,
    NOTE_GPUS_GATHERED,
    NOTE_GPU_FOR_EACH_NODE,
    NOTE_EVEN_PLACES,
    NOTE_WHOLE_NODE_ASKED,
    NOTE_WHOLE_NODE_NEEDED,
    NOTE_PAYS_ALL_IT_CAN,
    NOTE_KEEPS_ITS_NODES,
    NOTE_WHOLE_NODE_STEPS,
    NOTE_ALL_GPUS_HELD,
    NOTE_STRANDS_GPUS,
    NOTE_ASKS_NO_GPU,
    NOTE_MANY_CPUS_A_GPU,
    NOTE_CAPPED_AT_NODE,
    NOTE_CAPPED_AT_RATIO,
    NOTE_IDLE_PLACES,
    NOTE_SRUN_NEEDS_COUNT,
    NOTE_STEP_KEEPS_CPUS,
    NOTE_STEP_GETS_LESS,
    NOTE_STEP_RUNS_COPIES,
    NOTE_STEP_MULTIPLIES_MEMORY,
    NOTE_STEP_TOO_WIDE,
    NOTE_LAUNCHER_GETS_MORE,
    NOTE_PLANE_MAY_NOT_FIT,
    NOTE_COMPONENTS_MIX_MEMORY,

    /* Refusals */
    NOTE_TOO_MUCH_MEMORY,
    NOTE_TOO_MUCH_GPU_MEMORY,
    NOTE_TOO_MUCH_CPU_MEMORY,
    NOTE_ABOVE_RATIO,
    NOTE_TASK_TOO_WIDE,
    NOTE_TOO_MANY_CPUS,
    NOTE_BEYOND_CPU_LIMIT,
    NOTE_EXCLUSIVE_BEYOND_LIMIT,
    NOTE_TOO_MANY_TASKS,
    NOTE_LISTED_TOO_OFTEN,
    NOTE_TOO_MANY_GPUS,
    NOTE_TOO_MANY_OF_MODEL,
    NOTE_TOO_MANY_CPUS_A_GPU,
    NOTE_TOO_MANY_RESOURCES,
    NOTE_TOO_MANY_NODES,
    NOTE_NO_GPUS,
    NOTE_TYPE_HAS_NO_GPUS,
    NOTE_TYPE_LACKS_MODEL,
    NOTE_PARTITION_LACKS_GPUS,
    NOTE_UNREACHABLE,
    NOTE_COUNTED_CONSTRAINT,
    NOTE_TOO_LONG,
    NOTE_TWO_MEMORY_OPTIONS,
    NOTE_GPU_OPTION_WITHOUT_GPUS,
    NOTE_ZERO_GPU_MEMORY,
    NOTE_OVERCOMMIT_WOULD_PEND,
    NOTE_NEEDS_TASK_COUNT,

    NOTE_CODE_COUNT,
};

/* What a refusal is about, for callers that have an error code for each. */
enum note_subject {
    SUBJECT_NONE,
    SUBJECT_MEMORY,
    SUBJECT_CPUS,
    SUBJECT_TASKS,
    SUBJECT_NODES,
    SUBJECT_GRES,
    SUBJECT_FEATURE,
    SUBJECT_PARTITION,
};

/* What the figures mean is given by the code's template in note.c. */
struct note {
    enum note_code code;
    const char *node_name; /* a type's, or a partition's */
    const char *name;      /* borrowed from the request or the policy; need not end in NUL */
    size_t name_length;
    int64_t figures[5];
    int lines[NOTE_LINES_MAX]; /* of the script that it is about, and then 0 */
};

/* NOTE(code, type, name or NULL, figures...) */
#define NOTE(note_code, node_type, note_name, ...)                                                 \
    note_named((struct note){.code = (note_code), .figures = {__VA_ARGS__}}, (node_type),          \
               (note_name))

static inline struct note note_named(struct note note, const struct node_type *type,
                                     const char *name)
{
    note.node_name = type ? type->name : NULL;
    note.name = name;
    note.name_length = name ? strlen(name) : 0;
    return note;
}

enum note_level note_level(const struct note *note);
enum note_subject note_subject(const struct note *note);

/* Whether the user is told at submission. Other notes only explain a preview. */
bool note_is_announced(const struct note *note);

/* The names that JSON uses: "change", "cpus_raised". */
const char *note_level_name(enum note_level level);
const char *note_code_name(const struct note *note);

/* Adds whole sentences on one line, safe to print. */
void note_describe(const struct note *note, struct text *text);

/* "standard", "high-memory", "GPU": a type's name as it reads before the word "node". */
void node_name_describe(const char *name, struct text *text);

#endif
