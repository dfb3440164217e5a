/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The past jobs that a command chose, read from sacct or its saved output. usage.c gathers their
 * records, advice.c decides, and caveats.c and report.c put that in words. amend.c puts the advice
 * into a script. */
#ifndef RESPLAN_CLI_REVIEW_JOBS_H
#define RESPLAN_CLI_REVIEW_JOBS_H

#include "cli/history/history.h"
#include "cli/review/advice.h"

#define COLUMNS_START "JobID,JobIDRaw,Cluster,State,Partition,Account,User,QOS,Reservation,JobName,"
#define COLUMNS_MIDDLE "TotalCPU,Timelimit,ReqTRES,AllocTRES,NTasks,NodeList,MaxRSS,TRESUsageInTot,"
#define DEFAULT_SINCE "now-7days"

/* Start from all zeros, but for history.source.from and the choice of jobs. */
struct reviews {
    struct string_list ids;
    const char *users; /* this and the next are comma lists, or NULL */
    const char *accounts;
    const char *since;
    bool lists; /* the jobs of a period, and not those of `ids` */

    struct history history; /* its remarks have an error for each job that was not found */
    struct usage usage;
    struct review_settings settings;
    bool *found;
    bool in_wanted_job; /* so that its steps are wanted */
};

bool reviews_add_id(struct reviews *reviews, const char *id, struct failure *failure);

/* Takes the values of --headroom and --interval, or NULL. */
bool reviews_take_settings(struct reviews *reviews, const char *headroom, const char *interval,
                           struct failure *failure);

/* `policy` and `clusters` are the values of --policy and -M, or NULL. */
bool reviews_read(struct reviews *reviews, const char *policy, const char *clusters,
                  struct failure *failure);

#endif
