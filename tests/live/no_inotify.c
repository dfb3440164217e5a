/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Preloaded into slurmctld: a host whose inotify instances are all taken. */
#include <errno.h>
#include <sys/inotify.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int inotify_init1(int flags)
{
    (void)flags;
    errno = EMFILE;
    return -1;
}
