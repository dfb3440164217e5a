/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The node types of a job's partitions on which it can land, and how well each holds it. */
#ifndef RESPLAN_CORE_PLAN_CANDIDATES_H
#define RESPLAN_CORE_PLAN_CANDIDATES_H

#include "core/plan.h"
#include "core/plan/filter.h"
#include "core/plan/fit.h"

/* Where to look for them. */
struct destination {
    const char *partitions;          /* a comma list */
    const struct overflow *overflow; /* that led there, or NULL */
    bool with_limits;                /* see node_of() */
};

struct candidate {
    struct node node;
    int64_t count; /* of such nodes */
    enum fit fit;
    int64_t nodes_needed;
    /* The job is not meant for this type, but Slurm may put it there unless it is steered away. */
    bool stray;
};

/* Those of one partition stand together. */
struct candidates {
    const struct cluster *cluster;
    const struct shape *shape;
    struct named_gres gres;
    struct filter filter;

    struct destination place;
    struct candidate *items;
    size_t capacity;
    size_t count;
    enum fit fit;   /* the best at which there are nodes enough, else the worst that holds it */
    bool have_room; /* there are nodes enough, as the policy counts them */
    bool keep_all;  /* which of their nodes the job may use is not known */
    bool has_ungoverned; /* among the partitions */
    struct note misfit;  /* of the type that came closest, where none holds the job */
};

/* How many there can be for a job of this list of partitions: 1 to PLAN_TYPES_MAX. */
size_t candidates_most(const struct cluster *cluster, const char *partitions);

/* Borrows its arguments, for any number of calls to the next. */
struct candidates candidates_in(struct candidate *items, size_t capacity,
                                const struct cluster *cluster, const struct shape *shape);

/* False if no type holds the job. */
bool candidates_gather(struct candidates *candidates, struct destination place);

/* Whether the job is meant for this one, and could run on such nodes alone. */
static inline bool candidate_holds(const struct candidates *candidates,
                                   const struct candidate *each)
{
    return !each->stray && each->fit >= candidates->fit;
}

/* The same candidate for another job, such as the planned one. Fills *layout. */
struct candidate candidate_for(const struct candidates *candidates, struct candidate candidate,
                               const struct shape *shape, struct layout *layout);

/* The part of a job that a candidate's nodes have room for, where WHOLE_JOB is all of it. */
#define WHOLE_JOB 1000000
int64_t candidate_room(const struct candidate *candidate);

/* Whether `planned`, which has an item for each candidate, leaves the job nodes enough in each
 * partition that had them. */
bool candidates_suffice(const struct candidates *candidates, const struct candidate *planned);

#endif
