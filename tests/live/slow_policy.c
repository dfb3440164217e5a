/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Preloaded into slurmctld: a file system under resplan.yaml that does not answer while the file
 * $POLICY_STALLS exists. If that file is empty, stat answers as from a cache, and only open waits.
 */
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void stall(const char *path, bool cached)
{
    const char *flag = getenv("POLICY_STALLS");
    struct stat status;
    while (flag && strstr(path, "/resplan.yaml") && fstatat(AT_FDCWD, flag, &status, 0) == 0 &&
           !(cached && status.st_size == 0))
        usleep(10000);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int stat(const char *path, struct stat *status)
{
    stall(path, true);
    return fstatat(AT_FDCWD, path, status, 0);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    stall(path, false);
    return openat(AT_FDCWD, path, flags, mode);
}

/* What _FORTIFY_SOURCE makes of an open whose flags are not a constant. */
int open_fortified(const char *path, int flags) __asm__("__open_2");

int open_fortified(const char *path, int flags)
{
    return open(path, flags);
}
