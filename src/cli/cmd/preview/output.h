/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The forms of an answer that only a preview has. */
#ifndef RESPLAN_CLI_CMD_PREVIEW_OUTPUT_H
#define RESPLAN_CLI_CMD_PREVIEW_OUTPUT_H

#include "cli/preview/answer.h"

/* Only #SBATCH lines on standard output, and warnings and errors on standard error. */
void answer_print_directives(const struct answer *answer);

/* One table for the same submission on several clusters. */
void answers_print_comparison(struct answer *const *answers, size_t count);

#endif
