/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether what a job names exists and is open to its user, with the nearest name where not. */
#ifndef RESPLAN_CLI_LIMITS_NAMES_H
#define RESPLAN_CLI_LIMITS_NAMES_H

#include "cli/limits/trial.h"

/* What facts_gather() must ask for, to check this request. */
unsigned names_facts_wanted(const struct request *request);

/* These need no partition in the trial: features, the GPU model and nodes; the reservation. */
void names_check_nodes(struct trial *trial, const struct request *typed);
void names_check_reservation(struct trial *trial);

/* Sets the trial's partition. False if Slurm does not show one of that name. */
bool names_find_partition(struct trial *trial, const char *name);

/* Sets its association and QOS, as far as they are known. */
void names_find_account(struct trial *trial);

/* Whether its user is in one of a list of Unix groups. */
bool trial_in_group(const struct trial *trial, const char *groups);

#endif
