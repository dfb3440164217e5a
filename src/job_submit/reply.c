/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/reply.h"

#include "job_submit/hot.h"
#include "job_submit/slurmctld.h"

static const int refusal_codes[] = {
    [SUBJECT_NONE] = SLURM_ERROR,
    [SUBJECT_MEMORY] = ESLURM_INVALID_TASK_MEMORY,
    [SUBJECT_CPUS] = ESLURM_INVALID_CPU_COUNT,
    [SUBJECT_TASKS] = ESLURM_BAD_TASK_COUNT,
    [SUBJECT_NODES] = ESLURM_INVALID_NODE_COUNT,
    [SUBJECT_GRES] = ESLURM_INVALID_GRES,
    [SUBJECT_FEATURE] = ESLURM_INVALID_FEATURE,
    [SUBJECT_PARTITION] = ESLURM_INVALID_PARTITION_NAME,
};

HOT void reply_add(char **message, const char *line)
{
    if (!message)
        return;
    if (*message) {
        slurm_xstrcat(message, "\n");
        slurm_xstrcat(message, line);
    } else {
        *message = slurm_xstrdup(line);
    }
}

int reply_status(const struct plan *plan)
{
    return plan->status == PLAN_REFUSED ? refusal_codes[note_subject(&plan->notes[0])]
                                        : SLURM_SUCCESS;
}

const char *reply_prepare(const struct plan *plan, enum mode mode, struct text *store)
{
    char buffer[2 * NOTE_TEXT_MAX];
    struct text notice = text_on(buffer, sizeof(buffer));
    plan_describe_notice(plan, REPLY_PREFIX, &notice);
    if (notice.length == 0)
        return NULL;
    const char *start = text_end(store);
    if (mode == MODE_WARN) {
        text_add(store, REPLY_PREFIX "The job goes to Slurm as typed. Once the memory policy is "
                                     "enforced, it will ");
        text_add(store, plan->status == PLAN_REFUSED ? "be refused:\n" : "get:\n");
    }
    text_keep(store, buffer);
    return start;
}
