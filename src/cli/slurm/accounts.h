/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One user's associations and the cluster's QOS. Limits and their usage come from the controller.
 * It does not show a QOS's flags and factors, or who may use it: those come from slurmdbd. */
#ifndef RESPLAN_CLI_SLURM_ACCOUNTS_H
#define RESPLAN_CLI_SLURM_ACCOUNTS_H

#include "cli/slurm/snapshot.h"

#include <sys/types.h>

/* What a limit counts. */
enum measure {
    IN_TRES,
    IN_TRES_A_NODE,
    IN_TRES_MINUTES,
    IN_MINUTES,
    IN_JOBS,
};

/* What it is held against. */
enum reach {
    OF_JOB,
    OF_JOB_AT_LEAST,
    OF_RUNNING,   /* the job and those that run */
    OF_SUBMITTED, /* the job and all others in the queue */
    OF_BUDGET,    /* the job and all that have ever run */
};

struct limit_kind {
    const char *key;  /* as scontrol prints it */
    const char *name; /* as sacctmgr takes it */
    enum measure measure;
    enum reach reach;
    const char *scope; /* "at once for a user" */
};

/* One limit of a QOS or an association, on one resource. */
struct limit {
    const struct limit_kind *kind;
    const char *tres; /* "" for a limit on jobs or time */
    int64_t most;
    int64_t stored; /* the same, before a QOS's LimitFactor */
    int64_t used;
    int64_t promised; /* of a budget, to running jobs */
    /* Its holder is a QOS or an association, and the other is NULL. */
    const struct qos *qos;
    const struct association *association;
};

struct limits {
    struct limit *items;
    size_t count;
};

void limits_add(struct limits *limits, struct limit limit);

struct association {
    const char *record; /* as printed, for association_limits() */
    int64_t id;
    const char *account;
    const char *partition;            /* or NULL */
    const char *parent_account;       /* or NULL */
    const char *user;                 /* "ada(1000)", or NULL */
    bool of_user;                     /* else it is the account's own */
    const struct association *parent; /* NULL for root, and where PrivateData hides it */
    const char *qos_list;             /* NULL until slurmdbd has told */
    const char *default_qos;
};

struct qos {
    const char *name;
    /* These four are as printed, for qos_limits(). */
    const char *record;
    const char *by_account; /* an entry for each account and user that has used it */
    const char *by_user;
    const char *unused; /* the limits of one that has no entry */
    bool is_complete;   /* slurmdbd has told of it */
    const char *flags;
    double usage_factor;
    double limit_factor;
};

/* Start from all zeros. */
struct accounts {
    const char *default_account;
    struct association *associations;
    size_t association_count;
    struct qos *qos;
    size_t qos_count;
};

/* The lines of `scontrol -o show assoc_mgr users=NAME`, which it cuts up. */
void accounts_read(struct accounts *accounts, const struct string_list *lines);

/* Adds what slurmdbd knows of the QOS and of that user's associations, or for NULL of all.
 * False if it is silent. */
bool accounts_ask_database(struct accounts *accounts, const struct live_config *config,
                           const char *user, int seconds);

/* One user's part of the accounts of all. It points into them. */
struct accounts accounts_of_user(const struct accounts *all, const char *user);

/* The user's association for a job, or NULL. */
const struct association *accounts_find(const struct accounts *accounts, const char *account,
                                        const char *partition);

/* NULL for a NULL or unknown name. */
struct qos *accounts_qos(const struct accounts *accounts, const char *name);

/* Whether some QOS has the flag, or slurmdbd has not told. */
bool accounts_may_flag(const struct accounts *accounts, const char *flag);

/* Whether every association above it is shown. */
bool association_is_whole(const struct association *association);

/* The QOS of a job that names none; NULL until slurmdbd has told. */
const char *association_default_qos(const struct association *association);

/* All that are set. A QOS's have the usage of this user and account. */
struct limits association_limits(const struct association *association);
struct limits qos_limits(const struct qos *qos, uid_t uid, const char *account);

/* Whether they are of one kind. A QOS's MaxJobsPU or MaxJobsPA takes the place of an association's
 * MaxJobs, and so on. */
bool limit_replaces(const struct limit *earlier, const struct limit *later);

/* Whether it is an account's, and its users' associations have it too: all but the group limits. */
bool limit_is_inherited(const struct limit *limit);

/* The rest is about all users, from slurmdbd alone. Each returns false if that does not answer. */

/* A limit on resources, without its usage. */
struct stored_limit {
    const char *holder; /* the name of the QOS or account */
    const char *name;   /* "GrpTRES" */
    const char *text;   /* "cpu=4,mem=20G" */
    struct tres_list tres;
};

/* Those of a cluster's associations, or for NULL those of the QOS. */
bool database_limits(const char *cluster, struct stored_limit **limits, size_t *count);

struct stored_association {
    const char *user;
    const char *account;
    const char *partition; /* "" where it holds in all */
};

/* Those of a cluster's users. */
bool database_associations(const char *cluster, struct stored_association **found, size_t *count);

#endif
