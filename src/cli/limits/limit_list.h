/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The limits of QOS and associations that apply to a job. */
#ifndef RESPLAN_CLI_LIMITS_LIMIT_LIST_H
#define RESPLAN_CLI_LIMITS_LIMIT_LIST_H

#include "cli/limits/trial.h"

enum measure {
    IN_TRES,
    IN_TRES_A_NODE,
    IN_TRES_MINUTES,
    IN_MINUTES,
    IN_JOBS,
};

enum reach {
    OF_JOB,
    OF_JOB_AT_LEAST,
    OF_RUNNING,
    OF_SUBMITTED,
    OF_BUDGET,
};

struct rule {
    const char *key;  /* as scontrol prints it */
    const char *name; /* as sacctmgr takes it */
    enum measure measure;
    enum reach reach;
    const char *scope;
};

struct holder {
    const char *phrase; /* "QOS short" */
    const char *record;
    const struct qos *qos; /* NULL for an association */
    bool is_parent;
};

struct limit {
    const struct rule *rule;
    const struct holder *holder;
    const char *tres;
    int64_t most;
    int64_t used;
    int64_t promised; /* of a budget, to running jobs */
    bool first;       /* of its kind. At submission, Slurm tries no later one that is in minutes. */
};

struct limits {
    struct limit *at;
    size_t count;
    bool denies; /* DenyOnLimit */
    double factor;
};

/* In Slurm's order: the partition's QOS, the job's, then the associations from the user's up. */
struct limits limits_of(const struct trial *trial);

#endif
