/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The node types of a job's partitions that can run it, as typed and as planned. */
#ifndef RESPLAN_CORE_PLAN_CANDIDATES_H
#define RESPLAN_CORE_PLAN_CANDIDATES_H

#include "core/plan/layout.h"

/* How a type holds a job. */
struct hold {
    enum {
        HOLDS_NONE,
        HOLDS_PART, /* of a job whose other nodes are larger */
        HOLDS_ALL
    } extent;
    int64_t nodes;
    int64_t cpus;
    int64_t memory_a_thread_mib;
    bool whole_nodes;
    bool rounds_to_cores;
};

struct candidate {
    const struct partition *partition;
    struct member member;
    struct hold typed;
    struct hold planned;
    bool lacks_memory; /* for what the job asks on every CPU or GPU of a whole node */
};

/* Those of one partition stand together. */
struct candidates {
    const struct shape *shape;
    const struct terms *terms;
    struct candidate *items;
    size_t capacity;
    size_t count;
    /* Which of their nodes the job may use is not known, so a plan must keep them all. */
    bool keep_all;
    bool dropped_lean;   /* types that lack the memory are not among the items */
    bool has_ungoverned; /* partitions among the job's */
    struct note refusal; /* by the type that came closest, unless one holds all */
};

/* The capacity that a job of this comma list of partitions may need: 1 to PLAN_TYPES_MAX. */
size_t candidates_most(const struct cluster *cluster, const char *partitions);

/* For a comma list of partitions. False if no type holds all of the job. */
bool candidates_gather(struct candidates *candidates, const struct cluster *cluster,
                       const char *partitions, const struct shape *shape,
                       const struct terms *terms);

/* Lays out any job on a candidate. */
struct hold candidate_hold(const struct candidates *candidates, const struct candidate *candidate,
                           const struct shape *shape, struct layout *layout, struct note *refusal);

/* Of two refusals, that by the type which comes closer to running the job. */
struct note closer_refusal(const struct note *first, const struct note *second);

/* Whether their nodes, as the policy counts them, are enough for the typed job. */
bool candidates_have_room(const struct candidates *candidates);

/* Whether they are, although the first type that holds the job has too few nodes for it. */
bool candidates_need_each_other(const struct candidates *candidates);

/* Whether each partition that could run the typed job still has the nodes for the planned one. */
bool candidates_suffice(const struct candidates *candidates);

#endif
