/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The steps of sizing a job on one node type, and what they share. */
#ifndef RESPLAN_CORE_PLAN_STEPS_H
#define RESPLAN_CORE_PLAN_STEPS_H

#include "core/plan/notes.h"
#include "core/plan/sizing.h"

struct sizing {
    struct plan *plan;
    struct layout layout;
    const struct request *request;
    struct choices choices;
    enum fit fit;
    int64_t unit_tasks; /* that share a unit which is a GPU */
    bool whole_node;    /* by rule 8 */
    bool pinned;
};

/* cpus.c: these raise CPUs, pin nodes or take whole nodes. `option` is the cause, for the notes. */
void sizing_give_tasks_a_cpu(struct sizing *sizing);
void sizing_tie_tasks_to_gpus(struct sizing *sizing);
void sizing_stop_spreading(struct sizing *sizing, const char *option);
void sizing_cover_mincpus(struct sizing *sizing);
void sizing_cover_node_memory(struct sizing *sizing, int64_t memory_mib, const char *option);
void sizing_cover_all_memory(struct sizing *sizing, const char *option);
void sizing_cover_unit_memory(struct sizing *sizing, int64_t unit_mib, int64_t ratio_mib);

/* memory.c: covers the memory asked and sets that of plan->job. False if the job is refused. */
bool sizing_settle_memory(struct sizing *sizing);

#endif
