/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a plan changes in Slurm's description of a job. */
#ifndef RESPLAN_JOB_SUBMIT_JOB_EDIT_H
#define RESPLAN_JOB_SUBMIT_JOB_EDIT_H

#include "core/plan.h"
#include "job_submit/facts.h"

/* The most that job_edit_prepare stores. */
#define JOB_EDIT_MAX (3 * PLAN_STRING_MAX)

struct job_edit {
    struct job_numbers numbers; /* as they are to be */
    uint16_t changed_strings;   /* bits by enum job_string, for which the last fields hold */
    uint64_t flags;             /* to add to bitflags */
    const char *partition;
    const char *features;
    const char *prefer;
    /* For tres.h. */
    int64_t cpus_per_task;
    int64_t cpus_per_gpu;
    int64_t mem_per_gpu_mib;
};

/* `asked` is the facts' request. */
void job_edit_prepare(struct job_edit *edit, const struct job_facts *facts,
                      const struct request *asked, const struct plan *plan, struct text *store);

/* The job must have the facts that the edit was prepared for. This frees strings that they borrow.
 */
void job_edit_apply(const struct job_edit *edit, job_desc_msg_t *job);

/* pn_min_memory for a planned request that has memory by the node or by the CPU. */
uint64_t job_edit_memory(const struct request *planned);

#endif
