/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One job as Slurm has it, from the controller while that knows it and from sacct (job.c); what it
 * asked for and was granted, with the rules that led from one to the other (grant.c); how its runs
 * ended (ending.c); and why it waits (waiting.c, chain.c). */
#ifndef RESPLAN_CLI_CMD_WHY_JOB_H
#define RESPLAN_CLI_CMD_WHY_JOB_H

#include "cli/history/original.h"
#include "cli/limits/judge.h"
#include "cli/slurm/jobs.h"

/* One job of an array, or all those that have not yet started. */
struct array_part {
    const char *id;
    const char *state;
};

struct found_job {
    struct sacct_record record; /* of its last run; `held` is unset until it has started */
    struct shown_job shown;     /* without a state where the controller has forgotten it */
    bool pending;
    int64_t restarts;
    const char *requeued_as; /* the state of the run before this one, or NULL */
    bool step_out_of_memory;
    bool script_killed;
    int64_t task_peak_mib;    /* or UNSET */
    struct array_part *parts; /* where the id was of a whole array */
    size_t part_count;
};

/* Of a whole array it finds a part that waits, or else one that failed; of a heterogeneous job, the
 * first component. The failure's code is job_not_found where Slurm does not know the id. */
bool job_find(struct found_job *job, const struct slurm_source *source, const char *id,
              struct failure *failure);

/* By its first word, since sacct has "CANCELLED by 0". `states` is a comma list. Takes NULL. */
bool state_is(const char *state, const char *states);

/* "cancelled", "out of memory". */
const char *state_phrase(const char *state);

struct grant {
    const struct cluster *cluster;
    struct original original;
    bool typed_known;      /* original.request is no guess */
    struct plan plan;      /* of that request, under today's policy */
    bool explained;        /* that plan is what the job got */
    struct totals asked;   /* UNSET without a record; memory also where none, or all, was asked */
    struct totals granted; /* what it holds, or will once it starts */
    struct remarks remarks;
};

struct grant *grant_explain(const struct found_job *job, const struct cluster *cluster);

/* Why it failed or was stopped, in sentences; NULL for a job that has not, and for one of which the
 * state says all. */
const char *ending_words(const struct found_job *job);

/* That it has run before; NULL if it has not. */
const char *requeue_words(const struct found_job *job);

/* The other parts of its array by their states; NULL if there are none. */
const char *array_words(const struct found_job *job);

/* For each pending job, the id of the job whose end broke its chain of dependencies, or NULL. */
const char **chains_find_breaks(const struct pending_jobs *jobs);

struct waiting {
    const char *reason;       /* Slurm's, whole; NULL if the controller does not show it */
    const char *words;        /* that in sentences */
    const char *details;      /* that jobs like it do not share; may be empty */
    struct forecast forecast; /* with the limits that hold it, and their usage */
};

/* `broken_at` is as from chains_find_breaks(). */
struct waiting waiting_explain(const struct found_job *job, const struct grant *grant,
                               const char *broken_at, const struct slurm_source *source);

#endif
