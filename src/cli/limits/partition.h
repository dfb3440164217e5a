/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A partition's own rules: who may use it, and its limits on time and nodes. */
#ifndef RESPLAN_CLI_LIMITS_PARTITION_H
#define RESPLAN_CLI_LIMITS_PARTITION_H

#include "cli/limits/trial.h"

/* Slurm sends a new job for a partition that takes none to the first open one along its chain of
 * Alternate settings. Makes that the trial's partition, and returns whether it did. */
bool partition_follow_alternate(struct trial *trial);

/* False if the node surely lacks the CPUs, memory, GPUs or features for a part of the job. */
bool node_suits(const struct live_node *node, const struct live_job *job);

/* For a trial that has its partition. Also sets the job's time. */
void partition_check(struct trial *trial);

#endif
