/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Words for someone who sees a form's fields, and none of sbatch's options. */
#ifndef RESPLAN_CLI_CMD_FORM_WORDING_H
#define RESPLAN_CLI_CMD_FORM_WORDING_H

#include "cli/cmd/form/fields.h"

/* "Memory per core". Not for FIELD_NONE. */
const char *wording_title(enum field field);

/* A note's text with each option that has a field put as that field: "--cpus-per-task=4"
 * becomes "4 cores". */
const char *wording_prose(const char *prose);

/* "Use 4 cores, 5G per core", for an object of field values. */
const char *wording_action(const json_t *fields);

#endif
