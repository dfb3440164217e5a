/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Another name for slurm_read_duration(), for the files that do not yet include slurm/values.h. */
#ifndef RESPLAN_CLI_SLURM_SACCT_VALUES_H
#define RESPLAN_CLI_SLURM_SACCT_VALUES_H

#include "cli/slurm/values.h"
#include "core/policy.h"

#define sacct_read_duration slurm_read_duration

#endif
