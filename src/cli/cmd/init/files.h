/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Saves a policy. */
#ifndef RESPLAN_CLI_CMD_INIT_FILES_H
#define RESPLAN_CLI_CMD_INIT_FILES_H

#include "cli/util/outcome.h"

/* Fails if anything has that name. */
bool write_new_file(const char *path, const char *text, struct failure *failure);

/* Replaces the file, or the one that a link leads to, at one stroke: the plugin may read it at any
 * time. The new one has the same owner and mode. */
bool replace_file(const char *path, const char *text, struct failure *failure);

#endif
