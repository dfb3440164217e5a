/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The steps that planner.c takes, a file each, and what one hands to the next. A step adds its
 * reasons to `notes`. One that returns false has refused the job, and left that as the only note.
 */
#ifndef RESPLAN_CORE_PLAN_STEPS_H
#define RESPLAN_CORE_PLAN_STEPS_H

#include "core/plan/candidates.h"

/* What a job pays by: one type that stands for its candidates, and how the others bound it. */
struct basis {
    struct layout typed;  /* the job on that type */
    const char *name;     /* the type's, or NULL where the ratio is not one type's */
    int64_t thread_mib;   /* the ratio */
    int64_t ratio_mib;    /* the same for each CPU that the job can use */
    int64_t most_cpus;    /* to which a node's CPUs may be raised */
    int64_t most_threads; /* in a core of any candidate */
    /* What every candidate has: for each CPU, on a node, and in GPUs. */
    int64_t least_ratio_mib;
    int64_t least_memory_mib;
    int64_t least_gpus;
    bool cpus_vary;
    struct choices choices;
    bool default_memory; /* the job's memory is the partition's default, not the user's */
};

/* The memory that a job has to pay for. At most one of the amounts is above 0. */
struct memory {
    const char *option; /* that asks for it */
    bool all;           /* that a node has */
    int64_t node_mib;
    int64_t unit_mib;
};

enum kind {
    KIND_WITHIN_RATIO,
    KIND_ORDINARY,
    KIND_UNUSUAL,
};

struct unusual {
    const char *option;  /* NULL for none */
    const char *instead; /* what to write */
    bool decides_totals; /* even of a job that is not raised */
};

/* A job with the CPUs and nodes that it is to have. */
struct sizing {
    enum kind kind;
    struct layout layout;
    struct request job;     /* as Slurm is to see it */
    int64_t unit_mib;       /* that each unit is to have, where memory is by the CPU */
    bool whole_node;        /* it got all the CPUs that it can have, in place of those it needs */
    bool uses_fewest_nodes; /* of a range that the planner made */
};

/* planner.c: refuses options that contradict each other. */
bool plan_check_options(const struct shape *shape, struct notes *notes);

/* route.c: gathers the job's candidates, in its own partitions or an overflow, and sets
 * plan->partitions and plan->left_to_slurm. *choices is what holds for the job there. */
bool route_job(struct plan *plan, struct candidates *candidates, struct choices *choices);

/* defaults.c: the request with the defaults of its partitions; and the notes that say so. */
struct request with_defaults(const struct candidates *candidates);
void note_defaults(const struct request *typed, const struct request *full, struct notes *notes);

/* ratio.c */
struct basis basis_of(const struct candidates *candidates);

/* kind.c */
struct memory memory_of(const struct basis *basis);
enum kind kind_of(const struct basis *basis, struct memory memory);
struct unusual unusual_of(const struct layout *layout);

/* The ratio for memory by the CPU. A whole node brings all of its memory. */
int64_t ratio_in(const struct basis *basis, const struct layout *layout);

/* size.c: fills all of *sizing but the job's memory; or *refusal, and leaves the notes alone. */
bool size_job(const struct basis *basis, struct sizing *sizing, struct notes *notes,
              struct note *refusal);

/* memory.c: sets the job's memory; or gives the job as typed, with memory that every node has. */
void give_memory(const struct basis *basis, struct sizing *sizing, struct notes *notes);
struct sizing size_as_typed(const struct basis *basis, struct notes *notes);

/* steer.c: narrows the plan's constraint. `planned` has each candidate as it holds the planned job,
 * and loses those that the job is kept off. */
bool steer_job(struct plan *plan, const struct candidates *candidates, struct candidate *planned,
               const struct basis *basis, const struct sizing *sizing);

/* totals.c: the figures on the type that the job was sized on; then what the others make of them.
 */
void plan_totals(struct plan *plan, const struct basis *basis, const struct sizing *sizing);
void plan_types(struct plan *plan, const struct candidates *candidates,
                const struct candidate *planned, const struct sizing *sizing);

/* submit.c: what Slurm has to be told so that it grants the plan, and srun so that it follows. */
bool plan_submission(struct plan *plan, const struct basis *basis, const struct sizing *sizing);

/* gpus.c: warns of GPUs that the job leaves idle, and holds it to a ceiling of CPUs a GPU. */
bool plan_check_gpus(struct plan *plan);

#endif
