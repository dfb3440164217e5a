/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One reading of a policy file. */
#ifndef RESPLAN_JOB_SUBMIT_SITE_EDITION_H
#define RESPLAN_JOB_SUBMIT_SITE_EDITION_H

#include "core/policy.h"

#include <stdatomic.h>

struct edition {
    char *bytes;
    size_t length;
    struct policy *policy;
    const struct cluster *cluster; /* this controller's */
    atomic_size_t holders;         /* hooks that are using it */
};

/* The file's bytes, not yet parsed. NULL, with *error, if it cannot be read. */
struct edition *edition_read(const char *path, struct policy_error *error);

/* False, with *error, if the bytes are no policy or one without this cluster. */
bool edition_parse(struct edition *edition, const char *path, const char *cluster_name,
                   struct policy_error *error);

/* Whether both are there and have the same bytes. */
bool edition_equals(const struct edition *a, const struct edition *b);

/* Makes `path` a copy of the bytes, unless it is one. A reader sees the old file or the new one,
 * even after a power cut. False with errno. */
bool edition_save(const struct edition *edition, const char *path);

/* Takes NULL. */
void edition_destroy(struct edition *edition);

#endif
