/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Rules 4 to 10: how many CPUs and how much memory a job gets on one node type. */
#ifndef RESPLAN_CORE_PLAN_SIZING_H
#define RESPLAN_CORE_PLAN_SIZING_H

#include "core/plan/layout.h"

/* How well a node type holds a job, best first. */
enum fit {
    FIT_AS_ASKED,    /* on no more nodes than its CPUs alone would take */
    FIT_MORE_NODES,  /* its memory spreads it further */
    FIT_CAPPED,      /* with less memory than it asked for */
    FIT_SHORT_NODES, /* the same, for want of nodes of this type */
    FIT_NONE,        /* refused */
};

/* Fills in the plan's job, figures and status, and adds to its notes. */
enum fit plan_size(struct plan *plan, const struct shape *shape, const struct node_type *type,
                   struct choices choices);

/* Sets the plan's figures from the finished layout and plan->job's memory. */
void plan_count(struct plan *plan, const struct layout *layout);

#endif
