/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One job as Slurm has it: from the controller while that knows it, and from sacct. */
#ifndef RESPLAN_CLI_CMD_WHY_JOB_H
#define RESPLAN_CLI_CMD_WHY_JOB_H

#include "cli/slurm/sacct/record.h"
#include "cli/slurm/stream.h"

struct found_job {
    struct sacct_record record; /* its `held` is unset until it has started */
    const char *shown;          /* the controller's record, for fields.h; or NULL */
    bool pending;
};

/* For an array or a heterogeneous job as a whole, it finds the first record. The failure's code is
 * job_not_found where neither knows the id. */
bool job_find(struct found_job *job, const struct slurm_source *source, const char *id,
              struct failure *failure);

#endif
