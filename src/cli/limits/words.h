/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The sentence for each kind of obstacle, and the phrases in it. */
#ifndef RESPLAN_CLI_LIMITS_WORDS_H
#define RESPLAN_CLI_LIMITS_WORDS_H

#include "cli/limits/verdict.h"

void obstacle_add_remark(struct remarks *remarks, const struct obstacle *obstacle,
                         const struct facts *facts);

/* "4 CPUs", and "2.5 CPU-hours". */
const char *tres_phrase(const char *tres, int64_t count);
const char *tres_minutes_phrase(const char *tres, int64_t minutes);

/* "account lab". `own` is the job's QOS. Any other is that of its partition. */
const char *holder_phrase(const struct limit *limit, const char *own, const char *partition,
                          const char *user);

#endif
