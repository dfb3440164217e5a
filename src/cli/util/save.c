/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/util/save.h"

#include "cli/util/format.h"
#include "cli/util/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACCESS_LIST "system.posix_acl_access"

/* Returns the signals that were blocked before. */
static sigset_t block_signals(void)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    return before;
}

/* The file that is being replaced. */
struct old_file {
    const char *path;
    struct stat status;
    char access_list[XATTR_SIZE_MAX];
    ssize_t access_list_size; /* -1 where it has none */
};

static bool copy_permissions(int descriptor, const struct old_file *old)
{
    /* A new file may have inherited a list from its folder that the old one lacks. */
    if (old->access_list_size < 0)
        fremovexattr(descriptor, ACCESS_LIST);
    else if (fsetxattr(descriptor, ACCESS_LIST, old->access_list, (size_t)old->access_list_size, 0))
        return false;
    return fchmod(descriptor, old->status.st_mode & ALLPERMS) == 0;
}

/* `old` may be NULL. Returns what went wrong, or NULL. */
static const char *fill_and_close(int descriptor, const char *text, const struct old_file *old)
{
    const char *fault = NULL;
    if (old && fchown(descriptor, old->status.st_uid, old->status.st_gid) != 0)
        fault = "a new file could not have its owner and group";
    else if (dprintf(descriptor, "%s", text) < 0 || (old && !copy_permissions(descriptor, old)) ||
             fsync(descriptor) != 0)
        fault = strerror(errno);
    return close(descriptor) != 0 && !fault ? strerror(errno) : fault;
}

const char *save_new(const char *path, const char *text)
{
    sigset_t before = block_signals();
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    const char *fault = descriptor < 0 ? strerror(errno) : fill_and_close(descriptor, text, NULL);
    if (fault && descriptor >= 0)
        unlink(path);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return fault;
}

static const char *replace(const struct old_file *old, const char *text)
{
    char *temporary =
        string_printf("%.*s.resplan-XXXXXX", (int)(basename(old->path) - old->path), old->path);
    int descriptor = mkostemp(temporary, O_CLOEXEC);
    if (descriptor < 0)
        return string_printf("no new file can be made in its folder (%s)", strerror(errno));
    const char *fault = fill_and_close(descriptor, text, old);
    if (!fault && rename(temporary, old->path) != 0)
        fault = strerror(errno);
    if (fault)
        unlink(temporary);
    return fault;
}

const char *save_over(const char *path, const char *text)
{
    struct old_file *old = allocate(1, sizeof(*old));
    if (stat(path, &old->status) != 0)
        return strerror(errno);
    if (!S_ISREG(old->status.st_mode))
        return "it is not a plain file";
    if (old->status.st_nlink > 1)
        return "it has another name, a hard link, that would keep the old text";
    char *target = realpath(path, NULL);
    if (!target || access(keep(target, free), W_OK) != 0)
        return strerror(errno);
    old->path = target;
    old->access_list_size = getxattr(target, ACCESS_LIST, old->access_list, XATTR_SIZE_MAX);
    if (old->access_list_size < 0 && errno != ENODATA && errno != ENOTSUP)
        return string_printf("its access list cannot be read (%s)", strerror(errno));

    sigset_t before = block_signals();
    const char *fault = replace(old, text);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return fault;
}
