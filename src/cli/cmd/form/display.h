/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An answer in a form's words, ready to be put on a page: the "display" of docs/ondemand.md. Each
 * function returns a new reference. */
#ifndef RESPLAN_CLI_CMD_FORM_DISPLAY_H
#define RESPLAN_CLI_CMD_FORM_DISPLAY_H

#include "cli/cmd/form/job.h"

json_t *display_of_job(const struct form_job *job, const struct form *form,
                       const struct site *site);

json_t *display_of_fault(const struct form_fault *fault);

/* Adds how the form's sizes and times were read, and what the messages call each field. */
void display_add_fields(json_t *display, const struct form *form);

#endif
