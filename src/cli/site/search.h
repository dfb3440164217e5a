/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Looks for a request that serves the user better. Each search plans what it tries, and returns
 * true only with a suggestion that is planned without a warning. It borrows the request's strings.
 */
#ifndef RESPLAN_CLI_SITE_SEARCH_H
#define RESPLAN_CLI_SITE_SEARCH_H

#include "cli/util/remark.h"

/* A request on a cluster, and what it gets there: a plan or a refusal. */
struct subject {
    const struct policy *policy;
    const struct cluster *cluster;
    const struct request *request;
    const struct plan *plan;
};

/* The memory option that a request has. */
struct memory_option {
    const char *name; /* "mem-per-cpu" */
    int64_t mib;      /* UNSET where it has none */
};

struct memory_option memory_option_of(const struct request *request);

/* Whether a user would say that the first plan runs somewhere else: on another node type where its
 * partition is meant for one, and otherwise in another partition. */
bool plan_is_elsewhere(const struct plan *plan, const struct plan *other);

/* A --mem-per-cpu so large that it reads better as the job's total. */
bool search_meant_as_total(const struct subject *subject, struct suggestion *found);

/* This cluster's ratio, where --mem-per-cpu is the higher ratio of the cluster *origin. */
bool search_local_ratio(const struct subject *subject, struct suggestion *found,
                        const struct cluster **origin);

/* A little less memory that saves many CPUs, or that keeps the job off high-memory nodes. */
bool search_near_miss(const struct subject *subject, struct suggestion *found);

/* The CPUs and memory that a job on one node asked for, as one task, where rounding each task up to
 * whole CPUs costs more. It alone changes the number of tasks. */
bool search_one_task(const struct subject *subject, struct suggestion *found);

/* The same tasks and memory on standard nodes, for a job on high-memory ones; or for a job in
 * a partition's overflow, in that partition. */
bool search_standard_nodes(const struct subject *subject, struct suggestion *found);

#endif
