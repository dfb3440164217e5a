/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The variables of a job's environment that the plugin sets or drops, and how they are spelt. */
#ifndef RESPLAN_JOB_SUBMIT_VARIABLES_H
#define RESPLAN_JOB_SUBMIT_VARIABLES_H

#include <stdint.h>

#define GROUP "_HET_GROUP_"
#define OLD_GROUP "_PACK_GROUP_"

/* Set in each component of a heterogeneous job, which a copy of its record does not show. */
#define ENVIRONMENT_COMPONENT "SLURM_RESPLAN_COMPONENT"

enum variable {
    MEM_PER_GPU,
    CPUS_PER_TASK,
    SRUN_CPUS_PER_TASK,
    TRES_PER_TASK,
    CPUS_PER_GPU,
    NTASKS,
    NPROCS,
    NTASKS_PER_NODE,
    /* Ours: the entries that the plugin set, each followed by a comma. By it a job that is
     * submitted from inside this one tells them from the user's. */
    RECORD,
    COMPONENT,
    VARIABLE_COUNT,
};

/* srun reads a variable, and then the same with its component's suffix, even in a plain job. */
enum scope {
    PLAIN,
    SUFFIXED,
    OLD_SUFFIXED, /* sbatch sets both spellings; this one goes when the other changes */
    SCOPE_COUNT,
};

enum {
    VARIABLE_ENTRY_MAX = 64 /* of one whose value is a number */
};

/* An entry is a name, an ending and a value. */
extern const char *const variable_names[VARIABLE_COUNT];
extern const char *const variable_endings[SCOPE_COUNT];

static inline unsigned variable_bit(enum variable variable)
{
    return 1U << variable;
}

/* One of 64 bits by the two letters after "SLURM_", or 0 for an entry that is not Slurm's. Entries
 * of one variable have the same mark, so the marks of an environment rule out most variables. The
 * factor keeps those that sbatch always sets apart from the ones above. */
static inline uint64_t variable_mark(const char *entry)
{
    if (!entry || entry[0] != 'S' || (entry[1] != 'L' && entry[1] != 'R') || !entry[2] ||
        !entry[3] || !entry[4] || !entry[5] || !entry[6])
        return 0;
    return UINT64_C(1) << ((unsigned char)entry[6] * 20 + (unsigned char)entry[7]) % 64;
}

#endif
