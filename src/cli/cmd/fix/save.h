/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Saves a mended script. */
#ifndef RESPLAN_CLI_CMD_FIX_SAVE_H
#define RESPLAN_CLI_CMD_FIX_SAVE_H

#include "cli/util/outcome.h"

/* Replaces the file, or the one that a link leads to, at one stroke. The new one has the same
 * owner, mode and access list; where it cannot, nothing is changed. */
bool script_save(const char *path, const char *text, struct failure *failure);

#endif
