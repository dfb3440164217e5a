/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The groups' standing, for people and for --json. */
#ifndef RESPLAN_CLI_SHARES_REPORT_H
#define RESPLAN_CLI_SHARES_REPORT_H

#include "cli/shares/standing.h"

void standing_print(const struct standing *standing, const struct cluster *cluster);

/* The object has "notes", which get the warnings. */
void standing_add_to_json(const struct standing *standing, const struct shares *shares,
                          json_t *object);

#endif
