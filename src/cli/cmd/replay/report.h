/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A replay's findings, as text and as JSON. partitions.c has the parts about partitions and their
 * load, and report.c those about jobs, accounts and limits. */
#ifndef RESPLAN_CLI_CMD_REPLAY_REPORT_H
#define RESPLAN_CLI_CMD_REPLAY_REPORT_H

#include "cli/cmd/replay/choice.h"

/* `period` completes the heading, as " since now-30days" does. */
void replay_print(const struct findings *findings, const char *period);
void replay_add_to_json(const struct findings *findings, json_t *object);

/* The recommendations, the gain and the cost. */
void partitions_print(const struct findings *findings);

/* Adds "period", "partitions" and "split_jobs". */
void partitions_add_to_json(const struct findings *findings, json_t *object);

#endif
