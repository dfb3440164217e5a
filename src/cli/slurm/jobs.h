/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The jobs that the controller knows: those of one id in full, and a user's pending ones in brief.
 * It forgets a job minutes after its end. */
#ifndef RESPLAN_CLI_SLURM_JOBS_H
#define RESPLAN_CLI_SLURM_JOBS_H

#include "cli/slurm/stream.h"

/* A job as `scontrol show job` has it. What it does not show is NULL or UNSET. */
struct shown_job {
    const char *id; /* as squeue prints it: "7", "7_2", "7_[3-9%2]", "7+1" */
    const char *state;
    const char *reason; /* as squeue prints it */
    const char *user;
    const char *partition;
    const char *account;
    const char *qos;
    const char *reservation;
    const char *constraint;
    const char *wanted_nodes;
    const char *excluded_nodes;
    const char *requested_tres;
    const char *held_tres;
    const char *node_list;
    const char *exit_code;
    const char *admin_comment;
    const char *dependency;
    const char *start_time; /* that Slurm expects, as it prints it */
    int64_t limit_minutes;
    int64_t least_minutes; /* --time-min */
    int64_t restarts;
};

struct shown_jobs {
    struct shown_job *items;
    size_t count;
};

/* An array or a heterogeneous job has several, and an id that is not known has none. */
bool jobs_show(struct shown_jobs *jobs, const struct slurm_source *source, const char *id,
               struct failure *failure);

struct pending_job {
    const char *id;
    const char *dependency; /* "afterok:3(failed),singleton(unfulfilled)", or NULL */
    const char *likeness;   /* the same for jobs that ask for the same and wait for one reason */
};

struct pending_jobs {
    struct pending_job *items; /* in the order of their ids */
    size_t count;
};

/* `user` is a name or a uid. */
bool jobs_list_pending(struct pending_jobs *jobs, const struct slurm_source *source,
                       const char *user, struct failure *failure);

#endif
