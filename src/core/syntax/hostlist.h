/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's lists of node names: "n1,r[1-2]n[01-16,20]". */
#ifndef RESPLAN_CORE_SYNTAX_HOSTLIST_H
#define RESPLAN_CORE_SYNTAX_HOSTLIST_H

#include "core/count.h"
#include "core/text.h"

/* How many names the list stands for, without expanding it. UNSET if it is malformed. */
int64_t hostlist_count(const char *list);

#define HOST_NAME_SIZE 256

/* The most names of a list that are taken one by one: by the planner, while the controller waits,
 * and by the CLI. */
#define HOSTLIST_SHORT_MAX 64
#define HOSTLIST_COMPARED_MAX 4096

/* How many different names are among its first HOSTLIST_SHORT_MAX. 0 if it is malformed. */
int64_t hostlist_count_different(const char *list);

/* Adds one of the names of a well-formed list; `index` is below their count. */
void hostlist_name(const char *list, int64_t index, struct text *name);

/* Whether it stands for this name. False if it is malformed. */
bool hostlist_has(const char *list, const char *name);

#endif
