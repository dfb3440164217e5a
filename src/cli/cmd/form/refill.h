/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Advice as the values to put into a form. */
#ifndef RESPLAN_CLI_CMD_FORM_REFILL_H
#define RESPLAN_CLI_CMD_FORM_REFILL_H

#include "cli/cmd/form/fields.h"
#include "cli/site/site.h"
#include "core/policy.h"

/* An object of the fields to change, as strings, or null if no values get what `suggestion` does.
 * They have been planned, and keep to the fields that the form has where that is possible. */
json_t *form_refill_json(const struct form *form, const struct site *site,
                         const struct cluster *cluster, const struct suggestion *suggestion);

#endif
