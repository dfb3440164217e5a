/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a form may offer in each field, as the policy has it. */
#ifndef RESPLAN_CLI_CMD_FORM_LIMITS_H
#define RESPLAN_CLI_CMD_FORM_LIMITS_H

#include "cli/cmd/form/fields.h"
#include "core/policy.h"

#include <jansson.h>

/* By field: {"min", "max"} for a number, {"options": [{"value", "label"}]} for a choice. A `max` is
 * that of the cluster's largest node type, so a value within it may still be refused. */
json_t *form_limits_json(const struct policy *policy, const struct cluster *cluster);

/* Adds the cluster's own limit to the message about a number that is too large. */
void form_limits_explain(struct form_fault *fault, const struct cluster *cluster);

#endif
