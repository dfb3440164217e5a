/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A preview as people read it. */
#ifndef RESPLAN_CLI_PREVIEW_ANSWER_TEXT_H
#define RESPLAN_CLI_PREVIEW_ANSWER_TEXT_H

#include "cli/preview/answer.h"

/* A plan or a refusal goes to standard output; why there is neither, to standard error. */
void answer_print(const struct answer *answer);

#endif
