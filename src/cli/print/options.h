/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A request written back as sbatch's options: one argument a word, as "--name=value", with no
 * quoting. */
#ifndef RESPLAN_CLI_PRINT_OPTIONS_H
#define RESPLAN_CLI_PRINT_OPTIONS_H

#include "cli/util/format.h"
#include "core/plan.h"

/* The options that decide what a job gets and costs: not its array, account or QOS. */
struct string_list options_of(const struct request *request);

/* Those that ask for exactly what the plan of a request grants; its own, unless it is planned. */
struct string_list options_granted(const struct request *request, const struct plan *plan);

/* Those of options_of(request) that `other` lacks or has with another value. */
struct string_list options_not_in(const struct request *request, const struct request *other);

/* "#SBATCH word", quoted as sbatch needs and safe to print. */
char *directive_of(const char *word);

#endif
