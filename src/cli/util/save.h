/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Saves a script or a policy. Signals wait until a save is over, so it either happens whole or
 * leaves the folder as it was. */
#ifndef RESPLAN_CLI_UTIL_SAVE_H
#define RESPLAN_CLI_UTIL_SAVE_H

/* Both return NULL, or why nothing was saved, as a clause: "it is not a plain file". */

/* Makes a file. It fails if anything has that name. */
const char *save_new(const char *path, const char *text);

/* Replaces the file, or the one that a symbolic link leads to, in one rename, since the plugin may
 * read a policy at any time. The new one has the same owner, mode and access list. It fails where
 * it cannot have them, and where a hard link would keep the old text. */
const char *save_over(const char *path, const char *text);

#endif
