/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Edits to Slurm's lists of trackable resources. The strings are Slurm's allocator's, or NULL. */
#ifndef RESPLAN_JOB_SUBMIT_TRES_H
#define RESPLAN_JOB_SUBMIT_TRES_H

#include "core/count.h"

/* From 23.11, -c is repeated in tres_per_task as "cpu:N" or "cpu=N". Changes that entry where there
 * is one, or removes it for UNSET. A list that is left empty becomes NULL. */
void tres_set_cpus(char **list, int64_t cpus);

/* Replaces a list such as cpus_per_tres with one figure for GPUs, or with NULL for UNSET. REST can
 * put figures for other resources there, which the plan has not paid for. */
void tres_set_per_gpu(char **list, int64_t count);

#endif
