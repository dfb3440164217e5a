/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef RESPLAN_CLI_SLURM_RELEASE_H
#define RESPLAN_CLI_SLURM_RELEASE_H

#include "core/plan.h"

/* An account in AllowAccounts or DenyAccounts does not stand for those below it. */
#define QUIRK_ACCOUNTS_NOT_INHERITED QUIRK_BEFORE(230200)
/* sacctmgr may not know MaxTRESRunMinsPerUser, and fails on a column that it does not know. */
#define QUIRK_NO_RUN_MINUTES_A_USER QUIRK_BEFORE(241100)
/* -N2 -n4 -c2 is refused wherever the job's memory is by the CPU. */
#define QUIRK_REFUSES_WIDE_TASKS QUIRK_BETWEEN(241100, 241104)
/* --nodelist raises --nodes, and --ntasks-per-node is turned into a count of tasks. */
#define QUIRK_OLD_NODE_COUNTS QUIRK_BEFORE(230200)
/* Repeated names are dropped from a list of nodes even where they place tasks. */
#define QUIRK_DROPS_REPEATED_NODES QUIRK_BEFORE(231100)
/* srun ignores --ntasks-per-node unless it is the tasks over the nodes. */
#define QUIRK_DROPS_TASKS_PER_NODE QUIRK_BEFORE(240500)
/* srun and salloc refuse the B of --signal. */
#define QUIRK_BATCH_SIGNAL_ONLY_IN_SBATCH QUIRK_BEFORE(250500)
/* --hint is ignored beside --cores-per-socket or --sockets-per-node. */
#define QUIRK_LAYOUT_DISPLACES_HINT QUIRK_SINCE(251100)

/* "24.11.5" as slurm_release() gives it, or UNSET. */
int64_t slurm_read_release(const char *version);

/* The release of this machine's sbatch, as slurm_release() gives it. UNSET if there is none.
 * This starts a process, so ask it last. */
int64_t slurm_installed_release(void);

static inline bool slurm_installed_has(struct quirk quirk)
{
    return release_has(slurm_installed_release(), quirk);
}

/* As plan_request(). Asking Slurm for its release costs more than all the rest, so that is done,
 * and request->release set, only where the plan can depend on it. */
void plan_for_installed_release(const struct cluster *cluster, struct request *request,
                                struct plan *plan);

#endif
