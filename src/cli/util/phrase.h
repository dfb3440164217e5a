/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Figures as people read them. A phrase is returned by value, so `size_phrase(mib).text` can be an
 * argument of printf; it lasts until the end of that statement. */
#ifndef RESPLAN_CLI_UTIL_PHRASE_H
#define RESPLAN_CLI_UTIL_PHRASE_H

#include "core/policy.h"

struct phrase {
    char text[128];
};

/* "-" for UNSET. */
struct phrase number_phrase(int64_t number);

/* "1 CPU", "2 CPUs". */
struct phrase count_phrase(int64_t count, const char *noun);

/* Exact: "50G", "3.75G", "5121M"; "-" for UNSET. Not for an option, since sbatch takes no decimals.
 */
struct phrase size_phrase(int64_t mib);

/* "8", "0.33". */
struct phrase hours_phrase(int64_t minutes);

/* "1 CPU-hour", "2.5 CPU-hours". */
struct phrase cost_phrase(int64_t cpu_minutes);

/* "high-memory", as it reads before the word "node". */
struct phrase type_phrase(const struct node_type *type);

/* "[###.......]" with `cells` cells. Only nothing looks empty, and only the whole looks full. */
struct phrase bar_phrase(int64_t part, int64_t whole, int cells);

#endif
