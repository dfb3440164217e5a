/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The runs that have been counted, so that dumps may overlap. A run is a job's id and its start,
 * and takes 16 bytes. */
#ifndef RESPLAN_CLI_CMD_REPLAY_COUNTED_H
#define RESPLAN_CLI_CMD_REPLAY_COUNTED_H

#include "cli/slurm/sacct/record.h"

/* What a record adds to those before it: nothing for a repeat, and only time for another run of a
 * requeued job, or for one that was still running in an earlier dump. */
struct news {
    bool job;
    int64_t seconds;
};

/* In the pool. */
struct counted *counted_create(void);

struct news counted_add(struct counted *counted, const struct sacct_record *record);

#endif
