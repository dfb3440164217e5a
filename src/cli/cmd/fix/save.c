/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/fix/save.h"

#include "cli/util/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACCESS_LIST "system.posix_acl_access"

static bool cannot_write(const char *path, const char *cause, struct failure *failure)
{
    return fail(failure, OUTCOME_ERROR, "cannot_write",
                "Cannot write %.500s: %s. It is unchanged; without --write, resplan shows what to "
                "change.",
                path, cause);
}

/* A new file may have inherited a list from its folder that the old one lacks. */
static bool copy_access_list(const char *path, int descriptor)
{
    char *list = allocate(XATTR_SIZE_MAX, 1);
    ssize_t size = getxattr(path, ACCESS_LIST, list, XATTR_SIZE_MAX);
    if (size >= 0)
        return fsetxattr(descriptor, ACCESS_LIST, list, (size_t)size, 0) == 0;
    fremovexattr(descriptor, ACCESS_LIST);
    return true;
}

/* Returns what went wrong, or NULL. */
static const char *fill(int descriptor, const char *text, const char *target,
                        const struct stat *old)
{
    if (fchown(descriptor, old->st_uid, old->st_gid) != 0)
        return "a new file could not have its owner and group";
    bool filled = dprintf(descriptor, "%s", text) >= 0 && copy_access_list(target, descriptor) &&
                  fchmod(descriptor, old->st_mode & ALLPERMS) == 0 && fsync(descriptor) == 0;
    return filled ? NULL : strerror(errno);
}

bool script_save(const char *path, const char *text, struct failure *failure)
{
    struct stat old;
    if (stat(path, &old) == 0 && !S_ISREG(old.st_mode))
        return cannot_write(path, "it is not a plain file", failure);
    char *target = realpath(path, NULL);
    if (!target || stat(keep(target, free), &old) != 0 || access(target, W_OK) != 0)
        return cannot_write(path, strerror(errno), failure);
    if (old.st_nlink > 1)
        return cannot_write(path, "it has another name, a hard link, that would keep the faults",
                            failure);
    char *temporary =
        string_printf("%.*s.resplan-XXXXXX", (int)(basename(target) - target), target);
    int descriptor = mkostemp(temporary, O_CLOEXEC);
    if (descriptor < 0)
        return cannot_write(
            path, string_printf("no new file can be made in its folder (%s)", strerror(errno)),
            failure);
    const char *fault = fill(descriptor, text, target, &old);
    if (close(descriptor) != 0 && !fault)
        fault = strerror(errno);
    if (!fault && rename(temporary, target) != 0)
        fault = strerror(errno);
    if (!fault)
        return true;
    unlink(temporary);
    return cannot_write(path, fault, failure);
}
