/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The "request" and "plan" of docs/json.md. */
#ifndef RESPLAN_CLI_PRINT_PLAN_JSON_H
#define RESPLAN_CLI_PRINT_PLAN_JSON_H

#include "core/plan.h"

#include <jansson.h>

json_t *request_to_json(const struct request *request);

/* null unless the plan's status is PLAN_PLANNED. */
json_t *plan_to_json(const struct plan *plan);

#endif
