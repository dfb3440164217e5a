/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The groups' use, for people and for --json. */
#ifndef RESPLAN_CLI_CMD_SHARES_REPORT_H
#define RESPLAN_CLI_CMD_SHARES_REPORT_H

#include "cli/cmd/shares/use.h"

void cluster_use_print(const struct cluster_use *use, const struct cluster *cluster);

void cluster_use_add_to_json(const struct cluster_use *use, const struct shares *shares,
                             json_t *object);

#endif
