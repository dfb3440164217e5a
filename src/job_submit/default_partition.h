/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The controller's default partition is three cache misses away: its variable's address, the
 * variable, and the name. One after another they would be a quarter of a hook's time, so a hook
 * calls these in order, with other work between them. */
#ifndef RESPLAN_JOB_SUBMIT_DEFAULT_PARTITION_H
#define RESPLAN_JOB_SUBMIT_DEFAULT_PARTITION_H

void default_partition_fetch_addresses(void);
void default_partition_fetch_name(void);

/* NULL if there is none. */
const char *default_partition_name(void);

#endif
