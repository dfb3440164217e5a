/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/preview/answer.h"

#include "cli/memory.h"

#include <stdlib.h>

static struct answer *answer_with_findings(const struct submission *submission)
{
    struct answer *answer = allocated(calloc(1, sizeof(*answer)));
    answer->submission = submission;
    for (size_t i = 0; i < submission->finding_count; i++)
        remarks_add_finding(&answer->remarks, &submission->findings[i]);
    return answer;
}

struct answer *answer_create(const struct submission *submission, const struct site *site,
                             const struct cluster *cluster)
{
    (void)site;
    struct answer *answer = answer_with_findings(submission);
    answer->cluster = cluster;
    answer->part_count = submission->component_count;
    answer->parts = allocated(calloc(answer->part_count, sizeof(*answer->parts)));
    for (size_t i = 0; i < answer->part_count; i++) {
        struct part *part = &answer->parts[i];
        part->request = &submission->components[i];
        plan_request(cluster, part->request, &part->plan);
        for (size_t j = 0; j < part->plan.note_count; j++)
            remarks_add_note(&part->remarks, &part->plan.notes[j]);
        if (part_outcome(part) > answer->outcome)
            answer->outcome = part_outcome(part);
    }
    return answer;
}

struct answer *answer_create_failed(const struct submission *submission,
                                    const struct failure *failure)
{
    struct answer *answer = answer_with_findings(submission);
    answer->outcome = failure ? failure->outcome : OUTCOME_INVALID;
    if (failure)
        remarks_add(&answer->remarks, LEVEL_ERROR, failure->code, failure->message);
    return answer;
}

void answer_destroy(struct answer *answer)
{
    for (size_t i = 0; i < answer->part_count; i++)
        remarks_clear(&answer->parts[i].remarks);
    remarks_clear(&answer->remarks);
    free(answer->parts);
    free(answer);
}

enum outcome part_outcome(const struct part *part)
{
    if (part->plan.status == PLAN_PLANNED)
        return OUTCOME_PLANNED;
    return part->plan.status == PLAN_UNMANAGED ? OUTCOME_UNMANAGED : OUTCOME_REFUSED;
}

bool answer_has_warning(const struct answer *answer)
{
    for (size_t i = 0; i < answer->part_count; i++) {
        if (remarks_have(&answer->parts[i].remarks, LEVEL_WARNING))
            return true;
    }
    return remarks_have(&answer->remarks, LEVEL_WARNING);
}

int64_t array_cpu_minutes(const struct plan *plan)
{
    int64_t minutes = plan_cpu_minutes(plan);
    return is_set(minutes) ? count_times(minutes, value_or(plan->job.array_size, 1)) : UNSET;
}
