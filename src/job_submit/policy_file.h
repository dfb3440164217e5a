/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One reading of a policy file. */
#ifndef RESPLAN_JOB_SUBMIT_POLICY_FILE_H
#define RESPLAN_JOB_SUBMIT_POLICY_FILE_H

#include "core/status.h"

/* All zero for none. */
struct policy_file {
    char *bytes;
    size_t length;
    struct policy *policy;
    const struct cluster *cluster; /* this controller's */
    char hash[POLICY_HASH_SIZE];
    char *public_text; /* may be NULL */
};

/* None, with *error, if the file cannot be read, is no policy, or is one without this cluster. */
struct policy_file policy_file_load(const char *path, const char *cluster_name,
                                    struct policy_error *error);

/* Makes `path` a copy of the bytes. A reader sees the old file or the new one, even after a power
 * cut. False with errno. */
bool policy_file_save(const struct policy_file *file, const char *path);

/* Leaves none. */
void policy_file_clear(struct policy_file *file);

#endif
