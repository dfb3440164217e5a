/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's own settings that add CPUs to a job. Its default memory must be paid for like any other,
 * which can raise every job that asks for none. */
#ifndef RESPLAN_CLI_SITE_DEFAULT_MEMORY_H
#define RESPLAN_CLI_SITE_DEFAULT_MEMORY_H

#include "cli/slurm/snapshot.h"
#include "cli/util/remark.h"

/* The MaxMemPerCPU in force in a partition, or 0. Slurm keeps it and MaxMemPerNode in one field, so
 * either on the partition's line takes the place of the cluster's. */
int64_t max_mem_per_cpu_mib(const struct snapshot *snapshot, const char *partition);

/* Plans a bare -n1 in each partition. Where DefMemPerNode or DefMemPerCPU raises its CPUs, adds one
 * warning with the worst case and the setting to use. */
void default_memory_warn(const struct cluster *cluster, const struct snapshot *snapshot,
                         struct remarks *remarks);

#endif
