/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_submit/site_edition.h"

#include "core/text.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct edition *edition_read(const char *path, struct policy_error *error)
{
    struct edition *edition = calloc(1, sizeof(*edition));
    if (!edition) {
        snprintf(error->message, sizeof(error->message), "%s: out of memory", path);
        return NULL;
    }
    edition->bytes = policy_read_file(path, &edition->length, error);
    if (edition->bytes)
        return edition;
    free(edition);
    return NULL;
}

bool edition_parse(struct edition *edition, const char *path, const char *cluster_name,
                   struct policy_error *error)
{
    edition->policy = policy_parse(edition->bytes, edition->length, path, error);
    if (!edition->policy)
        return false;
    edition->cluster = policy_find_cluster(edition->policy, cluster_name);
    if (!edition->cluster)
        snprintf(error->message, sizeof(error->message),
                 "%s has no cluster %s, which is ClusterName; add it under clusters", path,
                 cluster_name);
    return edition->cluster != NULL;
}

bool edition_equals(const struct edition *a, const struct edition *b)
{
    return a && b && a->length == b->length && memcmp(a->bytes, b->bytes, a->length) == 0;
}

static bool write_and_close(int descriptor, const struct edition *edition)
{
    size_t done = 0;
    while (done < edition->length) {
        ssize_t count =
            TEMP_FAILURE_RETRY(write(descriptor, edition->bytes + done, edition->length - done));
        if (count <= 0)
            break;
        done += (size_t)count;
    }
    bool written = done == edition->length && fsync(descriptor) == 0;
    return close(descriptor) == 0 && written;
}

/* Some file systems cannot sync a folder. The rename is whole either way. */
static void sync_folder(const char *folder)
{
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0) {
        fsync(descriptor);
        close(descriptor);
    }
}

bool edition_save(const struct edition *edition, const char *path)
{
    struct policy_error unused;
    struct edition *saved = edition_read(path, &unused);
    bool same = edition_equals(edition, saved);
    edition_destroy(saved);
    if (same)
        return true;

    /* A name of its own, since a backup controller shares the folder. */
    char draft[PATH_MAX];
    struct text name = text_on(draft, sizeof(draft));
    text_printf(&name, "%s.XXXXXX", path);
    int descriptor = mkostemp(draft, O_CLOEXEC);
    if (descriptor < 0)
        return false;
    if (!write_and_close(descriptor, edition) || rename(draft, path) != 0) {
        int cause = errno;
        unlink(draft);
        errno = cause;
        return false;
    }
    sync_folder(dirname(draft));
    return true;
}

void edition_destroy(struct edition *edition)
{
    if (!edition)
        return;
    policy_destroy(edition->policy);
    free(edition->bytes);
    free(edition);
}
