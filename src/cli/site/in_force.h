/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The policy that the controller has in force, beside a file of this host's. */
#ifndef RESPLAN_CLI_SITE_IN_FORCE_H
#define RESPLAN_CLI_SITE_IN_FORCE_H

#include "cli/slurm/question.h"

struct in_force {
    struct plugin_status status;
    const char *path;       /* of this host's file, safe to print; NULL for none */
    const char *local_hash; /* NULL if there is no file, or it cannot be read */
    bool differs;
    /* Warnings with their remedies: reload_failed, policy_differs, policy_unreadable. */
    struct remarks faults;
};

/* Asks as question_ask() does. `path` may be NULL. If `patient`, it gives the controller the time
 * that it takes to load a file that has just been edited. */
bool in_force_compare(struct in_force *result, const char *cluster, const char *path, bool patient,
                      struct failure *failure);

/* "2026-11-30T14:05:09", in local time as Slurm's log has it. */
const char *moment_phrase(int64_t seconds);

/* "enforces", "only warns" or "only bills". */
const char *mode_phrase(enum mode mode);

/* "enforces in a; only warns in b, c", "only warns", or NULL where all partitions enforce. */
const char *modes_phrase(const struct cluster *cluster);

/* Whether some partition has it. */
bool cluster_has_mode(const struct cluster *cluster, enum mode mode);

#endif
