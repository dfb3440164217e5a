/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job sized on one node type: what the rules of CPUs and memory make of it. */
#ifndef RESPLAN_CORE_PLAN_SIZING_H
#define RESPLAN_CORE_PLAN_SIZING_H

#include "core/plan/layout.h"

#define SIZING_NOTES_MAX 10

/* How well a node type holds a job, best first. */
enum fit {
    FIT_AS_ASKED,    /* on no more nodes than its CPUs alone would take */
    FIT_MORE_NODES,  /* its memory spreads it further */
    FIT_CAPPED,      /* with less memory than it asked for */
    FIT_SHORT_NODES, /* the same, for want of nodes of this type */
    FIT_NONE,        /* refused; the one note says why */
};

/* A value: it points only to the shape and the policy, so sizings can be made and compared. */
struct sizing {
    enum fit fit;
    struct layout layout;
    struct request job; /* as Slurm is to see it */
    struct share asked; /* the totals before sizing */
    int64_t cpus_typed;
    int64_t unit_tasks;    /* that share a unit which is a GPU */
    int64_t most_unit_mib; /* that a unit needs, where its CPUs were rounded up; else 0 */
    bool whole_node;       /* by rule 8 */
    bool pinned;
    bool lacks_gpus; /* one for each node, without which it cannot be pinned */
    bool inexact;    /* a note says why */
    bool uses_fewest_nodes;
    struct note notes[SIZING_NOTES_MAX];
    size_t note_count;
};

static inline void sizing_note(struct sizing *sizing, struct note note)
{
    if (sizing->note_count < SIZING_NOTES_MAX)
        sizing->notes[sizing->note_count++] = note;
}

/* The reason for a job's nodes comes before those of its sizing. */
static inline struct sizing sizing_because(struct note reason, struct sizing sizing)
{
    if (sizing.fit != FIT_NONE && sizing.note_count < SIZING_NOTES_MAX) {
        memmove(sizing.notes + 1, sizing.notes, sizing.note_count++ * sizeof(reason));
        sizing.notes[0] = reason;
    }
    return sizing;
}

static inline struct sizing sizing_refusal(struct note note)
{
    return (struct sizing){.fit = FIT_NONE, .notes = {note}, .note_count = 1};
}

static inline const struct request *sizing_request(const struct sizing *sizing)
{
    return sizing->layout.shape->request;
}

static inline bool sizing_adds_cpus(const struct sizing *sizing)
{
    return layout_threads(&sizing->layout, layout_total_cpus(&sizing->layout)) > sizing->asked.cpus;
}

#endif
