/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which node types a job's --nodelist, --constraint and --prefer leave it. */
#ifndef RESPLAN_CORE_PLAN_WISHES_H
#define RESPLAN_CORE_PLAN_WISHES_H

#include "core/plan/shape.h"
#include "core/policy.h"

#define WISHED_FEATURES_MAX 16

struct wishes {
    const struct cluster *cluster;
    const char
        *nodelist; /* NULL unless the policy knows these nodes and they are all of the job's */
    const char *constraint;
    const char *prefer;
    const char *unknown[WISHED_FEATURES_MAX]; /* features that no type lists, and so any may have */
    size_t unknown_count;
    /* They, --exclude or a reservation may rule out some nodes of a type and not others. */
    bool picks_nodes;
};

struct wishes wishes_of(const struct cluster *cluster, const struct shape *shape);
bool wishes_admit(const struct wishes *wishes, const struct node_type *type);

#endif
