/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Says why a value is wrong, and what was probably meant. */
#ifndef RESPLAN_CLI_SBATCH_BAD_VALUE_H
#define RESPLAN_CLI_SBATCH_BAD_VALUE_H

#include "cli/sbatch/options.h"
#include "cli/sbatch/reading.h"

/* Fills *value, or reports an error and returns false. It may warn of a value that it accepts. */
bool value_check(struct reading *reading, const struct sbatch_option *option, const char *text,
                 struct span span, struct value *value);

/* Reports nothing. */
bool value_is_valid(const struct sbatch_option *option, const char *text);

/* The text if it is valid, else the valid value that it most likely stands for, else NULL.
 * *sure says whether the text can mean nothing else. */
const char *value_mend(const struct sbatch_option *option, const char *text, bool *sure);

/* An option with its value, as it is written at the span: "--mem=4G", "SBATCH_MEM_PER_NODE=4G".
 * NULL for #PBS and #BSUB lines, and for a NULL value. */
const char *option_spell(const struct sbatch_option *option, const char *value, struct span span);

#endif
