/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The limits of QOS and associations, as slurmctld's acct_policy.c applies them. */
#ifndef RESPLAN_CLI_LIMITS_LIMITS_H
#define RESPLAN_CLI_LIMITS_LIMITS_H

#include "cli/limits/trial.h"

/* For a trial that has its association and its QOS. Also sets the room and the budget. */
void limits_check(struct trial *trial);

#endif
