/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cli/cmd/init/files.h"

#include "cli/util/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Removes the unfinished file, if there is one. */
static bool fail_to_write(const char *path, const char *unfinished, struct failure *failure)
{
    fail(failure, OUTCOME_ERROR, "cannot_write", "Cannot write %.500s: %s.", path, strerror(errno));
    if (unfinished)
        unlink(unfinished);
    return false;
}

static bool write_and_close(int descriptor, const char *text)
{
    bool written = dprintf(descriptor, "%s", text) >= 0 && fsync(descriptor) == 0;
    return close(descriptor) == 0 && written;
}

bool write_new_file(const char *path, const char *text, struct failure *failure)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    if (descriptor < 0 && errno == EEXIST)
        return fail(failure, OUTCOME_ERROR, "file_exists",
                    "%.500s exists, and holds no policy that loads. Run 'resplan check' on it, or "
                    "name another file.",
                    path);
    if (descriptor < 0)
        return fail_to_write(path, NULL, failure);
    return write_and_close(descriptor, text) || fail_to_write(path, path, failure);
}

bool replace_file(const char *path, const char *text, struct failure *failure)
{
    struct stat old;
    char *target = realpath(path, NULL);
    if (!target || stat(keep(target, free), &old) != 0 || access(target, W_OK) != 0)
        return fail_to_write(path, NULL, failure);
    char *temporary = string_printf("%s.XXXXXX", target);
    int descriptor = mkostemp(temporary, O_CLOEXEC);
    if (descriptor < 0)
        return fail_to_write(string_printf("a new file beside %.400s", target), NULL, failure);
    bool like_old = fchown(descriptor, old.st_uid, old.st_gid) == 0 &&
                    fchmod(descriptor, old.st_mode & ACCESSPERMS) == 0;
    if (!write_and_close(descriptor, text) || !like_old || rename(temporary, target) != 0)
        return fail_to_write(path, temporary, failure);
    return true;
}
