/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Some nodes or partitions, named briefly in a message however many they are. */
#ifndef RESPLAN_CLI_SLURM_ROSTER_H
#define RESPLAN_CLI_SLURM_ROSTER_H

#include <stdint.h>

#define ROSTER_NAMES_MAX 3

/* Starts zeroed. The names are borrowed. */
struct roster {
    int64_t count;
    const char *names[ROSTER_NAMES_MAX];
};

struct roster_phrase {
    char text[320];
};

void roster_add(struct roster *roster, const char *name);

/* "node n1", "nodes n1, n2, n3 and 5 more". It lasts as those of phrase.h do. */
struct roster_phrase roster_phrase(const struct roster *roster, const char *noun);

#endif
