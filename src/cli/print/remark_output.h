/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints remarks and failures. A remark is any sentence of the CLI that has a level and a code. As
 * text it gets its level's label, and below it the line to type or the remedy. In JSON it is an
 * item of "notes". */
#ifndef RESPLAN_CLI_PRINT_REMARK_OUTPUT_H
#define RESPLAN_CLI_PRINT_REMARK_OUTPUT_H

#include "cli/util/outcome.h"

/* Prints the remarks of one level. A suggestion with no corrected line is shown as changes to
 * `asked`, unless that is NULL. */
void remarks_print(FILE *stream, const struct remarks *remarks, enum note_level level,
                   const struct request *asked);

/* Errors, then reasons, warnings and advice. */
void remarks_print_all(FILE *stream, const struct remarks *remarks, const struct request *asked);

/* Options as indented #SBATCH lines, to be copied. */
void print_directives_to_type(FILE *stream, const struct string_list *options);

/* Adds them to the object's "notes", which it makes if need be. `component` is UNSET unless they
 * need to say which one they are about. */
void remarks_add_to_json(const struct remarks *remarks, int64_t component, json_t *object);

/* An object with every fixed key: null `cluster`, `request` and `plan`, and the one note. */
json_t *failure_to_json(const struct failure *failure);

/* Prints that object, or else the text on standard error. */
void failure_print(const struct failure *failure, bool json);

#endif
