/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A sorted tally, for people and as JSON. */
#ifndef RESPLAN_CLI_CMD_REPLAY_REPORT_H
#define RESPLAN_CLI_CMD_REPLAY_REPORT_H

#include "cli/cmd/replay/tally.h"

/* `period` completes the heading, as " since now-30days" does. */
void replay_print(const struct tally *tally, const struct cluster *cluster, const char *period);

void replay_add_to_json(const struct tally *tally, json_t *object);

#endif
