/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How the parts of the planner record their reasons. */
#ifndef RESPLAN_CORE_PLAN_NOTES_H
#define RESPLAN_CORE_PLAN_NOTES_H

#include "core/plan.h"

static inline void plan_note(struct plan *plan, struct note note)
{
    if (plan->note_count < PLAN_NOTES_MAX)
        plan->notes[plan->note_count++] = note;
}

static inline void plan_note_first(struct plan *plan, struct note note)
{
    if (plan->note_count < PLAN_NOTES_MAX) {
        memmove(plan->notes + 1, plan->notes, plan->note_count++ * sizeof(note));
        plan->notes[0] = note;
    }
}

/* Both return false, for the caller to pass on. */
static inline bool refuse(struct note *refusal, struct note note)
{
    *refusal = note;
    return false;
}

static inline bool plan_refuse(struct plan *plan, struct note note)
{
    plan->status = PLAN_REFUSED;
    plan->note_count = 1;
    return refuse(&plan->notes[0], note);
}

#endif
