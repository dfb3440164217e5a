/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The TRESBillingWeights that say what a ratio says. Under PriorityFlags=MAX_TRES they charge a job
 * for the larger of its CPUs and its memory divided by the ratio. */
#ifndef RESPLAN_CLI_SLURM_WEIGHTS_H
#define RESPLAN_CLI_SLURM_WEIGHTS_H

#include <stdint.h>

/* "CPU=1,Mem=0.2G" for 5G a CPU, as slurm.conf takes it and tres_list_read() reads it. Both
 * arguments are above 0. A CPU's weight is 1 unless the site has chosen another. */
const char *matching_weights(int64_t ratio_mib, double cpu_weight);

#endif
