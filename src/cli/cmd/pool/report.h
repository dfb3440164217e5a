/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A pool as text and as JSON. */
#ifndef RESPLAN_CLI_CMD_POOL_REPORT_H
#define RESPLAN_CLI_CMD_POOL_REPORT_H

#include "cli/cmd/pool/tally.h"

#include <jansson.h>

void pool_print(const struct pool *pool, const struct cluster *cluster);

/* Adds "total", "node_types", "features", "gpu_models", "by_free_cpus" and "by_free_memory" to an
 * answer. */
void pool_add_to_json(const struct pool *pool, json_t *object);

#endif
