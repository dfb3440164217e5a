/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A preview as people read it. */
#ifndef RESPLAN_CLI_ANSWER_ANSWER_TEXT_H
#define RESPLAN_CLI_ANSWER_ANSWER_TEXT_H

#include "cli/answer/answer.h"

/* A plan or a refusal goes to standard output; why there is neither, to standard error. */
void answer_print(const struct answer *answer);

/* Only #SBATCH lines on standard output, and warnings and errors on standard error. */
void answer_print_directives(const struct answer *answer);

/* One table for the same submission on several clusters. */
void answers_print_comparison(struct answer *const *answers, size_t count);

/* Those of `level`. Where a suggestion has no corrected line, it is shown as changes to `asked`. */
void remarks_print(FILE *stream, const struct remarks *remarks, enum note_level level,
                   const struct request *asked);

#endif
