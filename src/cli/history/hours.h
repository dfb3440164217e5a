/* SPDX-License-Identifier: GPL-2.0-or-later */
/* CPU time from history, which is counted in seconds and may be a change below zero. */
#ifndef RESPLAN_CLI_HISTORY_HOURS_H
#define RESPLAN_CLI_HISTORY_HOURS_H

#include <jansson.h>
#include <stdint.h>

/* In hours, not rounded. */
json_t *cpu_hours_json(int64_t cpu_seconds);

/* "0.25", "12.5", "1204", "-3": fewer decimals for more hours. */
const char *cpu_hours_phrase(int64_t cpu_seconds);

/* The same with "+" before a rise. */
const char *change_phrase(int64_t cpu_seconds);

#endif
