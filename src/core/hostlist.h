/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's lists of node names: "n1,r[1-2]n[01-16,20]". */
#ifndef RESPLAN_CORE_HOSTLIST_H
#define RESPLAN_CORE_HOSTLIST_H

#include "core/count.h"

/* How many names the list stands for, without expanding it. UNSET if it is malformed. */
int64_t hostlist_count(const char *list);

/* Whether it stands for this name. False if it is malformed. */
bool hostlist_has(const char *list, const char *name);

#endif
