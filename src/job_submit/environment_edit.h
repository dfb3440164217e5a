/* SPDX-License-Identifier: GPL-2.0-or-later */
/* srun takes its options from the job's environment, so that has to tell the same story as the job.
 * This works out what a plan changes there; environment.h makes the changes. */
#ifndef RESPLAN_JOB_SUBMIT_ENVIRONMENT_EDIT_H
#define RESPLAN_JOB_SUBMIT_ENVIRONMENT_EDIT_H

#include "core/request.h"
#include "core/text.h"
#include "job_submit/variables.h"

/* The most that environment_edit_prepare stores: each entry, and each again in the record. */
#define ENVIRONMENT_EDIT_MAX (2 * VARIABLE_COUNT * VARIABLE_ENTRY_MAX)

struct environment_edit {
    uint64_t marks;   /* of the entries that may have to go or change */
    enum scope scope; /* of this job's own variables, to which the bits below refer */
    unsigned own;     /* that sbatch has set for an option which still holds */
    unsigned changed; /* that go, or give way to an added entry; TRES_PER_TASK is edited */
    unsigned added_count;
    const char *added; /* entries, one after another */
    int64_t tres_cpus; /* for TRES_PER_TASK; UNSET removes its CPUs */
    /* For a first component with memory by the node or the CPU: the variable of that kind. */
    const char *first_memory;
};

/* Reads only the numbers of the two requests. */
void environment_edit_prepare(struct environment_edit *edit, const struct request *asked,
                              const struct request *planned, struct text *store);

#endif
