/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A unified diff of a script and its mended form. */
#ifndef RESPLAN_CLI_CMD_FIX_DIFF_H
#define RESPLAN_CLI_CMD_FIX_DIFF_H

#include <stdbool.h>

/* "" where they are the same. It is shortest where lines come or go only at the top. */
const char *diff_of(const char *path, const char *before, const char *after);

/* Byte for byte, as patch needs it; but on a terminal, in colour and safe to print. */
void diff_print(const char *diff);

#endif
