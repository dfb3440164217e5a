/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Preloaded into slurmctld: a directory service that knows "remote" as uid 1, and does not say so
 * until the file $DIRECTORY_ANSWERS exists. */
#include <dlfcn.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int getpwnam_r(const char *name, struct passwd *entry, char *strings, size_t size,
               struct passwd **found)
{
    const char *path = getenv("DIRECTORY_ANSWERS");
    if (path && strcmp(name, "remote") == 0) {
        while (access(path, F_OK) != 0)
            usleep(10000);
        return getpwuid_r(1, entry, strings, size, found);
    }
    __typeof__(getpwnam_r) *next = dlsym(RTLD_NEXT, "getpwnam_r");
    return next(name, entry, strings, size, found);
}
