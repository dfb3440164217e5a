/* SPDX-License-Identifier: GPL-2.0-or-later */
/* For this folder alone: one job in one partition, while it is held against Slurm's rules. */
#ifndef RESPLAN_CLI_LIMITS_TRIAL_H
#define RESPLAN_CLI_LIMITS_TRIAL_H

#include "cli/limits/job.h"
#include "cli/limits/verdict.h"

struct job_trial {
    const struct facts *facts;
    const struct live_job *job;
    const struct live_partition *partition;
    const struct association *association; /* these three may be NULL */
    const struct qos *qos;
    const struct qos *partition_qos;
    int64_t minutes;      /* its time limit, which may be TIME_UNLIMITED */
    bool time_is_open;    /* Slurm may give it less time than that */
    bool may_never_start; /* so waiting for other jobs may not be enough */
    struct forecast forecast;
};

/* One that nothing stands in the way of yet. */
struct job_trial trial_of(const struct facts *facts, const struct live_job *job);

/* What becomes of a job that breaks a limit of its partition. */
enum verdict trial_penalty(const struct job_trial *trial);

/* Records what stands in the job's way, and where, and worsens the verdict to match. */
void trial_object(struct job_trial *trial, struct obstacle obstacle);

/* The job's "billing" resource there. */
int64_t trial_billing(const struct job_trial *trial, const struct amounts *amounts);

/* The time limits of all the jobs of an array together; UNSET where that is open or endless. */
int64_t trial_array_minutes(const struct job_trial *trial);

/* These need no partition in the trial: features, the GPU model and nodes; the reservation. */
void names_check_nodes(struct job_trial *trial, const struct request *typed);
void names_check_reservation(struct job_trial *trial);

/* Sets the trial's partition. False if Slurm does not show one of that name. */
bool names_find_partition(struct job_trial *trial, const char *name);

/* Sets its association and QOS, as far as they are known. */
void names_find_account(struct job_trial *trial);

/* Whether the job's reservation admits its user and account, once those are known. */
void names_check_admission(struct job_trial *trial);

/* Sets `held` and `at_most` of a job that reaches Slurm as typed, by the trial's partition. */
void nodes_size_job(const struct job_trial *trial, struct live_job *job);

/* Older releases hide cloud nodes, which a partition still counts. */
bool nodes_are_all_shown(const struct snapshot *snapshot, const struct live_partition *partition);

/* Whether the partition has nodes for the job, and has them now. The trial has its time. */
void nodes_check(struct job_trial *trial);

/* The limits of QOS and associations, for a trial that has both. Also sets the room and the budget.
 */
void limits_check(struct job_trial *trial);

#endif
