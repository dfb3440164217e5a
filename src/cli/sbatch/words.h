/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Splits a script into lines, and a directive into words, as sbatch does. */
#ifndef RESPLAN_CLI_SBATCH_WORDS_H
#define RESPLAN_CLI_SBATCH_WORDS_H

#include "cli/sbatch/reading.h"

/* Its bytes hold no NUL and are followed by one. */
struct script {
    const char *name;
    const char *bytes;
    size_t length;
};

/* Start from all zeros. */
struct words {
    struct word *at;
    size_t count;
};

/* Steps *line, which starts with no text, to the next line. False at the end. */
bool script_next_line(const struct script *script, struct line *line);

bool line_starts_with(const struct line *line, const char *prefix);

/* The offset of the first byte at or after `from` that is not white space. */
size_t line_skip_space(const struct line *line, size_t from);

/* Whether the word at this offset separates the components of a heterogeneous job. */
bool line_has_separator(const struct line *line, size_t offset);

void words_add(struct words *words, struct word word);

/* Adds the words of the line that stand after `from`, and reports faults of quoting. */
void words_split(struct reading *reading, struct words *words, struct line line, size_t from);

#endif
