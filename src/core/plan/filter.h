/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which nodes a job's --constraint, --prefer, --nodelist and --exclude leave it. */
#ifndef RESPLAN_CORE_PLAN_FILTER_H
#define RESPLAN_CORE_PLAN_FILTER_H

#include "core/plan/shape.h"
#include "core/policy.h"

#define FILTER_FEATURES_MAX 16

/* An option that the policy cannot judge is NULL here. */
struct filter {
    const char *constraint;
    const char *prefer;
    const char *nodelist;
    const char *excluded;
    const char *unknown[FILTER_FEATURES_MAX]; /* features that no type lists, so any may have */
    size_t unknown_count;
    /* The job may have fewer nodes to choose from than the filter says, so a plan must keep all. */
    bool uncertain;
};

/* Borrows the request's strings. */
struct filter filter_of(const struct cluster *cluster, const struct shape *shape);

/* How many of so many nodes of the type are left to the job. */
int64_t filter_nodes(const struct filter *filter, const struct node_type *type, int64_t nodes);

#endif
