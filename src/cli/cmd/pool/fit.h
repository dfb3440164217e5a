/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How many jobs like a planned one the free part of a cluster has room for. */
#ifndef RESPLAN_CLI_CMD_POOL_FIT_H
#define RESPLAN_CLI_CMD_POOL_FIT_H

#include "cli/slurm/snapshot.h"
#include "core/plan.h"

struct fit_count {
    int64_t jobs;
    int64_t eligible_nodes; /* usable, in the job's partitions, and with its features */
    int64_t nodes_with_room;
    bool exact;        /* false where the way Slurm spreads each job can change the count */
    bool gres_unknown; /* the job asks for GRES, and the snapshot does not show those in use */
};

/* The plan's status is PLAN_PLANNED. */
struct fit_count fit_count(const struct plan *plan, const struct snapshot *snapshot);

#endif
