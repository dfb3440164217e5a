/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A plan's reasons, held as data. note.c alone turns them into words. */
#ifndef RESPLAN_CORE_NOTE_H
#define RESPLAN_CORE_NOTE_H

#include "core/text.h"

/* No note's text is longer. */
#define NOTE_TEXT_MAX 1024
#define NOTES_MAX 24

enum note_level {
    LEVEL_CHANGE,
    LEVEL_WARNING,
    LEVEL_ADVICE,
    LEVEL_ERROR,
};

enum note_code {
    NOTE_UNMANAGED,
    NOTE_EXEMPT,

    /* Where the job goes */
    NOTE_REDIRECT_PER_CPU,
    NOTE_REDIRECT_PER_NODE,
    NOTE_OVERFLOWED,
    NOTE_PARTITION_CHANGED,
    NOTE_PARTITIONS_DROPPED,
    NOTE_PREFER_REQUIRED,
    NOTE_STAYS_NAMED_NODES,
    NOTE_STAYS_NO_FIT,
    NOTE_RESERVATION_DECIDES,
    NOTE_BEYOND_LIMIT,
    NOTE_LEFT_TO_SLURM,
    NOTE_FEATURE_ADDED,
    NOTE_STEERED,
    NOTE_MAY_STRAY,
    NOTE_MAY_BE_LEANER,
    NOTE_NODES_DIFFER,

    /* What it gets */
    NOTE_DEFAULT_MEMORY,
    NOTE_SITE_MEMORY,
    NOTE_SITE_CPUS,
    NOTE_WHOLE_NODES_ONLY,
    NOTE_WHOLE_CORES,
    NOTE_SLURM_DECIDES,
    NOTE_RAISED_FOR_NODE,
    NOTE_RAISED_FOR_UNIT,
    NOTE_TASKS_ALIKE,
    NOTE_EVEN_PLACES,
    NOTE_NODES_PINNED,
    NOTE_NODES_FLOORED,
    NOTE_WHOLE_NODE_ASKED,
    NOTE_WHOLE_NODE_NEEDED,
    NOTE_PAYS_ALL_IT_CAN,
    NOTE_KEEPS_ITS_NODES,
    NOTE_MEMORY_FILLED,
    NOTE_MEMORY_FOLLOWS_RAISE,
    NOTE_MEMORY_NOT_FILLED,
    NOTE_MEMORY_RESTATED,
    NOTE_WHOLE_NODE_STEPS,
    NOTE_SPREAD_JOB_DROPPED,

    /* Warnings */
    NOTE_UNUSUAL,
    NOTE_CAPPED_AT_NODE,
    NOTE_CAPPED_AT_RATIO,
    NOTE_IDLE_PLACES,
    NOTE_ALL_GPUS_HELD,
    NOTE_STRANDS_GPUS,
    NOTE_ASKS_NO_GPU,
    NOTE_MANY_CPUS_A_GPU,
    NOTE_STEPS_MAY_SUFFER,
    NOTE_STEPS_SHARE_MEMORY,
    NOTE_STEP_KEEPS_CPUS,
    NOTE_SRUN_NEEDS_COUNT,
    NOTE_COMPONENTS_MIX_MEMORY,

    /* Why a type cannot run a job, in the order of the checks. A type that fails a later one comes
     * closer to running it. */
    NOTE_NO_FIT,
    NOTE_NO_GPUS,
    NOTE_TOO_MANY_GPUS,
    NOTE_TOO_MANY_OF_MODEL,
    NOTE_TOO_MANY_RESOURCES,
    NOTE_TOO_MUCH_MEMORY,
    NOTE_TOO_MUCH_GPU_MEMORY,
    NOTE_EXCLUSIVE_BEYOND_LIMIT,
    NOTE_TASK_TOO_WIDE,
    NOTE_TOO_MANY_CPUS,
    NOTE_BEYOND_CPU_LIMIT,
    NOTE_TOO_MANY_TASKS,
    NOTE_TOO_MANY_NODES,
    NOTE_TOO_MUCH_CPU_MEMORY,

    /* Other refusals */
    NOTE_TYPE_HAS_NO_GPUS,
    NOTE_TYPE_LACKS_MODEL,
    NOTE_PARTITION_LACKS_GPUS,
    NOTE_UNREACHABLE,
    NOTE_COUNTED_CONSTRAINT,
    NOTE_TOO_LONG,
    NOTE_TWO_MEMORY_OPTIONS,
    NOTE_GPU_OPTION_WITHOUT_GPUS,
    NOTE_ZERO_GPU_MEMORY,
    NOTE_ABOVE_RATIO,
    NOTE_UNUSUAL_DOES_NOT_FIT,
    NOTE_TOO_MANY_CPUS_A_GPU,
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

/* A note has the fields that its sentence in note.c names. Its strings are borrowed. */
struct note {
    enum note_code code;
    const char *type;      /* the node type that it is about, or NULL where there are several */
    const char *partition; /* that has those several */
    const char *name;      /* an option, a partition, a feature or the like */
    const char *unit;      /* what CPUs or memory are counted by: "task", "GPU", "node" */
    const char *instead;   /* what to write */
    int64_t asked;
    int64_t given;
    int64_t limit;
    int64_t each; /* for one unit */
    int64_t nodes;
    int64_t gpus;
    int64_t asked_mib;
    int64_t given_mib;
    int64_t limit_mib;
    int64_t each_mib;
};

#define NOTE(...) ((struct note){.code = __VA_ARGS__})

struct notes {
    struct note items[NOTES_MAX];
    size_t count;
};

void notes_add(struct notes *notes, struct note note);

/* Leaves the refusal as the only note. Returns false, for the caller to pass on. */
bool notes_refuse(struct notes *notes, struct note refusal);

enum note_level note_level(const struct note *note);
enum note_subject note_subject(const struct note *note);

/* Whether the user is told at submission. Other notes only explain a preview. */
bool note_is_announced(const struct note *note);

/* The name that JSON uses: "cpus_raised". */
const char *note_code_name(const struct note *note);

/* Adds whole sentences on one line, safe to print. */
void note_describe(const struct note *note, struct text *text);

#endif
