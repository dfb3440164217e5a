/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The expressions of --constraint and --prefer. Slurm reads them left to right, with no precedence:
 *
 *   expression = term {("&" | "," | "|") term}
 *   term       = (feature | "(" expression ")" | "[" expression "]") ["*" count]
 *
 * Every function takes any string, or NULL for none. Refusing a malformed one is left to Slurm. */
#ifndef RESPLAN_CORE_SYNTAX_CONSTRAINT_H
#define RESPLAN_CORE_SYNTAX_CONSTRAINT_H

#include "core/text.h"

/* Whether the feature stands anywhere in it. */
bool constraint_names(const char *constraint, const char *feature);

/* Whether every node that satisfies it has the feature. */
bool constraint_requires(const char *constraint, const char *feature);

/* A feature is passed as the place where it stands in the constraint. */
bool constraint_next(const char **cursor, const char **feature);
bool constraint_feature_is(const char *at, const char *feature);

/* Whether every way to satisfy it uses a feature for which `test` holds. False where there is a
 * count. */
bool constraint_depends_on(const char *constraint,
                           bool (*test)(const char *at, const void *context), const void *context);

/* The sum of its "*" counts, which is how many nodes it calls for. 0 if it has none. */
int64_t constraint_counted_nodes(const char *constraint);

/* Writes the constraint, narrowed to nodes with the feature, or with one of "a|b". Slurm does not
 * enforce the result where there is a count. */
void constraint_narrow(const char *constraint, const char *features, struct text *text);

#endif
