/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads sbatch's options from a list of words, by the rules of getopt_long. Unlike it, this goes on
 * after a fault as if the word were what was probably meant, so that one run finds every fault. */
#ifndef RESPLAN_CLI_SBATCH_ARGUMENTS_H
#define RESPLAN_CLI_SBATCH_ARGUMENTS_H

#include "cli/sbatch/settings.h"
#include "cli/sbatch/words.h"

struct arguments {
    struct reading *reading;
    const struct words *words;
    size_t next;
    struct settings *settings;
};

/* Whether a word is an option, or one but for its typographic dashes. */
bool is_option_like(const char *word);

/* Reads the next word, which is option-like, and its value. */
void arguments_read_option(struct arguments *arguments);

/* Reads all the words of a component's #SBATCH lines. */
void arguments_read_directives(struct reading *reading, const struct words *words,
                               struct settings *settings);

#endif
