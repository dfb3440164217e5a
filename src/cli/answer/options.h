/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A request written back as sbatch's options. */
#ifndef RESPLAN_CLI_ANSWER_OPTIONS_H
#define RESPLAN_CLI_ANSWER_OPTIONS_H

#include "core/plan.h"

#include <stddef.h>

/* One argument a word, as "--name=value", with no quoting. */
struct option_list {
    char **words;
    size_t count;
};

/* The options that decide what a job gets and costs: not its array, account or QOS. */
struct option_list options_of(const struct request *request);

/* Those that ask for exactly what the plan of a request grants; its own, unless it is planned. */
struct option_list options_granted(const struct request *request, const struct plan *plan);

/* Those of options_of(request) that `other` lacks or has with another value. */
struct option_list options_not_in(const struct request *request, const struct request *other);

void option_list_clear(struct option_list *options);

/* "#SBATCH word", quoted as sbatch needs and safe to print. The caller frees it. */
char *directive_of(const char *word);

#endif
