/* SPDX-License-Identifier: GPL-2.0-or-later */
/* jobstats keeps a summary of each job in its AdminComment, and fills in the jobs that it missed
 * only where that field is empty. A record of resplan's there would cost such a job its summary. */
#ifndef RESPLAN_CLI_SITE_JOBSTATS_H
#define RESPLAN_CLI_SITE_JOBSTATS_H

#include "cli/slurm/stream.h"
#include "core/policy.h"

/* Whether sacct shows a recent job with such a summary. It is false, and nothing is said, wherever
 * that is unknown: with saved output, without accounting, or if sacct does not answer soon. */
bool jobstats_seen(const struct slurm_source *source);

/* Adds a warning if the cluster's admin_comment is not off, and jobstats is seen. */
void jobstats_warn(const struct cluster *cluster, const struct slurm_source *source,
                   struct remarks *remarks);

#endif
