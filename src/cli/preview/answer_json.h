/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The JSON object of a preview; docs/cli.md lists its keys. */
#ifndef RESPLAN_CLI_PREVIEW_ANSWER_JSON_H
#define RESPLAN_CLI_PREVIEW_ANSWER_JSON_H

#include "cli/preview/answer.h"

/* A command adds its own keys, then calls site_add_to_json() and print_json(). */
json_t *answer_to_json(const struct answer *answer);

#endif
