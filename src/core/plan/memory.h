/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Rules 4 and 9: the memory that a job gets, in each of the three forms of asking. */
#ifndef RESPLAN_CORE_PLAN_MEMORY_H
#define RESPLAN_CORE_PLAN_MEMORY_H

#include "core/plan/sizing.h"

/* Covers the memory asked with CPUs, and sets that of the sizing's job. May return a refusal. */
void settle_memory(struct sizing *sizing, struct choices choices);

#endif
