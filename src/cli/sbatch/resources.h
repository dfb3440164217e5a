/* SPDX-License-Identifier: GPL-2.0-or-later */
/* GPUs and other generic resources. */
#ifndef RESPLAN_CLI_SBATCH_RESOURCES_H
#define RESPLAN_CLI_SBATCH_RESOURCES_H

#include "cli/sbatch/settings.h"

/* Fills the request's lists of resources, and its CPUs a task where --tres-per-task gives them. */
void resources_read(struct reading *reading, const struct settings *settings,
                    struct request *request);

bool resources_have_gpus(const struct request *request);

/* Reports counts of GPUs, tasks and nodes that do not fit together. */
void resources_check(struct reading *reading, const struct settings *settings,
                     const struct request *request);

#endif
