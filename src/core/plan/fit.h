/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a node type can run a job as it stands, and if not, why. */
#ifndef RESPLAN_CORE_PLAN_FIT_H
#define RESPLAN_CORE_PLAN_FIT_H

#include "core/note.h"
#include "core/plan/layout.h"
#include "core/syntax/gres.h"

#define NAMED_GRES_MAX 8

/* The GPU models and other resources that a job names and that some type of the cluster lists, each
 * with the count that one node must have. The policy cannot judge the rest. */
struct named_gres {
    struct gres items[NAMED_GRES_MAX];
    size_t count;
};

/* Worst first. */
enum fit {
    FIT_NONE,
    FIT_PART,   /* it can be one of the nodes of a job whose others are larger */
    FIT_CAPPED, /* with less memory than --mem-per-cpu asks for */
    FIT_SHORT,  /* a whole node has that memory for the job's tasks, but not for every CPU or GPU */
    FIT_ALL,
};

struct named_gres named_gres_of(const struct cluster *cluster, const struct request *request);

/* MinNodes, MaxNodes and MaxMemPerNode count only `with_limits`, since a QOS can lift them. */
struct node node_of(const struct partition *partition, const struct node_type *type,
                    const struct request *request, const struct named_gres *gres, bool with_limits);

/* Fills *why for a fit below FIT_SHORT. */
enum fit fit_of(const struct layout *layout, const struct named_gres *gres, struct note *why);

/* Of two reasons from fit_of(), that of the type which comes closer to running the job. */
struct note closer_misfit(struct note first, struct note second);

#endif
