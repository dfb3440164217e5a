/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One user's associations and the cluster's QOS. Limits and their usage come from the controller.
 * It does not show a QOS's flags and factors, or who may use it: those come from slurmdbd. */
#ifndef RESPLAN_CLI_SLURM_ACCOUNTS_H
#define RESPLAN_CLI_SLURM_ACCOUNTS_H

#include "cli/util/format.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define QOS_FORMAT                                                                                 \
    ("format=Name,Flags,UsageFactor,LimitFactor,MaxTRESPU,MaxJobsPU,MaxSubmitPU,MaxTRESPA,"        \
     "MaxJobsPA,MaxSubmitPA")
#define ASSOCIATION_FORMAT "format=ID,QOS,DefaultQOS"

struct association {
    const char *record; /* for fields.h */
    int64_t id;
    const char *account;
    const char *partition;            /* or NULL */
    bool of_user;                     /* else it is the account's own */
    const struct association *parent; /* NULL for root, and where PrivateData hides it */
    const char *qos_list;             /* NULL until slurmdbd has told */
    const char *default_qos;
};

struct qos {
    const char *name;
    const char *record;
    const char *by_account; /* an entry for each account and user that has used it */
    const char *by_user;
    const char *unused; /* the limits of one that has no entry; NULL until slurmdbd has told */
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

/* The lines of `sacctmgr -nP show`, in the two formats above. */
void accounts_add_database(struct accounts *accounts, const struct string_list *qos,
                           const struct string_list *associations);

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

/* A record of all the limits of a QOS, with the usage of this user and account. */
const char *qos_limits(const struct qos *qos, uid_t uid, const char *account);

#endif
