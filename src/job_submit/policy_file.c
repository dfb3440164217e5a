/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads a policy for the watcher of reload.c, and keeps the last good copy. */
#include "job_submit/reload.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct policy_file policy_file_load(const char *path, const char *cluster_name,
                                    struct policy_error *error)
{
    struct policy_file file = {0};
    file.bytes = policy_read_file(path, &file.length, error);
    file.policy = file.bytes ? policy_parse(file.bytes, file.length, path, error) : NULL;
    file.cluster = file.policy ? policy_find_cluster(file.policy, cluster_name) : NULL;
    if (file.policy && !file.cluster) {
        error->line = 0;
        snprintf(error->message, sizeof(error->message),
                 "%s has no cluster %s, which is ClusterName; add it under clusters", path,
                 cluster_name);
    }
    if (file.cluster) {
        policy_hash(file.bytes, file.length, file.hash);
        file.public_text = policy_public_text(file.bytes, file.length);
    } else {
        policy_file_clear(&file);
    }
    return file;
}

bool policy_file_save(const struct policy_file *file, const char *path)
{
    char draft[PATH_MAX];
    snprintf(draft, sizeof(draft), "%s.XXXXXX", path);
    int descriptor = mkostemp(draft, O_CLOEXEC);
    if (descriptor < 0)
        return false;
    errno = ENOSPC; /* which a short write does not set */
    bool written = write(descriptor, file->bytes, file->length) == (ssize_t)file->length &&
                   fsync(descriptor) == 0;
    if (close(descriptor) != 0 || !written || rename(draft, path) != 0) {
        int cause = errno;
        unlink(draft);
        errno = cause;
        return false;
    }
    /* Some file systems cannot sync a folder. The rename is whole either way. */
    int folder = open(dirname(draft), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
    return true;
}

void policy_file_clear(struct policy_file *file)
{
    policy_destroy(file->policy);
    free(file->bytes);
    free(file->public_text);
    *file = (struct policy_file){0};
}
